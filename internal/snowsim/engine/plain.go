//go:build cgo

package engine

import (
	"strings"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// plainAssignment spares a block a query for an assignment that converts nothing: of another variable, or of joined
// text.
func (x *execution) plainAssignment(value dialect.Expr, to dialect.Type) (translate.Constant, bool) {
	if v, ok := x.variable(value); ok && v.Type == to {
		return v, true
	}
	text, ok := x.plainText(value)
	fits := to.Kind == result.Text && len(text) <= to.Length
	return translate.Constant{Type: to, Value: result.String(text)}, ok && fits
}

func (x *execution) variable(value dialect.Expr) (v translate.Constant, ok bool) {
	switch value := value.(type) {
	case *dialect.Variable:
		v, ok = x.variables[value.Name]
	case *dialect.ColumnRef:
		v, ok = x.variables[value.Column]
		ok = ok && value.Table == nil
	}
	return v, ok
}

func (x *execution) plainText(value dialect.Expr) (string, bool) {
	switch value := value.(type) {
	case *dialect.Literal:
		return value.Text, value.Kind == dialect.StringLiteral
	case *dialect.Call:
		var joined strings.Builder
		for _, arg := range value.Args {
			text, ok := x.plainText(arg)
			if !ok {
				return "", false
			}
			joined.WriteString(text)
		}
		return joined.String(), value.Name == "CONCAT" && len(value.Args) > 1
	}
	v, ok := x.variable(value)
	return v.Value.Text, ok && v.Type.Kind == result.Text && !v.Value.Null
}
