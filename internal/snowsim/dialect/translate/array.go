package translate

import (
	"fmt"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// flatten returns a row for each element of an array or field of an object. s holds the tables to its left.
func (t *translator) flatten(args []dialect.Argument, s *scope) Relation {
	if len(args) != 1 || args[0].Name != "" && args[0].Name != "INPUT" {
		panic(unsupported("FLATTEN with other arguments than INPUT"))
	}
	input := t.expr(args[0].Value, s)
	if !input.IsSemiStructured() {
		panic(invalidArguments("FLATTEN", input))
	}
	const index = "CASE WHEN ends_with(fullkey, ']') THEN CAST(key AS BIGINT) END"
	return Relation{
		SQL: fmt.Sprintf("LATERAL (SELECT CASE WHEN %[1]s IS NULL THEN key END AS o0, %[1]s AS o1, CAST(value AS VARCHAR) AS o2"+
			" FROM json_each(%s) WHERE key IS NOT NULL)", index, input),
		Columns: []Column{
			outputColumn(0, "KEY", dialect.TypeOf(result.Text)),
			outputColumn(1, "INDEX", dialect.TypeOf(result.Fixed)),
			outputColumn(2, "VALUE", dialect.TypeOf(result.Variant)),
		},
	}
}

func arrayFunction(name string) function {
	switch name {
	case "ARRAY_APPEND":
		return function{2, 2, func(c *call) value {
			return of(result.Array, "('[' || array_to_string(%s || [coalesce(%s, 'null')], ',') || ']')",
				c.elementsArg(0), c.toJSON(c.arg(1)))
		}}
	case "ARRAY_CONTAINS":
		return function{2, 2, func(c *call) value {
			sought := c.arg(0)
			if sought.Kind == result.Text { // Snowflake does not take text for a VARIANT
				panic(invalidArguments(c.Name, c.args()...))
			}
			return of(result.Boolean, "list_contains(%s, %s)", c.elementsArg(1), c.toJSON(sought))
		}}
	case "ARRAY_TO_STRING":
		return function{2, 2, func(c *call) value {
			return of(result.Text,
				"array_to_string(list_transform(%s, lambda e: coalesce(json_extract_string(e, '$'), '')), %s)",
				c.elementsArg(0), Quote(c.constantText(1)))
		}}
	}
	return function{}
}

// elementsArg returns SQL for an array's elements as a list of JSON texts.
func (c *call) elementsArg(i int) string {
	v := c.arg(i)
	if v.Kind != result.Array && v.Kind != result.Variant {
		panic(invalidArguments(c.Name, c.args()...))
	}
	return fmt.Sprintf("CAST(json_extract(%s, '$[*]') AS VARCHAR[])", v)
}
