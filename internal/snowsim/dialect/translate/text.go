package translate

import (
	"fmt"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// template returns a function that fills a format with its arguments. Each letter of signature is one argument: t for
// text, i for an integer. The last ones are optional when defaults holds their SQL.
func template(returns dialect.Type, format, signature string, defaults ...string) function {
	required := len(signature) - len(defaults)
	return function{required, len(signature), func(c *call) value {
		args := make([]any, len(signature))
		for i, kind := range signature {
			switch {
			case i >= len(c.Args):
				args[i] = defaults[i-required]
			case kind == 'i':
				args[i] = c.intArg(i)
			default:
				args[i] = c.textArg(i)
			}
		}
		return typed(returns, format, args...)
	}}
}

func textFunction(name string) function {
	text, boolean := dialect.TypeOf(result.Text), dialect.TypeOf(result.Boolean)
	switch name {
	case "CONCAT":
		return function{1, many, func(c *call) value { return concat(each(c.args(), c.text)) }}
	case "CONCAT_WS":
		return function{2, many, concatWithSeparator}
	case "UPPER", "LOWER":
		return template(text, name+"(%s)", "t")
	case "TRIM", "LTRIM", "RTRIM":
		return template(text, name+"(%s, %s)", "tt", "' '")
	case "LENGTH", "LEN":
		return template(countType(), "length(%s)", "t")
	case "OCTET_LENGTH":
		return template(countType(), "strlen(%s)", "t")
	case "LEFT", "RIGHT":
		return template(text, name+"(%[1]s, CASE WHEN %[2]s < 0 THEN 0 ELSE %[2]s END)", "ti")
	case "SUBSTR", "SUBSTRING":
		return template(text,
			"substr(%[1]s, CASE WHEN %[2]s = 0 THEN 1 ELSE %[2]s END, CASE WHEN %[3]s < 0 THEN 0 ELSE %[3]s END)",
			"tii", fmt.Sprint(dialect.MaxLength))
	case "REPLACE":
		return template(text, "replace(%s, %s, %s)", "ttt", "''")
	case "LPAD", "RPAD":
		return template(text, name+"(%s, CAST(%s AS INTEGER), %s)", "tit", "' '")
	case "REPEAT":
		return template(text, "repeat(%s, %s)", "ti")
	case "CHR", "CHAR":
		return template(dialect.Varchar(1), "chr(CAST(%s AS INTEGER))", "i")
	case "SPLIT_PART":
		return template(text, "split_part(%[1]s, %[2]s, CASE WHEN %[3]s = 0 THEN 1 ELSE %[3]s END)", "tti")
	case "POSITION", "CHARINDEX":
		const start = "(CASE WHEN %[3]s < 1 THEN 1 ELSE %[3]s END)"
		const found = "instr(substr(%[2]s, " + start + "), %[1]s)"
		return template(dialect.Number(9, 0), "("+found+" + sign("+found+") * ("+start+" - 1))", "tti", "1")
	case "CONTAINS":
		return template(boolean, "contains(%s, %s)", "tt")
	case "STARTSWITH":
		return template(boolean, "starts_with(%s, %s)", "tt")
	case "ENDSWITH":
		return template(boolean, "ends_with(%s, %s)", "tt")
	case "LIKE", "ILIKE":
		return like(name)
	case "REGEXP_LIKE", "RLIKE":
		return template(boolean, "regexp_full_match(%s, %s, %s)", "ttt", "'c'")
	case "REGEXP_REPLACE":
		return template(text, "regexp_replace(%s, %s, %s, 'g')", "ttt", "''")
	case "MD5", "MD5_HEX":
		return template(dialect.Varchar(32), "md5(%s)", "t")
	case "SHA2", "SHA2_HEX":
		return function{1, 2, sha2}
	case "UUID_STRING":
		return template(dialect.Varchar(36), "CAST(uuid() AS VARCHAR)", "")
	case "TO_VARCHAR", "TO_CHAR":
		return function{1, 2, toVarchar}
	}
	return spelledFunction(name)
}

// concat joins many parts by halves: from left to right, DuckDB would copy the start of a long text once for each
// later part. A few are joined in one go, since each pair of parentheses takes time to parse.
func concat(parts []value) value {
	const few = 6
	if len(parts) > few {
		parts = []value{concat(parts[:len(parts)/2]), concat(parts[len(parts)/2:])}
	}
	joined := dialect.Varchar(parts[0].Length)
	for _, part := range parts[1:] {
		joined = dialect.Varchar(joined.Length + part.Length)
	}
	if folded, ok := foldConcat(parts); ok {
		return typed(joined, "%s", folded)
	}
	if len(parts) == 1 {
		return typed(joined, "%s", parts[0])
	}
	return typed(joined, "(%s)", join(parts, " || "))
}

func concatWithSeparator(c *call) value {
	args := each(c.args(), c.text)
	parts := []value{args[1]}
	for _, part := range args[2:] {
		parts = append(parts, args[0], part)
	}
	return concat(parts)
}

func like(operator string) function {
	return function{2, 3, func(c *call) value {
		var escape string
		if len(c.Args) > 2 {
			escape = " ESCAPE " + Quote(c.constantText(2))
		}
		return of(result.Boolean, "(%s %s %s%s)", c.textArg(0), operator, c.textArg(1), escape)
	}}
}

func sha2(c *call) value {
	if len(c.Args) > 1 && c.constantText(1) != "256" {
		panic(unsupported("SHA2 of %s bits", c.constantText(1)))
	}
	return typed(dialect.Varchar(128), "sha256(%s)", c.textArg(0))
}

func toVarchar(c *call) value {
	v := c.arg(0)
	switch {
	case len(c.Args) == 1, v.IsNull():
		return of(result.Text, "%s", c.text(v))
	case v.Kind == result.Time:
		return formatTimeOfDay(v, c.constantText(1))
	case v.IsTemporal():
		return c.formatTime(v, c.constantText(1))
	case v.IsNumeric():
		panic(unsupported("number format %s", c.constantText(1)))
	}
	panic(CheckArguments(c.Call, 1, 1))
}
