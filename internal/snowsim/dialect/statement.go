package dialect

// Statement is a parsed statement.
type Statement interface{ isStatement() }

type statement struct{}

func (statement) isStatement() {}

// ObjectKind is a kind of object, as statements spell it.
type ObjectKind string

// The kinds of object that statements name.
const (
	AccountKind     ObjectKind = "ACCOUNT"
	SessionKind     ObjectKind = "SESSION"
	DatabaseKind    ObjectKind = "DATABASE"
	SchemaKind      ObjectKind = "SCHEMA"
	TableKind       ObjectKind = "TABLE"
	ViewKind        ObjectKind = "VIEW"
	AlertKind       ObjectKind = "ALERT"
	TaskKind        ObjectKind = "TASK"
	WarehouseKind   ObjectKind = "WAREHOUSE"
	IntegrationKind ObjectKind = "INTEGRATION"
	RoleKind        ObjectKind = "ROLE"
	UserKind        ObjectKind = "USER"
)

// Object names one object. The account and the session have no Name.
type Object struct {
	Kind ObjectKind
	Name Name
}

// PropertyKind says how a property's value was written.
type PropertyKind int

// The ways to write a property's value.
const (
	NameProperty PropertyKind = iota // a name or a keyword, such as TRUE
	StringProperty
	NumberProperty
	ListProperty // more properties, in parentheses
)

// Property is "Name = Value".
type Property struct {
	Name  string
	Kind  PropertyKind
	Value string
	List  []Property

	afterComma bool
}

// Insert is INSERT INTO. For a VALUES list, the body of Query is *Values.
type Insert struct {
	statement
	Table     Name
	Columns   []*ColumnRef
	Query     *Query
	Overwrite bool
}

// Assignment is "Column = Value" in a SET clause.
type Assignment struct {
	Column *ColumnRef
	Value  Expr
}

// Update is UPDATE.
type Update struct {
	statement
	Table *Table
	Set   []Assignment
	From  Source
	Where Expr
}

// Delete is DELETE.
type Delete struct {
	statement
	Table *Table
	Using Source
	Where Expr
}

// Truncate is TRUNCATE TABLE.
type Truncate struct {
	statement
	Table    Name
	IfExists bool
}

// Merge is MERGE INTO.
type Merge struct {
	statement
	Table, Using *Table
	On           Expr
	Clauses      []MergeClause
}

// MergeClause is one WHEN clause. Action is UPDATE or DELETE for a matched row, and INSERT for another.
type MergeClause struct {
	Action    string
	Condition Expr
	Set       []Assignment
	Columns   []*ColumnRef
	Values    []Expr
}

// Transaction is BEGIN, COMMIT or ROLLBACK.
type Transaction struct {
	statement
	Action string
}

// Use is USE ROLE, WAREHOUSE, DATABASE or SCHEMA.
type Use struct {
	statement
	Object
}

// UseNoSecondaryRoles is USE SECONDARY ROLES NONE.
type UseNoSecondaryRoles struct{ statement }

// Show is SHOW. What is the plural, such as TABLES; In is zero without an IN clause.
type Show struct {
	statement
	What       string
	Terse      bool
	Like       *string
	In         Object
	StartsWith string
	// Limit is negative when there is none. From is the name after which the rows start.
	Limit int
	From  string
}

// ShowGrants is SHOW GRANTS ON an object, or TO a role or a user.
type ShowGrants struct {
	statement
	Object
	To bool
}

// Describe is DESCRIBE TABLE, VIEW or TASK.
type Describe struct {
	statement
	Object
}

// Grant is GRANT or REVOKE of privileges. With All or Future set to a kind, On is the schema that holds such objects.
type Grant struct {
	statement
	Revoke      bool
	Privileges  []string
	On          Object
	All, Future ObjectKind
	Inherited   bool // goes with All
	Role        string
	// CurrentGrants is COPY or REVOKE, as GRANT OWNERSHIP may say.
	CurrentGrants string
	GrantOption   bool
}

// GrantRole is GRANT or REVOKE of a role, or of a database role, to a role or a user.
type GrantRole struct {
	statement
	Revoke       bool
	Role         Name
	DatabaseRole bool
	To           Object
}

// ExecuteImmediate runs the SQL in a string.
type ExecuteImmediate struct {
	statement
	SQL Expr
}

// Pipe is statements joined by ->>. In a FROM clause, $n is a table function that gives the nth result back.
type Pipe struct {
	statement
	Steps []Step
}

// Block is a Snowflake Scripting block. Its DECLARE section is parsed into leading *Let steps.
type Block struct {
	statement
	Steps []Step
}

// Guard is the statements of a block that has EXCEPTION WHEN OTHER, which does not cover its DECLARE section.
type Guard struct {
	statement
	Body, Handler *Block
}

// Step is a statement of a block, and where it starts.
type Step struct {
	Statement Statement
	Pos       Pos
}

// Let declares a variable. Type is zero when it comes from the value, and Value is nil when there is none.
type Let struct {
	statement
	Name  string
	Type  Type
	Value Expr
}

// Assign is "Name := Value".
type Assign struct {
	statement
	Name  string
	Value Expr
}

// While is a WHILE loop.
type While struct {
	statement
	Condition Expr
	Body      *Block
}

// If is IF ... THEN ... END IF.
type If struct {
	statement
	Condition Expr
	Body      *Block
}

// Exception declares an exception of the block's own.
type Exception struct {
	statement
	Name    string
	Code    int
	Message string
}

// Raise is RAISE of a declared exception.
type Raise struct {
	statement
	Name string
}

// Return is RETURN.
type Return struct {
	statement
	Value Expr
}
