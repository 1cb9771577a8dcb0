package dialect

// Query is a SELECT with what may surround it. It is also a statement.
type Query struct {
	statement
	With    []CommonTable
	Body    QueryBody
	OrderBy []OrderItem
	// Limit is negative when there is none.
	Limit, Offset int

	// top marks a SELECT TOP n whose ORDER BY, which comes before the limit, is yet to be read.
	top bool
}

// CommonTable is one entry of a WITH clause.
type CommonTable struct {
	Name    string
	Columns []string
	Query   *Query
}

// QueryBody is a *Select, a *SetOperation, *Values, or a *Query in parentheses.
type QueryBody interface{ isQueryBody() }

func (*Query) isQueryBody()        {}
func (*Select) isQueryBody()       {}
func (*SetOperation) isQueryBody() {}
func (*Values) isQueryBody()       {}

// Select is one SELECT, up to QUALIFY.
type Select struct {
	Distinct bool
	Items    []SelectItem
	// Into lists the scripting variables of SELECT ... INTO.
	Into       []string
	From       Source
	Where      Expr
	GroupBy    []Expr
	GroupByAll bool
	Having     Expr
	Qualify    Expr
}

// SelectItem is an expression or, when Expr is nil, "[Table.]* [EXCLUDE ...]".
type SelectItem struct {
	Expr  Expr
	Alias string
	// Text is the expression as written. Snowflake names a column after it when there is no alias.
	Text    string
	Table   Name
	Exclude []string
}

// SetOperation is UNION, UNION ALL, EXCEPT or INTERSECT.
type SetOperation struct {
	Op          string
	Left, Right QueryBody
}

// Values is a list of rows.
type Values struct{ Rows [][]Expr }

// OrderItem is one key of an ORDER BY, with Snowflake's default for NULLs filled in.
type OrderItem struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
}

// Source is what a FROM clause reads: a *Table or a *Join.
type Source interface{ isSource() }

func (*Table) isSource() {}
func (*Join) isSource()  {}

// Table is a named table or view, a subquery (Query is set) or a table function (Function is set).
type Table struct {
	Name     Name
	Query    *Query
	Function bool
	Args     []Argument
	Alias    string
	Columns  []string
}

// Argument is an argument of a table function. Name is "" for a positional one.
type Argument struct {
	Name  string
	Value Expr
}

// Join joins two sources. Kind is INNER, LEFT, RIGHT, FULL or CROSS.
type Join struct {
	Kind        string
	Left, Right Source
	On          Expr
	Using       []string
}
