package ledger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/golang-migrate/migrate/v4/database"

	"histmig/internal/migration"
)

// Sender takes a migration's statements, to run them or to print them.
type Sender interface {
	// Start is called before each file.
	Start(migration.Step)
	// Send takes a statement of the file. Each but the first depends on the session of the one before.
	Send(ctx context.Context, statement string, first bool) error
	// Record takes a guarded write to the log.
	Record(ctx context.Context, statement string) error
	// Reset undoes what a file did to its session.
	Reset()
}

// driver is golang-migrate's view of one track. The interface has no context, so the driver carries one.
type driver struct {
	ctx        context.Context
	sender     Sender
	statements Statements
	log        *Log
	track      migration.Track
	steps      []migration.Step

	version int // 0 where golang-migrate says NilVersion
	dirty   bool
	locked  bool
	step    migration.Step // the one being run
	entry   *Entry         // its entry
	unsaved []Entry
	// atEnd holds back all entries but the first. A killed run then replays every file, which the binary's own allow.
	atEnd bool
}

var _ database.Driver = (*driver)(nil)

// Open is never called: the driver is handed to golang-migrate as an instance.
func (d *driver) Open(string) (database.Driver, error) { return nil, errors.ErrUnsupported }

// Drop is refused. golang-migrate means by it the dropping of every table in the schema.
func (d *driver) Drop() error { return errors.ErrUnsupported }

// Lock is a flag in this process. golang-migrate abandons a Lock after 15 s, so the lease is taken outside it.
func (d *driver) Lock() error {
	if d.locked {
		return database.ErrLocked
	}
	d.locked = true
	return nil
}

// Unlock clears the flag.
func (d *driver) Unlock() error {
	if !d.locked {
		return database.ErrNotLocked
	}
	d.locked = false
	return nil
}

// Version returns where the run stands. It starts clean on the near side of a dirty migration, which replays it.
func (d *driver) Version() (version int, dirty bool, err error) {
	if d.version == 0 {
		return database.NilVersion, d.dirty, nil
	}
	return d.version, d.dirty, nil
}

// SetVersion is called with dirty set before a file runs, and without it after. The end of one file is written with
// the start of the next, which halves the round trips; Close writes the last.
func (d *driver) SetVersion(version int, dirty bool) error {
	version = max(version, 0)
	if !d.dirty || version != d.version {
		d.step = migration.Step{Track: d.track, From: d.version, To: version}
		i := slices.IndexFunc(d.steps, func(s migration.Step) bool { return s.From == d.version && s.To == version })
		if i >= 0 {
			d.step = d.steps[i]
		}
		d.entry = d.log.Start(d.step)
	}
	d.version, d.dirty, d.entry.Finished = version, dirty, !dirty
	d.unsaved = slices.DeleteFunc(d.unsaved, func(e Entry) bool { return e.Sequence == d.entry.Sequence })
	d.unsaved = append(d.unsaved, *d.entry)
	if !dirty {
		if d.track != migration.Local {
			return nil
		}
		defer d.sender.Reset() // the next file starts afresh, whatever this one did to its session
		return d.Close()
	}
	if d.atEnd && d.step.From > 0 {
		return nil
	}
	err := d.save(d.ctx)
	if err != nil { // the file will not run, so Close must not call it started
		d.unsaved = d.unsaved[:len(d.unsaved)-1]
	}
	return err
}

func (d *driver) save(ctx context.Context) error {
	if len(d.unsaved) == 0 {
		return nil
	}
	if err := d.sender.Record(ctx, d.statements.WriteLog(d.unsaved...)); err != nil {
		return fmt.Errorf("cannot write to %s: %w", d.statements.Schema.Object(LogTable), err)
	}
	d.unsaved = nil
	return nil
}

// Run sends a file's statements one by one, since Snowflake takes one in a request.
func (d *driver) Run(file io.Reader) error {
	text, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	statements, err := migration.Split(string(text))
	if err != nil {
		return err
	}
	d.sender.Start(d.step)
	for i, statement := range statements {
		if err := d.sender.Send(d.ctx, statement.SQL, i == 0); err != nil {
			if i < len(d.step.Statements) {
				statement = d.step.Statements[i] // it knows its line in the file before rendering
			}
			return &StepError{Step: d.step, Line: statement.Line, Err: err}
		}
	}
	return nil
}

// Close records what is not recorded yet, even after an interrupt.
func (d *driver) Close() error {
	ctx, cancel := Cleanup(d.ctx)
	defer cancel()
	return d.save(ctx)
}

// StepError is a statement of a migration that failed. The statements before it have taken effect.
type StepError struct {
	Step migration.Step
	Line int
	Err  error
}

func (e *StepError) Error() string { return fmt.Sprintf("%s:%d: %v", e.Step.File.Name, e.Line, e.Err) }

func (e *StepError) Unwrap() error { return e.Err }
