package sqltext

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Type is a column's type under its canonical name. Text has no length here: Snowflake reports several for one column.
type Type struct {
	Name      string
	Precision int // of a NUMBER
	Scale     int // of a NUMBER, a TIME or a timestamp
}

// ParseType reads a type as DDL spells it, from its name and the numbers in its parentheses.
func ParseType(name string, arguments []int) Type {
	t := Type{Name: canonicalType(strings.ToUpper(name))}
	switch {
	case t.Name == "NUMBER":
		t.Precision = 38
		if len(arguments) > 0 {
			t.Precision = arguments[0]
		}
		if len(arguments) > 1 {
			t.Scale = arguments[1]
		}
	case strings.HasPrefix(t.Name, "TIME"):
		t.Scale = 9
		if len(arguments) > 0 {
			t.Scale = arguments[0]
		}
	}
	return t
}

func canonicalType(name string) string {
	switch name {
	case "FIXED", "DECIMAL", "DEC", "NUMERIC", "INT", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "BYTEINT":
		return "NUMBER"
	case "REAL", "DOUBLE", "FLOAT4", "FLOAT8":
		return "FLOAT"
	case "TEXT", "STRING", "CHAR", "CHARACTER", "NCHAR", "NVARCHAR", "NVARCHAR2":
		return "VARCHAR"
	case "TIMESTAMP", "DATETIME", "TIMESTAMPNTZ":
		return "TIMESTAMP_NTZ"
	case "TIMESTAMPLTZ":
		return "TIMESTAMP_LTZ"
	case "TIMESTAMPTZ":
		return "TIMESTAMP_TZ"
	case "VARBINARY":
		return "BINARY"
	}
	return name
}

func (t Type) String() string {
	switch {
	case t.Name == "NUMBER":
		return fmt.Sprintf("NUMBER(%d,%d)", t.Precision, t.Scale)
	case strings.HasPrefix(t.Name, "TIME"):
		return t.Name + "(" + strconv.Itoa(t.Scale) + ")"
	}
	return t.Name
}

// IsInstant reports whether the type is a timestamp that means one moment in every time zone.
func (t Type) IsInstant() bool { return t.Name == "TIMESTAMP_LTZ" || t.Name == "TIMESTAMP_TZ" }

// MayBeStructured reports whether a column that is listed with this type may be one such as ARRAY(VARCHAR), as some in
// ACCOUNT_USAGE are. Only a cast turns its values into plain ones.
func (t Type) MayBeStructured() bool { return t.Name == "ARRAY" || t.Name == "OBJECT" }

// Taking returns an expression of a type that t holds, as it may be inserted into a column of type t. Accounts are
// known to refuse a timestamp of another kind, though the documentation calls it coercible.
func (t Type) Taking(expression string, of Type) string {
	if t.IsInstant() && of.Name != t.Name {
		return expression + "::" + t.Name
	}
	return expression
}

// Holds reports whether a column of this type takes the values of another as they are: they are of one family.
func (t Type) Holds(other Type) bool {
	switch {
	case t.Name == "NUMBER":
		return other.Name == "NUMBER" && other.Scale <= t.Scale
	case t.Name == "VARIANT":
		return other.Name == "VARIANT" || other.Name == "OBJECT" || other.Name == "ARRAY"
	case t.IsInstant():
		return other.IsInstant()
	}
	return t.Name == other.Name
}

// IsAmount reports whether the type is a number that keeps nine decimals or more.
func (t Type) IsAmount() bool { return t.Name == "FLOAT" || t.Name == "NUMBER" && t.Scale >= 9 }

// Converts reports whether Cast gives a column of this type the values of another, or fails. Snowflake's pages call
// some amounts text or VARIANT where accounts have numbers, and give no NUMBER's scale. A number is taken so only if
// nine decimals would survive.
func (t Type) Converts(other Type) bool {
	switch {
	case t.Holds(other):
		return true
	case t.IsAmount():
		return other.Name == "VARCHAR" || other.Name == "VARIANT" || other.Name == "FLOAT" || other.Name == t.Name
	case t.Name == "VARIANT":
		return other.Name == "NUMBER" || other.Name == "FLOAT" || other.Name == "BOOLEAN" || other.Name == "VARCHAR"
	}
	return t.Name == "BOOLEAN" && other.Name == "VARIANT"
}

// Cast returns an expression of another type as a column of this type would store it.
func (t Type) Cast(expression string, of Type) string {
	castable := []string{"NUMBER", "FLOAT", "BOOLEAN", "VARIANT", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ"}
	if t != of && (slices.Contains(castable, t.Name) || t.MayBeStructured()) {
		return expression + "::" + t.String()
	}
	return expression
}
