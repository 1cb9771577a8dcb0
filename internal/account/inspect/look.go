package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/account/grant"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Site is a schema, and the means to look at it.
type Site struct {
	Scope
	Account  *snowflake.Account
	Progress *terminal.Progress
}

// AccessError is a look that failed for want of a privilege, or of the thing itself.
type AccessError struct{ error }

func (e AccessError) Unwrap() error { return e.error }

// Look signs in, says where, and reads the account. It writes nothing.
func (site Site) Look(ctx context.Context) (*State, error) {
	s, err := site.LookAgain(ctx)
	if s.Warehouse != "" {
		site.Progress.Printf("Account %s, role %s, warehouse %s, schema %s", s.Account, s.Role, s.Warehouse, s.Schema)
	}
	return s, err
}

// LookAgain is Look without the saying. It returns the identity also when it fails after signing in.
func (site Site) LookAgain(ctx context.Context) (*State, error) {
	l := &look{State: &State{Scope: site.Scope, Archives: map[sqltext.Ident]ArchiveState{}}, account: site.Account}
	if err := site.Account.SignIn(ctx); err != nil {
		return l.State, err
	}
	if err := l.read(ctx); err != nil {
		return l.State, err
	}
	if err := cmp.Or(l.checkEnvironment(), l.UseTracks()); err != nil {
		return l.State, err
	}
	empty := l.noteArchives()
	if l.sources != nil {
		if err := site.ReadSources(ctx, l.State); err != nil {
			return l.State, err
		}
	}
	return l.State, l.noteEmptied(ctx, empty)
}

// look holds what is read on the way to a State.
type look struct {
	*State
	account   *snowflake.Account
	tables    snowflake.Shapes
	unordered bool // whether the columns of tables are in no order
	histories task.Histories
}

// read starts with the tables and views, which say what else there is to read.
func (l *look) read(ctx context.Context) error {
	err := l.account.WhileSigningIn(ctx, lookSessions, func(ctx context.Context, s *snowflake.Session) (err error) {
		l.Relations, err = s.Relations(ctx, l.Schema)
		return err
	})
	schemaIsHidden := snowflake.IsHidden(err)
	if err != nil && !schemaIsHidden {
		return err
	}
	err = cmp.Or(err, ledger.Check(l.Schema, l.Relations))
	if err == nil {
		err = l.readInRounds(ctx)
	} else if err := l.account.Together(ctx, l.readIdentity); err != nil {
		return err
	}
	switch {
	case l.Account != "" && l.Warehouse == "":
		return AccessError{l.noWarehouse()}
	case schemaIsHidden:
		return AccessError{fmt.Errorf("schema %s does not exist, or role %s may not use it: %w\n"+
			"Check --database and --schema. An administrator creates and opens it with the script from: histmig grants",
			l.Schema, l.Role, err)}
	case snowflake.IsHidden(err):
		return fmt.Errorf("role %s cannot read all that histmig keeps in %s: %w\n"+
			"Use a role from: histmig grants", l.Role, l.Schema, err)
	}
	return err
}

func (l *look) noWarehouse() error {
	if name := l.AskedWarehouse; name != "" {
		return fmt.Errorf("the session has no warehouse: %s does not exist, or role %s may not use it\n"+
			"Check --warehouse, or ask an administrator to run: %s",
			name, l.Role, grant.Warehouse(name).To(l.Role))
	}
	return errors.New("the session has no warehouse\n" +
		"Name one with --warehouse or SNOWFLAKE_WAREHOUSE. The role needs: " +
		grant.Warehouse("WAREHOUSE_NAME").To(l.Role))
}

// noteArchives puts together what is known of each archive. It returns those that have run, and have no row.
func (l *look) noteArchives() (empty []migration.Archive) {
	for _, a := range l.Declared().Archives {
		found := ArchiveState{ViewErr: l.OwnHistory()}
		if live := l.Tasks[a.Task()]; live != nil && migration.IsMarked(live.Comment) {
			found.Task, found.History = live, l.histories[a.Task()]
		}
		if table := l.Relations[a.Name]; migration.IsMarked(table.Comment) {
			found.Table = l.tables[a.Name]
			if table.Empty && found.History.LastSuccess != nil {
				empty = append(empty, a)
			}
		}
		if l.unordered {
			sortAsDeclared(found.Table, a)
		}
		l.Archives[a.Name] = found
	}
	return empty
}

// sortAsDeclared puts the columns that the archive does not declare last, by name.
func sortAsDeclared(columns sqltext.Columns, a migration.Archive) {
	place := map[sqltext.Ident]int{}
	for i, declared := range a.Columns {
		place[declared.Name] = i - len(a.Columns)
	}
	slices.SortFunc(columns, func(a, b sqltext.Column) int {
		return cmp.Or(cmp.Compare(place[a.Name], place[b.Name]), cmp.Compare(a.Name, b.Name))
	})
}

// unlessHidden forgives an object that was listed a moment ago: a rollback may be at work during a look.
func unlessHidden(err error) error {
	if snowflake.IsHidden(err) {
		return nil
	}
	return err
}
