// Package status says how the archives stand, and whether they are healthy.
package status

import (
	"context"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// logEnd is how many of the log's entries are shown.
const logEnd = 5

// Status is a schema at one moment.
type Status struct {
	Schema   string             `json:"schema"`
	Now      time.Time          `json:"now"`
	Version  migration.Versions `json:"version"`
	Latest   migration.Versions `json:"latest"`
	Dirty    bool               `json:"dirty"`
	Pending  []Pending          `json:"pending"`
	Settings []settings.Setting `json:"settings"`
	Lock     *ledger.Holder     `json:"lock"`
	Archives []Archive          `json:"archives"`
	Alert    *Alert             `json:"alert,omitempty"` // nil without --notify
	Log      ledger.Log         `json:"log"`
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

// Archive is one archive and its task. One that was rolled back is listed while its table is there.
type Archive struct {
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
	// DaysLeft is set by a check of a stalled archive: the days until Snowflake forgets a row that it lacks.
	DaysLeft *int `json:"days_left,omitempty"`
}

// Read looks at the target. With check, it also compares each archive with its view. It writes nothing.
// file is what the settings file asks for, if there is one.
func Read(ctx context.Context, site inspect.Site, file settings.Overrides, check bool) (*Status, error) {
	state, err := site.Look(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := state.Settings()
	if err != nil {
		return nil, err
	}
	wanted, err := file.Resolve(state.Stored, chosen.TaskWarehouse)
	if err != nil {
		return nil, err
	}
	status := summarize(state, chosen, wanted)
	status.Checked = check
	installed := state.Migrations.Catalog(status.Version)
	var checks []*checker
	var jobs []snowflake.Job
	if state.Relations.Has(ledger.LockTable) {
		jobs = append(jobs, func(ctx context.Context, s *snowflake.Session) error {
			holder, err := ledger.ReadHolder(ctx, s, state.Schema)
			if holder != nil && holder.Expires.After(state.Now) {
				status.Lock = holder
			}
			return err
		})
	}
	for _, latest := range state.Migrations.Catalog(status.Latest).Archives {
		a, ok := installed.Archive(latest.Name)
		if !ok {
			a = latest
		}
		c := newChecker(state, a, chosen, ok)
		if ok || c.Table != nil {
			checks = append(checks, c)
			jobs = append(jobs, func(ctx context.Context, s *snowflake.Session) error { return c.measure(ctx, s, check) })
		}
	}
	if err := site.Account.Together(ctx, jobs...); err != nil {
		return nil, err
	}
	for _, c := range checks {
		if check && c.archive.Installed {
			c.judge()
		}
		status.Archives = append(status.Archives, c.archive)
		status.Findings = append(status.Findings, c.findings...)
	}
	if check {
		status.Findings = append(status.Findings, schemaFindings(state, wanted)...)
		status.Findings = append(status.Findings, alertFindings(state, chosen)...)
	}
	return status, nil
}

func summarize(state *inspect.State, chosen, wanted settings.Settings) *Status {
	status := &Status{
		Schema:   state.Schema.String(),
		Now:      state.Now,
		Version:  state.Log.Applied(),
		Latest:   state.Migrations.Latest(),
		Dirty:    !state.Log.Applied().Equal(state.Log.Touched()),
		Pending:  []Pending{},
		Settings: []settings.Setting{},
		Archives: []Archive{},
		Alert:    alertIn(state, chosen),
		Log:      append(ledger.Log{}, state.Log[max(len(state.Log)-logEnd, 0):]...),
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

// Problems counts the findings that are more than warnings.
func (s *Status) Problems() int {
	n := 0
	for _, f := range s.Findings {
		if f.Severity == Problem {
			n++
		}
	}
	return n
}
