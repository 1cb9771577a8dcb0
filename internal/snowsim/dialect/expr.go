package dialect

import (
	"slices"

	"histmig/internal/snowsim/result"
)

// Expr is an expression. Forms that Snowflake also offers as functions (LIKE, ||, EXTRACT, IS NOT DISTINCT FROM, paths)
// are parsed into a Call, and BETWEEN into two comparisons.
type Expr interface{ isExpr() }

type expr struct{}

func (expr) isExpr() {}

// LiteralKind says how a constant was written.
type LiteralKind int

// The kinds of constant.
const (
	NullLiteral LiteralKind = iota
	BooleanLiteral
	NumberLiteral
	StringLiteral
)

// Literal is a constant. A string's Text is unescaped.
type Literal struct {
	expr
	Kind LiteralKind
	Text string
}

// ColumnRef names a column or, with Position set, counts to it as $1 does.
type ColumnRef struct {
	expr
	Table    Name
	Column   string
	Position int
	Pos      Pos
}

// Invalid returns the error for a reference that names no column.
func (c *ColumnRef) Invalid() *result.Error {
	return result.Errorf(904, "42000", "SQL compilation error: error line %d at position %d\ninvalid identifier '%s'",
		c.Pos.Line, c.Pos.Column, append(slices.Clone(c.Table), c.Column))
}

// Variable is :name, a scripting variable.
type Variable struct {
	expr
	Name string
	Pos  Pos
}

// Unary is NOT, -, + or IS NULL applied to X.
type Unary struct {
	expr
	Op string
	X  Expr
}

// Binary is AND, OR, a comparison or arithmetic.
type Binary struct {
	expr
	Op          string
	Left, Right Expr
}

// Call is a call of a scalar, aggregate or window function.
type Call struct {
	expr
	Name        string
	Args        []Expr
	Star        bool
	Distinct    bool
	WithinGroup []OrderItem
	Over        *Window
	Pos         Pos
	IgnoreNulls bool
}

// Window is the content of OVER (...).
type Window struct {
	PartitionBy []Expr
	OrderBy     []OrderItem
	// Frame is a checked "ROWS BETWEEN ... AND ..." in standard SQL, or "".
	Frame string
}

// Case is a searched CASE. One with an operand is parsed into comparisons.
type Case struct {
	expr
	When, Then []Expr
	Else       Expr
}

// Cast is CAST, TRY_CAST or ::.
type Cast struct {
	expr
	X    Expr
	Type Type
	Try  bool
}

// In is X IN (List) or X IN (Query). X holds several expressions for "(a, b) IN (SELECT ...)".
type In struct {
	expr
	X     []Expr
	List  []Expr
	Query *Query
}

// Subquery is a scalar subquery, or the test EXISTS.
type Subquery struct {
	expr
	Query  *Query
	Exists bool
}

// Interval is INTERVAL 'Text'.
type Interval struct {
	expr
	Text string
}
