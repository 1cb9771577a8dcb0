package deploy

import (
	"slices"

	"histmig/internal/account/ledger"
	"histmig/internal/account/lost"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
)

// Result is what an up or a down did, or with DryRun would do.
type Result struct {
	From       migration.Versions `json:"from"`
	To         migration.Versions `json:"to"`
	Down       bool               `json:"-"`
	Changed    bool               `json:"changed"`
	DryRun     bool               `json:"dry_run"`
	Migrations []Applied          `json:"migrations"`
	Settings   []settings.Change  `json:"settings"`
	Archives   []Outcome          `json:"archives"`
	// Kept holds the statements that would drop what a rollback kept.
	Kept []string `json:"kept"`
	// Dropped holds the statements that removed what an earlier rollback, or a force, had left.
	Dropped []string `json:"dropped"`
	SQL     string   `json:"sql,omitempty"`
	// Closing holds the lines with which a run that succeeded ends.
	Closing []string `json:"-"`
}

// Applied is a file that ran to its end.
type Applied struct {
	Track migration.Track `json:"track"`
	From  int             `json:"from"`
	To    int             `json:"to"`
	File  string          `json:"file"`
}

// Outcome is how an archive came out of a deploy.
type Outcome struct {
	Name       sqltext.Ident     `json:"name"`
	Task       sqltext.Ident     `json:"task"`
	TaskState  string            `json:"task_state"`
	Changes    []settings.Change `json:"changes"`
	RowsLoaded int64             `json:"rows_loaded"`
	Executed   bool              `json:"executed"`
	LastRun    *task.Run         `json:"last_run"`
	Lost       lost.Times        `json:"lost,omitempty"`
	Error      string            `json:"error,omitempty"`
}

// result returns the plan as a result in which nothing has been done.
func (p *Plan) result(dryRun bool) *Result {
	result := &Result{
		From:       p.From,
		To:         p.To,
		Down:       p.request.Down,
		DryRun:     dryRun,
		Migrations: []Applied{},
		Settings:   []settings.Change{},
		Archives:   []Outcome{},
		Kept:       append([]string{}, p.kept...),
		Dropped:    []string{},
	}
	if len(p.steps) == 0 {
		for _, j := range p.jobs {
			result.Archives = append(result.Archives, j.outcome())
		}
	}
	return result
}

// record notes the steps that the log shows to have run to their end.
func (r *Result) record(steps []migration.Step, log ledger.Log) {
	r.To = log.Applied()
	if r.Down {
		r.To = log.Touched()
	}
	steps = slices.DeleteFunc(slices.Clone(steps), func(step migration.Step) bool {
		at := log.Position(step.Track)
		if step.To > step.From {
			return step.To > at.Low
		}
		return step.To < at.High
	})
	for _, step := range steps {
		applied := Applied{Track: step.Track, From: step.From, To: step.To, File: step.File.Name}
		r.Migrations = append(r.Migrations, applied)
	}
	r.Kept = append(migration.Withheld(steps), r.Kept...)
}

func (j *job) outcome() Outcome {
	return Outcome{
		Name:      j.copy.Name,
		Task:      j.name.Name,
		TaskState: j.Task.State(),
		Changes:   j.changes,
		LastRun:   j.History.Last,
	}
}

// setTaskState may be called for several archives side by side.
func (r *Result) setTaskState(archive sqltext.Ident, state string) {
	for i := range r.Archives {
		if r.Archives[i].Name == archive {
			r.Archives[i].TaskState = state
		}
	}
}
