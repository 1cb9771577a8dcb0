// Package ledger keeps histmig's own records in the account: the log of migrations, from which the version follows,
// the stored settings, the seals and the lock. It is golang-migrate's database driver.
package ledger

import (
	"context"
	"fmt"
	"strings"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// The ledger's tables.
const (
	LockTable     sqltext.Ident = "HISTMIG_LOCK"
	LogTable      sqltext.Ident = "HISTMIG_LOG"
	SettingsTable sqltext.Ident = "HISTMIG_SETTINGS"
	SealsTable    sqltext.Ident = "HISTMIG_SEALS"
)

// Each table's comment is the mark, then the format of its columns.
const (
	mark   = "histmig ledger, format "
	format = "1"
	// The format of HISTMIG_SETTINGS stands for the whole schema. Each has the same columns, and things that the
	// release before it would undo.
	secondFormat  = "2"
	currentFormat = "3"
)

// Actor is who runs histmig.
type Actor struct {
	Holder string // the machine and process, or the CI job
	Binary string // histmig's version
}

// Check refuses a table that has a ledger table's name and is not one that this binary can read.
func Check(schema sqltext.Schema, relations snowflake.Relations) error {
	names := []sqltext.Ident{LockTable, LogTable, SettingsTable, SealsTable, FilesTable, ChainTable, SpansTable}
	for _, name := range names {
		table, exists := relations[name]
		found, marked := strings.CutPrefix(table.Comment, mark)
		raised := name == SettingsTable && (found == secondFormat || found == currentFormat)
		switch {
		case exists && !marked:
			return fmt.Errorf("%s %s was not created by histmig, which needs the name\n"+
				"Rename it, or choose another --schema", table.Kind, schema.Object(name))
		case name == LogTable && RestoredFrom(relations) != "":
		case exists && found != format && !raised:
			return fmt.Errorf("%s is in format %s, which this histmig does not read\nUpgrade histmig",
				schema.Object(name), found)
		}
	}
	return nil
}

// Statements writes the ledger's SQL. With a token, each write takes effect only while that token holds the lock;
// without one, it is for a script that a person runs.
type Statements struct {
	Schema sqltext.Schema
	Actor  Actor
	token  string
}

// WhileLocked returns the WHERE clause that guards a write, with its leading line break.
func (st Statements) WhileLocked() string {
	if st.token == "" {
		return ""
	}
	return fmt.Sprintf("\n  WHERE EXISTS (SELECT 1 FROM %s WHERE TOKEN = %s)",
		st.Schema.Object(LockTable), sqltext.Literal(st.token))
}

// CreateTable returns the statement that makes a table of the ledger.
func (st Statements) CreateTable(name sqltext.Ident, columns string) string {
	comment := mark + format
	if name == SettingsTable {
		comment = mark + currentFormat
	}
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s\n) COMMENT = '%s'", st.Schema.Object(name), columns, comment)
}

// Create returns the statements that make the tables which a deploy needs and the schema lacks.
func (st Statements) Create(relations snowflake.Relations) []string {
	var statements []string
	if !relations.Has(LockTable) {
		statements = append(statements, st.createLock())
	}
	if !relations.Has(LogTable) {
		statements = append(statements, st.CreateTable(LogTable, logColumns))
	}
	if !relations.Has(SettingsTable) {
		statements = append(statements, st.CreateTable(SettingsTable, settingsColumns))
	}
	return statements
}

// Write runs a guarded statement. Each changes a row whenever the lock is held, also when it is sent twice.
func Write(ctx context.Context, s *snowflake.Session, statement string) error {
	changed, err := s.Exec(ctx, statement)
	if err == nil && changed == 0 {
		return ErrLockLost
	}
	return err
}
