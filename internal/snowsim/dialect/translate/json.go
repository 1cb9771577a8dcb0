package translate

import (
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

func jsonFunction(name string) function {
	switch name {
	case "PARSE_JSON":
		return function{1, 1, func(c *call) value {
			text := c.textArg(0)
			return orRaise(text, normalized(text.sql), 100069, "22P02", "Error parsing JSON: %s")
		}}
	case "TRY_PARSE_JSON":
		return function{1, 1, func(c *call) value { return normalized(c.textArg(0).sql) }}
	case "TO_VARIANT":
		return function{1, 1, func(c *call) value { return c.convert(c.arg(0), result.Variant) }}
	case "TO_JSON":
		return function{1, 1, func(c *call) value { return of(result.Text, "%s", c.semiStructuredArg()) }}
	case "OBJECT_CONSTRUCT":
		return function{0, many, objectConstruct}
	case "OBJECT_DELETE":
		return function{2, many, objectDelete}
	case "OBJECT_INSERT":
		return function{3, 3, objectInsert}
	case "IS_OBJECT", "IS_ARRAY":
		return function{1, 1, func(c *call) value {
			return of(result.Boolean, "(json_type(%s) = '%s')", c.semiStructuredArg(), strings.TrimPrefix(name, "IS_"))
		}}
	case "ARRAY_CONSTRUCT":
		return function{0, many, func(c *call) value {
			items := each(c.args(), func(v value) string { return "coalesce(" + c.toJSON(v) + ", 'null')" })
			return of(result.Array, "('[' || concat_ws(',', %s) || ']')", strings.Join(append(items, "NULL"), ", "))
		}}
	case "GET":
		return function{2, 2, func(c *call) value {
			key := c.arg(1)
			if c.only != nil && key.Kind == result.Text && key.literal != nil && c.arg(0).member != nil {
				return c.arg(0).member(*key.literal)
			}
			path := "'$.' || " + c.toJSON(key)
			if key.IsNumeric() {
				path = "'$[' || " + c.intArg(1) + " || ']'"
			}
			return of(result.Variant, "CAST(json_extract(%s, %s) AS VARCHAR)", c.semiStructuredArg(), path)
		}}
	}
	return function{}
}

func (c *call) semiStructuredArg() value {
	v := c.arg(0)
	if !v.IsSemiStructured() && !v.IsNull() {
		panic(invalidArguments(c.Name, v))
	}
	return typed(v.Type, "CAST(%s AS VARCHAR)", v)
}

func normalized(text string) value { return of(result.Variant, "%s(%s)", NormalJSON, text) }

func (t *translator) toJSON(v value) string {
	switch {
	case v.IsSemiStructured():
		return v.sql
	case v.Kind == result.Text, v.IsTemporal(), isSpelled(v.Type), v.IsNull():
		return "CAST(to_json(" + t.text(v).sql + ") AS VARCHAR)"
	case v.Kind == result.Fixed && v.Scale > 0:
		return "rtrim(rtrim(CAST(" + v.sql + " AS VARCHAR), '0'), '.')"
	}
	return "CAST(" + v.sql + " AS VARCHAR)"
}

// objectConstruct leaves out each pair whose key or value is NULL, as DuckDB's concat_ws does by itself.
func objectConstruct(c *call) value {
	args := c.args()
	if len(args)%2 != 0 {
		panic(invalidArguments(c.Name, args...))
	}
	pairs := []string{"NULL"}
	for i := 0; i < len(args); i += 2 {
		pairs = append(pairs, c.toJSON(c.text(args[i]))+" || ':' || "+c.toJSON(args[i+1]))
	}
	object := normalized("'{' || concat_ws(',', " + strings.Join(pairs, ", ") + ") || '}'")
	object.Type = dialect.TypeOf(result.Object)
	return object
}

func (c *call) objectArg() value {
	v := c.arg(0)
	if v.Kind != result.Object && v.Kind != result.Variant && !v.IsNull() {
		panic(invalidArguments(c.Name, c.args()...))
	}
	return c.semiStructuredArg()
}

// objectDelete patches the keys with JSON's null, which removes them.
func objectDelete(c *call) value {
	pairs := each(c.args()[1:], func(key value) string { return c.toJSON(c.text(key)) + " || ':null'" })
	patch := "'{' || concat_ws(',', " + strings.Join(pairs, ", ") + ") || '}'"
	return of(result.Object, "list_transform([%s], lambda o: CASE WHEN o IS NOT NULL THEN "+
		"%s(CAST(json_merge_patch(o, %s) AS VARCHAR)) END)[1]", c.objectArg(), NormalJSON, patch)
}

// objectInsert leaves out a pair whose key or value is NULL, and refuses a key that the object has.
// The lambda names the object once, so that nested calls do not double the SQL at each level.
func objectInsert(c *call) value {
	key := c.textArg(1)
	pair := c.toJSON(key) + " || ':' || " + c.toJSON(c.arg(2))
	inserted := normalized("'{' || concat_ws(',', nullif(o[2:-2], ''), " + pair + ") || '}'")
	duplicate := raise(100103, "22000", "Duplicate field key '%s'", key.sql)
	return of(result.Object, "list_transform([%s], lambda o: CASE WHEN list_contains(json_keys(o), %s) THEN %s"+
		" WHEN o IS NOT NULL THEN %s END)[1]", c.objectArg(), key, duplicate, inserted)
}
