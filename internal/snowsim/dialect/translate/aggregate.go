package translate

import (
	"fmt"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

func countType() dialect.Type { return dialect.Number(18, 0) }

func aggregateFunction(name string) function {
	switch name {
	case "COUNT":
		return function{0, many, count}
	case "COUNT_IF":
		return function{1, 1, func(c *call) value {
			// Snowflake documents NULL, not 0, when no row qualifies.
			return typed(dialect.Number(13, 0), "nullif(%s, 0)", c.over("count_if", c.boolean(c.arg(0)).sql))
		}}
	case "SUM":
		return function{1, 1, func(c *call) value { return c.sum(c.number(c.arg(0))) }}
	case "AVG":
		return function{1, 1, func(c *call) value {
			v := c.number(c.arg(0))
			return c.arithmetic("/", c.sum(v), value{sql: c.over("count", v.sql), Type: countType()})
		}}
	case "MIN", "MAX":
		return function{1, 1, func(c *call) value {
			v := c.arg(0)
			return value{sql: c.over(name, v.sql),
				Type: v.Type}
		}}
	case "ANY_VALUE":
		return function{1, 1, func(c *call) value {
			v := c.arg(0)
			return value{sql: c.over("first", v.sql),
				Type: v.Type}
		}}
	case "MAX_BY", "MIN_BY":
		return function{2, 2, func(c *call) value {
			args := c.args()
			return value{sql: c.over("arg_"+name[:3]+"_null", list(args)), Type: args[0].Type}
		}}
	case "BOOLAND_AGG":
		return function{1, 1,
			func(c *call) value { return of(result.Boolean, "%s", c.over("bool_and", c.boolean(c.arg(0)).sql)) }}
	case "BOOLOR_AGG":
		return function{1, 1,
			func(c *call) value { return of(result.Boolean, "%s", c.over("bool_or", c.boolean(c.arg(0)).sql)) }}
	case "LISTAGG":
		return function{1, 2, listagg}
	case "ROW_NUMBER", "RANK", "DENSE_RANK":
		return function{0, 0, func(c *call) value { return value{sql: c.overOrdered(""), Type: countType()} }}
	case "LAG", "LEAD":
		return function{1, 3, neighbour}
	case "FIRST_VALUE", "LAST_VALUE":
		return function{1, 1, edge}
	case "HASH_AGG":
		return function{0, many, hashAggregate}
	}
	return function{}
}

// over writes a call of a DuckDB aggregate with this call's DISTINCT and OVER.
func (c *call) over(name, args string) string {
	if c.Star && c.Name != "COUNT" && c.Name != "HASH_AGG" || c.WithinGroup != nil && c.Name != "LISTAGG" {
		panic(invalidArguments(c.Name))
	}
	if c.Distinct {
		args = "DISTINCT " + args
	}
	if c.Over == nil {
		c.scope.aggregates++
		return fmt.Sprintf("%s(%s)", name, args)
	}
	c.scope.windows++
	var window string
	if c.Over.PartitionBy != nil {
		window = "PARTITION BY " + list(c.exprs(c.Over.PartitionBy, c.scope))
	}
	frame := c.Over.Frame
	// the standard's default ends at the current row
	if frame == "" && (c.Name == "FIRST_VALUE" || c.Name == "LAST_VALUE") {
		frame = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
	}
	return fmt.Sprintf("%s(%s) OVER (%s%s %s)", name, args, window, c.sortedBy(c.Over.OrderBy), frame)
}

func (c *call) sortedBy(items []dialect.OrderItem) string {
	return sortKeys(items, func(x dialect.Expr) string { return asKey(c.expr(x, c.scope).sql) })
}

func (c *call) overOrdered(args string) string {
	if c.Over == nil || c.Over.OrderBy == nil {
		panic(compileError(2061, "42601", "Window function type [%s] requires ORDER BY in window specification.",
			c.Name))
	}
	return c.over(c.Name, args)
}

func count(c *call) value {
	counted := "*"
	switch args := c.args(); {
	case len(args) == 1:
		counted = c.comparable(args[0])[0].sql
	case len(args) > 1:
		counted = fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN row(%s) END", join(args, " IS NOT NULL AND "), list(args))
	case !c.Star:
		panic(CheckArguments(c.Call, 1, many))
	}
	return value{sql: c.over("count", counted), Type: countType()}
}

func (c *call) sum(v value) value {
	total := value{sql: c.over("sum", v.sql), Type: v.Type}
	if v.Kind == result.Fixed {
		total.Type = dialect.Number(v.Precision+12, v.Scale)
	}
	return total
}

func listagg(c *call) value {
	separator := ""
	if len(c.Args) > 1 {
		separator = c.constantText(1)
	}
	args := c.textArg(0).sql + ", " + Quote(separator) + c.sortedBy(c.WithinGroup)
	return of(result.Text, "coalesce(%s, '')", c.over("string_agg", args))
}

func neighbour(c *call) value {
	distance, otherwise := "1", value{sql: "NULL"}
	if len(c.Args) > 1 {
		distance = c.intArg(1)
	}
	if len(c.Args) > 2 {
		otherwise = c.arg(2)
	}
	pair := c.unify(c.arg(0), otherwise)
	return value{sql: c.overOrdered(pair[0].sql + ", " + distance + ", " + pair[1].sql), Type: pair[0].Type}
}

func edge(c *call) value {
	v := c.arg(0)
	if c.IgnoreNulls {
		v.sql += " IGNORE NULLS"
	}
	return value{sql: c.overOrdered(v.sql), Type: v.Type}
}
