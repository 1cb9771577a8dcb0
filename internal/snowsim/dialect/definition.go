package dialect

// Lifetime says how long an object, or its history, is kept.
type Lifetime string

// The lifetimes, as SHOW spells them.
const (
	Permanent Lifetime = ""
	Transient Lifetime = "TRANSIENT"
	Temporary Lifetime = "TEMPORARY"
)

// Creation is what every CREATE statement starts with.
type Creation struct {
	Object
	OrReplace, OrAlter, IfNotExists bool
	Lifetime                        Lifetime
}

// Create creates an object that is only a name and properties: a database, schema, warehouse, integration, role or
// user.
type Create struct {
	statement
	Creation
	Properties []Property
}

// ColumnDefinition declares a column. Its Type is zero where CREATE TABLE ... AS SELECT gives only a name.
type ColumnDefinition struct {
	Name                string
	Type                Type
	NotNull, PrimaryKey bool
	Comment             string
	Default             Expr
	DefaultText         string
	IfNotExists         bool
}

// CreateTable is CREATE TABLE with columns, a query, both, or LIKE. With Clone, Like names the table to CLONE.
type CreateTable struct {
	statement
	Creation
	Columns    []ColumnDefinition
	Query      *Query
	Like       Name
	Clone      bool
	Comment    string
	CopyGrants bool
}

// CreateView is CREATE VIEW. Text is the whole statement.
type CreateView struct {
	statement
	Creation
	Columns    []string
	Query      *Query
	Comment    string
	CopyGrants bool
	Text       string
}

// CreateTask is CREATE TASK. Body is the text after AS, whose syntax has been checked.
type CreateTask struct {
	statement
	Creation
	Properties []Property
	After      []Name
	Condition  string
	Body       string
}

// Target is the object that an ALTER or a DROP works on.
type Target struct {
	Object
	IfExists bool
}

// Drop is DROP.
type Drop struct {
	statement
	Target
}

// Undrop is UNDROP TABLE.
type Undrop struct {
	statement
	Table Name
}

// Alter sets or unsets properties. COMMENT ON is parsed into one.
type Alter struct {
	statement
	Target
	Set   []Property
	Unset []string
}

// AddColumns is ALTER TABLE ... ADD COLUMN.
type AddColumns struct {
	statement
	Target
	Columns []ColumnDefinition
}

// SetRowPolicy is ALTER TABLE ... ADD ROW ACCESS POLICY, or with no Policy ... DROP ALL ROW ACCESS POLICIES.
type SetRowPolicy struct {
	statement
	Target
	Policy Name
}

// DropColumns is ALTER TABLE ... DROP COLUMN. FirstIfExists covers the first column only, the strictest reading.
type DropColumns struct {
	statement
	Target
	Columns       []*ColumnRef
	FirstIfExists bool
}

// RenameColumn is ALTER TABLE ... RENAME COLUMN.
type RenameColumn struct {
	statement
	Target
	Column *ColumnRef
	To     string
}

// RetypeColumns is ALTER TABLE ... ALTER COLUMN ... SET DATA TYPE.
type RetypeColumns struct {
	statement
	Target
	Columns []Retype
}

// Retype is a column and its new type.
type Retype struct {
	Column *ColumnRef
	Type   Type
}

// CommentOnColumn is COMMENT ON COLUMN.
type CommentOnColumn struct {
	statement
	Target
	Column  *ColumnRef
	Comment string
}

// Rename is ALTER TABLE or VIEW ... RENAME TO.
type Rename struct {
	statement
	Target
	To Name
}

// AlterTask is ALTER TASK with the Action RESUME, SUSPEND, AS or WHEN. The last two set the body or the condition to
// Text.
type AlterTask struct {
	statement
	Target
	Action string
	Text   string
}

// ExecuteTask is EXECUTE TASK.
type ExecuteTask struct {
	statement
	Task             Name
	Config           string
	Await, RetryLast bool
}

// AddToken is ALTER USER ... ADD PROGRAMMATIC ACCESS TOKEN.
type AddToken struct {
	statement
	Target
	Token      string
	Properties []Property
}
