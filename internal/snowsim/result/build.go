package result

import (
	"math/big"
	"time"
)

// Null returns the cell that holds SQL NULL.
func Null() Value { return Value{Null: true} }

// String returns a text cell.
func String(s string) Value { return Value{Text: s} }

// OptionalString returns a text cell, or NULL for "".
func OptionalString(s string) Value { return Value{Null: s == "", Text: s} }

// Int returns a cell for a Fixed column of scale 0.
func Int(n int64) Value { return Value{Fixed: big.NewInt(n)} }

// Timestamp returns a timestamp cell, or NULL for the zero time.
func Timestamp(t time.Time) Value { return Value{Null: t.IsZero(), Time: t} }

// Recover turns a panic with an *Error into *err, when deferred. Other panics go on.
func Recover(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}
