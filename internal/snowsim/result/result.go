// Package result holds what a statement answers with: typed rows, or an error with Snowflake's code.
package result

import (
	"fmt"
	"math/big"
	"time"
)

// Kind is the statementTypeId of a reply. Drivers work out the rows affected from it.
type Kind int

// The kinds of statement that drivers tell apart.
const (
	Select Kind = 0x1000
	Insert Kind = 0x3100
	Update Kind = 0x3200
	Delete Kind = 0x3300
	Merge  Kind = 0x3400
	Load   Kind = 0x3600
	Unload Kind = 0x4700
	Show   Kind = 0x4400
	DDL    Kind = 0x6000
)

// Type is a column's type as the protocol spells it.
type Type string

// The types that a result can hold.
const (
	Fixed        Type = "fixed"
	Real         Type = "real"
	Text         Type = "text"
	Boolean      Type = "boolean"
	Binary       Type = "binary"
	Date         Type = "date"
	Time         Type = "time"
	TimestampLTZ Type = "timestamp_ltz"
	TimestampNTZ Type = "timestamp_ntz"
	TimestampTZ  Type = "timestamp_tz"
	Variant      Type = "variant"
	Object       Type = "object"
	Array        Type = "array"
)

// Column describes one column of a result.
type Column struct {
	Name      string
	Type      Type
	Precision int
	Scale     int
	Length    int
}

// Value is one cell. Its column's type says which field holds it.
type Value struct {
	Null  bool
	Text  string    // Text; Variant, Object and Array, as JSON; Binary, in hexadecimal; Time, with nine decimals
	Fixed *big.Int  // Fixed, unscaled: 1.50 at scale 2 is 150
	Real  float64   // Real
	Bool  bool      // Boolean
	Time  time.Time // Date and TimestampNTZ, as a wall clock in UTC; the other timestamps, as an instant
}

// Result is the answer to a statement that succeeded.
type Result struct {
	Kind    Kind
	Columns []Column
	Rows    [][]Value
}

// Error is the answer to a statement, or a sign-in, that failed.
type Error struct {
	Code    int
	State   string
	Message string
}

// Errorf returns an Error with Snowflake's code and SQL state.
func Errorf(code int, state, format string, args ...any) *Error {
	return &Error{Code: code, State: state, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	return fmt.Sprintf("%06d (%s): %s", e.Code, e.State, e.Message)
}
