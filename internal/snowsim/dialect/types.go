package dialect

import (
	"fmt"
	"strings"

	"histmig/internal/snowsim/result"
)

// Snowflake's limits and defaults for the sizes of types.
const (
	MaxPrecision  = 38
	DefaultLength = 16777216
	MaxLength     = 134217728
	BinaryLength  = 8388608
	TimeScale     = 9
)

// Type is a Snowflake data type. The zero Type is that of a bare NULL.
type Type struct {
	Kind      result.Type
	Precision int // of a number
	Scale     int // of a number, or of a timestamp's seconds
	Length    int // of text, in characters, or of a BINARY, in bytes

	// Structured marks an ARRAY(VARCHAR), the one structured type that snowsim has.
	Structured bool
}

// Number returns NUMBER(precision, scale), with the precision capped at Snowflake's maximum.
func Number(precision, scale int) Type {
	return Type{Kind: result.Fixed, Precision: min(precision, MaxPrecision), Scale: scale}
}

// Varchar returns VARCHAR(length), with the length capped at Snowflake's maximum.
func Varchar(length int) Type { return Type{Kind: result.Text, Length: min(length, MaxLength)} }

// TypeOf returns the type of a kind with its default sizes.
func TypeOf(kind result.Type) Type {
	t := Type{Kind: kind}
	switch {
	case kind == result.Fixed:
		t.Precision = MaxPrecision
	case kind == result.Text:
		t.Length = DefaultLength
	case kind == result.Binary:
		t.Length = BinaryLength
	case t.HasSeconds():
		t.Scale = TimeScale
	}
	return t
}

// IsNull reports whether this is the type of a bare NULL.
func (t Type) IsNull() bool { return t.Kind == "" }

// IsNumeric reports whether t is NUMBER or FLOAT.
func (t Type) IsNumeric() bool { return t.Kind == result.Fixed || t.Kind == result.Real }

// IsTimestamp reports whether t is one of the three timestamps.
func (t Type) IsTimestamp() bool {
	return t.Kind == result.TimestampLTZ || t.Kind == result.TimestampNTZ || t.Kind == result.TimestampTZ
}

// HasSeconds reports whether t is a timestamp or TIME.
func (t Type) HasSeconds() bool { return t.IsTimestamp() || t.Kind == result.Time }

// IsTemporal reports whether t is a timestamp or DATE.
func (t Type) IsTemporal() bool { return t.IsTimestamp() || t.Kind == result.Date }

// IsSemiStructured reports whether t is VARIANT, OBJECT or ARRAY.
func (t Type) IsSemiStructured() bool {
	return t.Kind == result.Variant || t.Kind == result.Object || t.Kind == result.Array
}

// String spells the type as DESCRIBE TABLE does.
func (t Type) String() string {
	name := strings.ToUpper(string(t.Kind))
	switch {
	case t.IsNull():
		return "NULL"
	case t.Kind == result.Fixed:
		return fmt.Sprintf("NUMBER(%d,%d)", t.Precision, t.Scale)
	case t.Kind == result.Text:
		return fmt.Sprintf("VARCHAR(%d)", t.Length)
	case t.Kind == result.Real:
		return "FLOAT"
	case t.Kind == result.Binary:
		return fmt.Sprintf("BINARY(%d)", t.Length)
	case t.HasSeconds():
		return fmt.Sprintf("%s(%d)", name, t.Scale)
	case t.Structured:
		return fmt.Sprintf("ARRAY(%s)", TypeOf(result.Text))
	}
	return name
}

// ParseType reads a type as it is written in a column's definition.
func ParseType(text string) (Type, error) {
	return run(text, Options{}, func(p *parser) Type {
		t := p.dataType()
		p.expectEnd()
		return t
	})
}

func (p *parser) dataType() Type {
	switch name := p.expectKind(wordToken); name {
	case "NUMBER", "DECIMAL", "DEC", "NUMERIC":
		return p.numberType()
	case "INT", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "BYTEINT":
		return TypeOf(result.Fixed)
	case "DOUBLE":
		p.accept("PRECISION")
		return TypeOf(result.Real)
	case "FLOAT", "FLOAT4", "FLOAT8", "REAL":
		return TypeOf(result.Real)
	case "VARCHAR", "STRING", "TEXT", "NVARCHAR":
		return Varchar(p.size("character length", DefaultLength, 1, MaxLength))
	case "CHAR", "CHARACTER":
		return Varchar(p.size("character length", 1, 1, MaxLength))
	case "BOOLEAN", "DATE", "VARIANT", "OBJECT":
		return TypeOf(result.Type(strings.ToLower(name)))
	case "ARRAY":
		return Type{Kind: result.Array, Structured: p.accept("(", "VARCHAR", ")")}
	case "BINARY", "VARBINARY":
		return Type{Kind: result.Binary, Length: p.size("byte length", BinaryLength, 1, MaxLength/2)}
	case "TIME":
		return p.timestampType(result.Time)
	case "TIMESTAMP":
		return p.timestampType(p.zoneClause())
	case "TIMESTAMP_NTZ", "TIMESTAMPNTZ", "DATETIME":
		return p.timestampType(result.TimestampNTZ)
	case "TIMESTAMP_LTZ", "TIMESTAMPLTZ":
		return p.timestampType(result.TimestampLTZ)
	case "TIMESTAMP_TZ", "TIMESTAMPTZ":
		return p.timestampType(result.TimestampTZ)
	default:
		panic(result.Errorf(2040, "42601", "SQL compilation error:\nUnsupported data type '%s'.", name))
	}
}

func (p *parser) zoneClause() result.Type {
	switch {
	case p.accept("WITH", "LOCAL", "TIME", "ZONE"):
		return result.TimestampLTZ
	case p.accept("WITH", "TIME", "ZONE"):
		return result.TimestampTZ
	}
	p.accept("WITHOUT", "TIME", "ZONE")
	return result.TimestampNTZ
}

func (p *parser) timestampType(kind result.Type) Type {
	return Type{Kind: kind, Scale: p.size("timestamp scale", TimeScale, 0, TimeScale)}
}

func (p *parser) numberType() Type {
	t := TypeOf(result.Fixed)
	if p.accept("(") {
		t.Precision = p.bounded("number precision", 1, MaxPrecision)
		if p.accept(",") {
			t.Scale = p.bounded("number scale", 0, min(t.Precision, MaxPrecision-1))
		}
		p.expect(")")
	}
	return t
}

func (p *parser) size(what string, otherwise, low, high int) int {
	if !p.accept("(") {
		return otherwise
	}
	n := p.bounded(what, low, high)
	p.expect(")")
	return n
}

func (p *parser) bounded(what string, low, high int) int {
	n := p.integer()
	if n < low || n > high {
		panic(result.Errorf(2040, "42601", "SQL compilation error:\nInvalid %s: %d. Must be between %d and %d.", what,
			n, low, high))
	}
	return n
}
