// Package status says how the archives stand, and whether they are healthy.
package status

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/lost"
	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// logEnd is how many of the log's entries are shown.
const logEnd = 5

// Status is a schema at one moment.
type Status struct {
	Schema string `json:"schema"`
	// RestoredFrom is the other account whose history the schema holds. It then has no task to check.
	RestoredFrom string             `json:"restored_from,omitempty"`
	Now          time.Time          `json:"now"`
	Version      migration.Versions `json:"version"`
	Latest       migration.Versions `json:"latest"`
	Dirty        bool               `json:"dirty"`
	Pending      []Pending          `json:"pending"`
	Settings     []settings.Setting `json:"settings"`
	Lock         *ledger.Holder     `json:"lock"`
	Archives     []ArchiveStatus    `json:"archives"`
	Alert        *Alert             `json:"alert,omitempty"` // nil without --notify
	Log          ledger.Log         `json:"log"`
	// Checked says whether Findings covers the tasks and the views too, or the migrations alone.
	Checked  bool      `json:"checked"`
	Findings []Finding `json:"findings"`
}

// Pending is a migration that is not applied.
type Pending struct {
	Track   migration.Track `json:"track"`
	Version int             `json:"version"`
	Name    string          `json:"name"`
}

// ArchiveStatus is one archive and its task. One that was rolled back is listed while its table is there.
type ArchiveStatus struct {
	Name      sqltext.Ident `json:"name"`
	Installed bool          `json:"installed"`
	archive.Extent
	Task        sqltext.Ident   `json:"task"`
	TaskState   string          `json:"task_state"`
	Running     bool            `json:"running"`
	LastRun     *task.Run       `json:"last_run"`
	LastSuccess time.Time       `json:"last_success,omitzero"`
	NextRun     time.Time       `json:"next_run,omitzero"`
	Stopped     bool            `json:"stopped"` // by --without
	Pause       *settings.Pause `json:"pause,omitempty"`
	// CheckedBy says what a check went by: ByView or ByRuns. It is empty where there was none.
	CheckedBy Evidence `json:"checked_by,omitempty"`
	// DaysLeft is set by a check of a stalled archive: the days until Snowflake forgets a row that it lacks.
	DaysLeft *int `json:"days_left,omitempty"`
	// Lost is set by a check.
	Lost lost.Times `json:"lost,omitempty"`
}

// Read looks at the schema. With check, it also compares each archive with its view. It writes nothing.
// file is what the settings file asks for, if there is one.
func Read(ctx context.Context, r *run.Runner, file settings.Overrides, check bool) (*Status, error) {
	if check {
		r.WantSources()
	}
	state, err := r.Look(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := state.Settings()
	if err != nil {
		return nil, err
	}
	wanted, err := file.Resolve(state.StoredWithZone(), chosen.TaskWarehouse)
	if err != nil {
		return nil, err
	}
	status := summarize(state, chosen, wanted)
	status.Checked = check
	checkers := newCheckers(state, chosen)
	if err := goByRuns(ctx, r, state, checkers); err != nil {
		return nil, err
	}
	reads := []run.Step{func(ctx context.Context, r *run.Runner) error { return status.readLock(ctx, r, state) }}
	for _, c := range checkers {
		reads = append(reads, func(ctx context.Context, r *run.Runner) error {
			return r.Read(ctx, func(s snowflake.Reader) error { return c.measure(ctx, s, check) })
		})
	}
	var gone map[sqltext.Ident]lost.Times
	if check {
		reads = append(reads, func(ctx context.Context, r *run.Runner) (err error) {
			gone, err = lost.Read(ctx, r, state)
			return err
		})
	}
	if err := cmp.Or(r.Together(ctx, reads...)...); err != nil {
		return nil, err
	}
	for _, c := range checkers {
		c.archive.Lost = gone[c.archive.Name]
		if check && c.archive.Installed {
			c.judge()
		}
		status.Archives = append(status.Archives, c.archive)
		status.Findings = append(status.Findings, c.findings...)
	}
	if !check {
		return status, nil
	}
	unerased, err := erasureFindings(ctx, r, state, chosen)
	if err != nil {
		return nil, err
	}
	status.Findings = append(status.Findings, unerased...)
	status.Findings = append(status.Findings, schemaFindings(state, wanted)...)
	if status.RestoredFrom == "" {
		status.Findings = append(status.Findings, alertFindings(state, chosen)...)
	}
	return status, nil
}

func (s *Status) readLock(ctx context.Context, r *run.Runner, state *inspect.State) error {
	holder, err := r.LockHolder(ctx, state)
	if holder != nil && holder.Expires.After(state.Now) {
		s.Lock = holder
	}
	return err
}

func summarize(state *inspect.State, chosen, wanted settings.Settings) *Status {
	status := &Status{
		Schema:       state.Schema.String(),
		RestoredFrom: state.RestoredFrom(),
		Now:          state.Now,
		Version:      state.Log.Applied(),
		Latest:       state.Migrations.Latest(),
		Dirty:        !state.Log.Applied().Equal(state.Log.Touched()),
		Pending:      []Pending{},
		Settings:     []settings.Setting{},
		Archives:     []ArchiveStatus{},
		Alert:        alertIn(state, chosen),
		Log:          append(ledger.Log{}, state.Log[max(len(state.Log)-logEnd, 0):]...),
	}
	if state.Deployed() {
		status.Settings = chosen.List()
	}
	for _, m := range state.Migrations.Between(status.Version, state.Goal(wanted)) {
		status.Pending = append(status.Pending, Pending{Track: m.Track, Version: m.Version, Name: m.Name})
	}
	status.Findings = migrationFindings(state, wanted, len(status.Pending))
	return status
}

// Verdict fails if a check was asked for, and found a problem.
func (s *Status) Verdict() error {
	if !s.Checked || s.problems() == 0 {
		return nil
	}
	return fmt.Errorf("found %s in %s", terminal.Plural(s.problems(), "problem"), s.Schema)
}

// problems counts the findings that are more than warnings.
func (s *Status) problems() int {
	n := 0
	for _, f := range s.Findings {
		if f.Severity == Problem {
			n++
		}
	}
	return n
}
