package translate

import (
	"fmt"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

const twoToThe63 = "9223372036854775808"

func hashFunction(name string) function {
	switch name {
	case "HASH":
		return function{0, many, hashRow}
	case "RANDOM":
		return function{0, 1, random}
	case "UNIFORM":
		return function{3, 3, uniform}
	}
	return function{}
}

// signedHash is DuckDB's hash, moved into the range of a signed 64-bit number.
func signedHash(args string) value {
	return typed(dialect.Number(19, 0), "(CAST(hash(hash(%s)) AS HUGEINT) - %s)", args, twoToThe63)
}

// hashRow hashes the arguments as text, so that values that compare as equal hash alike whatever their types.
func hashRow(c *call) value {
	args := c.args()
	if c.Star {
		args = each(c.scope.star(dialect.SelectItem{}), func(o output) value { return o.value })
	} else if len(args) == 0 {
		panic(CheckArguments(c.Call, 1, many))
	}
	return signedHash(list(each(args, func(v value) value {
		text := of(result.Text, "CAST(%s AS VARCHAR)", c.comparable(v)[0])
		if v.IsNumeric() {
			return of(result.Text, `regexp_replace(%s, '\.0*$|(\.\d*[1-9])0+$', '\1')`, text)
		}
		return text
	})))
}

func hashAggregate(c *call) value {
	if c.Over != nil && c.Over.OrderBy != nil {
		panic(unsupported("HASH_AGG over an ordered window"))
	}
	row := hashRow(c)
	return typed(row.Type, "coalesce(%s %% %s, 0)", c.over("sum", row.sql), twoToThe63)
}

func random(c *call) value {
	switch {
	case len(c.Args) == 0:
		return signedHash("uuid()")
	case c.scope.sequence == "":
		panic(unsupported("RANDOM with a seed, without GENERATOR"))
	}
	return signedHash(Quote(c.constantText(0)) + ", " + c.scope.sequence)
}

func uniform(c *call) value {
	bounds := c.unify(c.number(c.arg(0)), c.number(c.arg(1)))
	low, high, draw := bounds[0], bounds[1], fmt.Sprintf("CAST(hash(%s) AS HUGEINT)", c.intArg(2))
	if low.Kind == result.Fixed && low.Scale == 0 {
		return typed(low.Type, "(%[1]s + %[3]s %% (CAST(%[2]s AS HUGEINT) - %[1]s + 1))", low, high, draw)
	}
	return of(result.Real, "(%[1]s + %[3]s / 2 / %[4]s * CAST(%[2]s - %[1]s AS DOUBLE))", low, high, draw, twoToThe63)
}
