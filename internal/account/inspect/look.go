package inspect

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// look holds what is read on the way to a State.
type look struct {
	*State
	tables    snowflake.Shapes
	histories task.Histories
}

// LookAgain is Look without the saying. It returns the identity also when it fails after signing in.
func (site Site) LookAgain(ctx context.Context) (*State, error) {
	l := &look{State: &State{Scope: site.Scope, Archives: map[sqltext.Ident]ArchiveState{}}}
	if err := site.Account.SignIn(ctx); err != nil {
		return l.State, err
	}
	err := site.Account.Together(ctx, l.listings()...)
	switch {
	case l.Account != "" && l.Warehouse == "":
		return l.State, AccessError{l.noWarehouse()}
	case snowflake.IsHidden(err):
		return l.State, AccessError{fmt.Errorf("schema %s does not exist, or role %s may not use it: %w\n"+
			"Check --database and --schema. An administrator creates and opens it with the script from: histmig grants",
			l.Schema, l.Role, err)}
	case err != nil:
		return l.State, err
	}
	if err := ledger.Check(l.Schema, l.Relations); err != nil {
		return l.State, err
	}
	if err := site.Account.Together(ctx, l.details()...); snowflake.IsHidden(err) {
		return l.State, fmt.Errorf("role %s cannot read all that histmig keeps in %s: %w\n"+
			"Use a role from: histmig grants", l.Role, l.Schema, err)
	} else if err != nil {
		return l.State, err
	}
	if err := l.checkEnvironment(); err != nil {
		return l.State, err
	}
	if err := l.UseTracks(); err != nil {
		return l.State, err
	}
	return l.State, l.archives(ctx, site)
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

// listings returns the reads that depend on nothing.
func (l *look) listings() []snowflake.Job {
	return []snowflake.Job{
		func(ctx context.Context, s *snowflake.Session) (err error) {
			l.Identity, err = s.Identity(ctx)
			return err
		},
		func(ctx context.Context, s *snowflake.Session) (err error) {
			l.Relations, err = s.Relations(ctx, l.Schema)
			return err
		},
		func(ctx context.Context, s *snowflake.Session) (err error) {
			l.Tasks, err = task.List(ctx, s, l.Schema)
			return err
		},
		func(ctx context.Context, s *snowflake.Session) (err error) {
			l.Alert, err = task.FindAlert(ctx, s, l.Schema)
			return err
		},
		func(ctx context.Context, s *snowflake.Session) (err error) {
			l.Views, err = s.ViewTexts(ctx, l.Schema)
			return err
		},
	}
}

// mostInOneList is how many tables and views have their columns listed at once: those of both tracks. A longer list
// would come in chunks, from a host that a firewall may block, so each archive is then asked for its own.
const mostInOneList = 25

// details returns the reads of what the listings found.
func (l *look) details() []snowflake.Job {
	var jobs []snowflake.Job
	add := func(needed bool, job snowflake.Job) {
		if needed {
			jobs = append(jobs, job)
		}
	}
	marked := maps.Clone(l.Tasks)
	maps.DeleteFunc(marked, func(_ sqltext.Ident, live *task.Task) bool { return !migration.IsMarked(live.Comment) })
	add(len(marked) > 0, func(ctx context.Context, s *snowflake.Session) (err error) {
		l.histories, err = marked.Histories(ctx, s)
		if err != nil {
			return err
		}
		return l.addOlderRuns(ctx, s)
	})
	fitsOneList := len(l.Relations) > 0 && len(l.Relations) <= mostInOneList
	add(fitsOneList, func(ctx context.Context, s *snowflake.Session) error {
		tables, err := s.SchemaColumns(ctx, l.Schema)
		l.tables = tables
		return err
	})
	add(l.Relations.Has(ledger.LogTable), func(ctx context.Context, s *snowflake.Session) (err error) {
		l.Log, err = ledger.ReadLog(ctx, s, l.Schema)
		return err
	})
	add(l.Relations.Has(ledger.SettingsTable), func(ctx context.Context, s *snowflake.Session) (err error) {
		l.Stored, err = ledger.ReadSettings(ctx, s, l.Schema)
		if err != nil {
			return err
		}
		return l.checkIntegration(ctx, s)
	})
	add(l.Alert.IsOwn(), func(ctx context.Context, s *snowflake.Session) (err error) {
		l.Alert.AlertRuns, err = task.ReadAlertRuns(ctx, s, l.Schema)
		return err
	})
	add(l.Relations.Has(ledger.FilesTable), func(ctx context.Context, s *snowflake.Session) (err error) {
		l.Files, err = ledger.ReadFiles(ctx, s, l.Schema)
		return err
	})
	add(l.Relations.Has(ledger.ChainTable), func(ctx context.Context, s *snowflake.Session) (err error) {
		l.mixedUntil, err = ledger.MixedUntil(ctx, s, l.Schema, l.Account)
		return err
	})
	for _, live := range marked {
		add(true, func(ctx context.Context, s *snowflake.Session) error {
			return unlessHidden(live.ReadParameters(ctx, s))
		})
	}
	return jobs
}

// addOlderRuns gives a role that cannot read Snowflake's view of the runs what the tasks have recorded of them.
func (l *look) addOlderRuns(ctx context.Context, s *snowflake.Session) error {
	isCutShort := func(h task.History) bool { return h.CutShort }
	if !slices.ContainsFunc(slices.Collect(maps.Values(l.histories)), isCutShort) {
		return nil
	}
	caughtUp, err := ledger.ReadCaughtUp(ctx, s, l.Schema, l.Relations)
	for archive, at := range caughtUp {
		name := migration.Archive{Name: archive}.Task()
		if l.histories[name].CutShort {
			l.histories[name] = l.histories[name].WithSuccessAt(at)
		}
	}
	return unlessHidden(err)
}

// checkIntegration finds an alert that could not send. Its runs show that only once it has something to say.
func (l *look) checkIntegration(ctx context.Context, s *snowflake.Session) error {
	chosen, _ := l.Settings() // whoever uses damaged settings names them
	if !l.Alert.IsOwn() || chosen.Notify == "" {
		return nil
	}
	err := task.CheckIntegration(ctx, s, chosen.Notify, l.Role)
	if errors.As(err, new(task.UnsendableError)) {
		l.Alert.Unsendable, err = err, nil
	}
	return err
}

// archives puts together what is known of each archive, and asks for what the listings left open.
func (l *look) archives(ctx context.Context, site Site) error {
	declared := l.Declared().Archives
	states := make([]ArchiveState, len(declared))
	var jobs []snowflake.Job
	var empty []migration.Archive
	for i, a := range declared {
		found := &states[i]
		hasTable := migration.IsMarked(l.Relations[a.Name].Comment)
		if live := l.Tasks[a.Task()]; live != nil && migration.IsMarked(live.Comment) {
			found.Task, found.History = live, l.histories[a.Task()]
		}
		found.ViewErr = l.OwnHistory()
		if hasTable {
			found.Table = l.tables[a.Name]
		}
		if hasTable && l.Relations[a.Name].Empty && found.History.LastSuccess != nil {
			empty = append(empty, a)
		}
		if hasTable && found.Table == nil {
			jobs = append(jobs, func(ctx context.Context, s *snowflake.Session) (err error) {
				found.Table, err = s.TableColumns(ctx, l.Schema.Object(a.Name))
				return unlessHidden(err)
			})
		}
	}
	err := site.Account.Together(ctx, jobs...)
	for i, a := range declared {
		l.Archives[a.Name] = states[i]
	}
	if err == nil && l.sources != nil {
		err = site.ReadSources(ctx, l.State)
	}
	if err != nil || len(empty) == 0 {
		return err
	}
	return l.noteEmptied(ctx, site.Account, empty)
}

// unlessHidden forgives an object that was listed a moment ago: a rollback may be at work during a look.
func unlessHidden(err error) error {
	if snowflake.IsHidden(err) {
		return nil
	}
	return err
}
