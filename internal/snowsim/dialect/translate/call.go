package translate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

const many = math.MaxInt

// function says how many arguments a function takes and how to translate a call. The zero value is no function.
type function struct {
	min, max  int
	translate func(*call) value
}

// call is a call being translated. Its arguments are translated when asked for, since some are keywords.
type call struct {
	*translator
	*dialect.Call
	scope *scope
	// translated keeps the arguments, or nested calls that each ask twice would double the work at every level.
	translated map[int]value
}

func (t *translator) call(x *dialect.Call, s *scope) value {
	c := &call{t, x, s, map[int]value{}}
	if t.only != nil && !slices.Contains(t.only, x.Name) {
		panic(compileError(2300, "0A000", "Function '%s' not supported within a COPY", x.Name))
	}
	if f := aggregateFunction(x.Name); f.translate != nil {
		return c.apply(f)
	}
	if x.Over != nil || x.Distinct || x.Star && x.Name != "HASH" || x.WithinGroup != nil {
		panic(compileError(2140, "42601", "Unknown aggregate or window function %s", x.Name))
	}
	for _, family := range []func(string) function{conditionalFunction, numberFunction, textFunction, timeFunction,
		jsonFunction, arrayFunction, hashFunction} {
		if f := family(x.Name); f.translate != nil {
			return c.apply(f)
		}
	}
	if t.answered[x] == nil {
		t.answered[x] = must(t.Function(x))
	}
	if t.answered[x] == nil {
		panic(compileError(2140, "42601", "Unknown function %s", x.Name))
	}
	return t.answered[x].value()
}

func (c *call) apply(f function) value {
	if err := CheckArguments(c.Call, f.min, f.max); err != nil {
		panic(err)
	}
	return f.translate(c)
}

// CheckArguments refuses a call with too few or too many arguments.
func CheckArguments(c *dialect.Call, least, most int) error {
	const format = "SQL compilation error: error line %d at position %d\n%s arguments for function [%s], expected %d, got %d"
	switch n := len(c.Args); {
	case n < least:
		return result.Errorf(938, "22023", format, c.Pos.Line, c.Pos.Column, "not enough", c.Name, least, n)
	case n > most:
		return result.Errorf(939, "22023", format, c.Pos.Line, c.Pos.Column, "too many", c.Name, most, n)
	}
	return nil
}

func (c *call) arg(i int) value {
	v, ok := c.translated[i]
	if !ok {
		v = c.expr(c.Args[i], c.scope)
		c.translated[i] = v
	}
	return v
}

func (c *call) args() []value {
	values := make([]value, len(c.Args))
	for i := range values {
		values[i] = c.arg(i)
	}
	return values
}

func (c *call) textArg(i int) value { return c.text(c.arg(i)) }

func (c *call) intArg(i int) string {
	v := c.integer(c.arg(i))
	if _, ok := v.known(); ok {
		return v.sql
	}
	return "CAST(" + v.sql + " AS BIGINT)"
}

func (c *call) constantText(i int) string {
	v := c.arg(i)
	if v.literal == nil {
		panic(compileError(1015, "22023", "argument %d to function %s needs to be constant", i+1, c.Name))
	}
	return *v.literal
}

func (c *call) constantInt(i, low, high int) int {
	n, err := strconv.Atoi(c.constantText(i))
	if err != nil || n < low || n > high {
		panic(c.invalidValue(i))
	}
	return n
}

func (c *call) invalidValue(i int) error {
	return compileError(1008, "22023", "Invalid value [%s] for function '%s' at position %d", c.constantText(i), c.Name,
		i+1)
}

func invalidArguments(name string, args ...value) error {
	types := each(args, func(v value) string { return v.Type.String() })
	return result.Errorf(1044, "42P13", "SQL compilation error:\nInvalid argument types for function '%s': (%s)",
		name, strings.Join(types, ", "))
}

func conditionalFunction(name string) function {
	switch name {
	case "COALESCE":
		return function{2, many, func(c *call) value { return c.coalesce(c.args()...) }}
	case "NVL", "IFNULL":
		return function{2, 2, func(c *call) value { return c.coalesce(c.args()...) }}
	case "NVL2":
		return function{3, 3, func(c *call) value {
			args := c.args()
			return c.choose([]value{of(result.Boolean, "(%s IS NOT NULL)", args[0])}, args[1:2], args[2])
		}}
	case "ZEROIFNULL":
		return function{1, 1, func(c *call) value { return c.coalesce(c.number(c.arg(0)), zero()) }}
	case "NULLIF":
		return function{2, 2, func(c *call) value {
			args := c.args()
			return c.choose([]value{c.compare("=", args[0], args[1])}, []value{{sql: "NULL"}}, args[0])
		}}
	case "IFF":
		return function{3, 3, func(c *call) value { args := c.args(); return c.choose(args[:1], args[1:2], args[2]) }}
	case "DECODE":
		return function{3, many, decode}
	case "EQUAL_NULL":
		return function{2, 2, func(c *call) value { return c.compare("IS NOT DISTINCT FROM", c.arg(0), c.arg(1)) }}
	case "LEAST", "GREATEST":
		return function{1, many, func(c *call) value {
			args := c.unify(c.args()...)
			if folded, ok := foldExtreme(name, args); ok {
				return folded
			}
			return typed(args[0].Type, "(CASE WHEN %s IS NOT NULL THEN %s(%s) END)",
				join(mayBeNull(args), " IS NOT NULL AND "), name, list(args))
		}}
	case "TO_BOOLEAN":
		return function{1, 1, func(c *call) value { return c.boolean(c.arg(0)) }}
	}
	return function{}
}

func (t *translator) coalesce(values ...value) value {
	values = t.unify(values...)
	if folded, ok := foldCoalesce(values); ok {
		return folded
	}
	return typed(values[0].Type, "coalesce(%s)", list(values))
}

func decode(c *call) value {
	args := c.args()
	var when, then []value
	rest := args[1:]
	for ; len(rest) > 1; rest = rest[2:] {
		when, then = append(when, c.compare("IS NOT DISTINCT FROM", args[0], rest[0])), append(then, rest[1])
	}
	return c.choose(when, then, append(rest, value{sql: "NULL"})[0])
}
