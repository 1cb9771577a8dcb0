//go:build cgo

// Package engine is a simulated Snowflake account: its catalog, sessions and statements, with the rows in DuckDB.
//
// Names, types, constraints and privileges are all kept here. DuckDB sees only tables t1, t2... without constraints, so
// renaming, dropping and undropping never touch it.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/clock"
	"histmig/internal/snowsim/engine/store"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/sample"
	"histmig/internal/snowsim/tasks"
)

// Options says what account to make.
type Options struct {
	Clock  *clock.Clock
	Access *access.Directory
	// Dir is where DuckDB keeps its files while the account is open; "" keeps the rows in memory.
	Dir string
	// Stages is the folder for the files of stages; "" takes one that lasts as long as the account.
	Stages string
	// Days is the span of sample history, ending now; 0 leaves the views empty.
	Days int
	// QueriesPerDay is the sample's pace; 0 for its default.
	QueriesPerDay int
	// Standard makes it a Standard Edition account, where a view that needs Enterprise Edition is empty.
	Standard bool
	// Light suits an account with few rows, where planning a statement costs more than running it. Such an account
	// also lets its runs end before it answers the TASK_HISTORY function, which spares a client most of its polls.
	Light bool
	// OneThread makes a statement's CPU time a measure of its work. DuckDB's threads spin while they wait for each
	// other.
	OneThread bool
}

// Account is safe for concurrent use.
type Account struct {
	light      bool
	clock      *clock.Clock
	access     *access.Directory
	store      *store.Store
	stages     string
	scheduler  *tasks.Scheduler
	catalog    catalog
	parameters atomic.Pointer[params.Layer]
	ids        atomic.Int64
	pace       atomic.Int64 // see PaceTasks
	arrivals   arrivals
	// advanced is when Advance last ended, and so when the sources last lost their old rows. It is nil before that.
	advanced atomic.Pointer[time.Time]

	// defining makes each change of the catalog and its grants one step. Nothing slow happens under it.
	defining sync.Mutex
	dropped  []droppedTable

	// open ends at Close, which then waits for the statements that hold running.
	open    context.Context
	stop    context.CancelFunc
	running sync.RWMutex
}

// Open returns an account with SNOWFLAKE.ACCOUNT_USAGE and its sources, and a running task scheduler.
func Open(options Options) (*Account, error) {
	rows, err := store.Open(options.Dir, options.Light, options.OneThread)
	if err != nil {
		return nil, err
	}
	a := newAccount(options, rows)
	history := sample.History{End: a.clock.Now().Truncate(time.Second), Days: options.Days,
		QueriesPerDay: options.QueriesPerDay}
	if err := a.createSources(history, options.Standard); err != nil {
		return nil, errors.Join(fmt.Errorf("create the history views: %w", err), a.Close())
	}
	system := a.housekeeping(a.open).session
	_, err = system.run(a.open, "", createOutbox)
	system.Close()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create the outbox: %w", err), a.Close())
	}
	return a, nil
}

func newAccount(options Options, rows *store.Store) *Account {
	a := &Account{light: options.Light, clock: options.Clock, access: options.Access, store: rows}
	a.stages = cmp.Or(options.Stages, rows.Scratch())
	a.open, a.stop = context.WithCancel(context.Background())
	a.parameters.Store(new(params.NewLayer(params.Account)))
	a.scheduler = tasks.New(tasks.Options{Clock: a.clock, Run: a.runTask, Finished: a.arrivals.add})
	return a
}

// Close cancels whatever is running and discards the account.
func (a *Account) Close() error {
	a.scheduler.Close()
	a.stop()
	a.running.Lock()
	defer a.running.Unlock()
	return a.store.Close()
}

// Advance moves the clock on, running every task tick on the way to its end. Then the sources lose the rows that they
// no longer keep, and tables dropped over a day ago are gone for good.
func (a *Account) Advance(ctx context.Context, d time.Duration) error {
	if err := a.scheduler.Advance(ctx, d); err != nil {
		return err
	}
	a.advanced.Store(new(a.clock.Now()))
	for _, view := range sample.Views() {
		if err := a.expire(ctx, view); err != nil {
			return fmt.Errorf("expire old rows of %s: %w", view, err)
		}
	}
	return a.purgeDropped(ctx)
}

// HoldRuns keeps the runs of tasks of that name EXECUTING, their body not yet run, until they are released, cancelled
// or timed out.
func (a *Account) HoldRuns(taskName string) (release func()) { return a.scheduler.HoldRuns(taskName) }

// holds reports whether a role has a privilege on an object. ACCOUNTADMIN has them all.
func (a *Account) holds(role string, p access.Privilege, on access.Object) bool {
	return a.isAdmin(role) || a.access.Holds(role, p, on)
}

// sees reports whether a role has any privilege on an object.
func (a *Account) sees(role string, o access.Object) bool {
	isPublic := o.Kind == access.KindSchema && o.Name == informationSchema
	return isPublic || a.isAdmin(role) || a.access.HoldsAny(role, o)
}

func (a *Account) isAdmin(role string) bool {
	return role == access.AccountAdmin || a.access.Inherits(role, access.Role(access.AccountAdmin))
}

// mayUse reports whether an object exists and a role has USAGE on it.
func (a *Account) mayUse(role string, o access.Object) bool {
	isPublic := o.Kind == access.KindSchema && o.Name == informationSchema
	return a.catalog.get(o) != nil && (isPublic || a.holds(role, access.Usage, o))
}

// mayEnter reports whether a role has USAGE on the database and the schema that hold an object.
func (a *Account) mayEnter(role string, o access.Object) bool {
	return (o.Database == "" || a.mayUse(role, access.Database(o.Database))) &&
		(o.Schema == "" || a.mayUse(role, access.Schema(o.Database, o.Schema)))
}
