package deploy

import (
	"cmp"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/inspect/inspecttest"
	"histmig/internal/account/run"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

const logins = "LOGIN_HISTORY"

func asks(layer settings.Layer) settings.Overrides {
	return settings.Overrides{Layers: []settings.Layer{layer}}
}

func sets(name, value string) settings.Overrides {
	return asks(settings.Layer{Set: []settings.Setting{{Name: name, Value: value}}})
}

func withLogins(edit func(*inspect.ArchiveState)) *inspect.State {
	return inspecttest.Change(inspecttest.Deployed(), logins, edit)
}

func pausedUntil(until string) settings.Setting {
	return settings.Setting{Name: settings.Own(logins, settings.PausedUntil), Value: until}
}

// What a statement does, and to what: enough to tell the actions of a plan apart.
var gist = regexp.MustCompile(`(?m)^(?:ALTER TASK.* \S+\.BACKUP_(\w+) (SUSPEND|RESUME)|(CREATE OR ALTER|EXECUTE|DROP) TASK.* \S+\.BACKUP_(\w+)|` +
	`MERGE INTO \S+HISTMIG_(SETTINGS)|CREATE OR REPLACE (VIEW))`)

func gistOf(t *testing.T, state *inspect.State, r Request) (string, error) {
	t.Helper()
	progress := terminal.NewProgress(io.Discard, false, func(text string) string { return text })
	result, err := runFrom(t.Context(), run.New(state.Scope, run.Options{DryRun: true}, nil, progress), state, r)
	if result == nil {
		return "", err
	}
	var done []string
	for _, match := range gist.FindAllStringSubmatch(result.SQL, -1) {
		done = append(done, strings.Join(strings.Fields(match[2]+" "+match[1]+" "+strings.Join(match[3:], " ")), " "))
	}
	return strings.ReplaceAll(strings.Join(done, ", "), "_HISTORY", ""), err
}

func TestAPlanDoesJustWhatTheAccountNeeds(t *testing.T) {
	const restart = "EXECUTE LOGIN, RESUME LOGIN"
	const redefine = "SUSPEND LOGIN, CREATE OR ALTER LOGIN, " + restart
	expired := inspecttest.Deployed(pausedUntil("2026-03-05T00:00:00Z"))
	expired.Now = expired.Now.Add(13 * time.Hour)
	viewless := inspecttest.Deployed()
	delete(viewless.Relations, "COPY_ERRORS_MONTHLY")
	for name, c := range map[string]struct {
		state   *inspect.State
		request Request
		want    string
	}{
		"a healthy account": {inspecttest.Deployed(), Request{}, ""},
		"a suspended task": {withLogins(func(s *inspect.ArchiveState) { s.Task.Started = false }), Request{},
			restart},
		"a failed run":       {withLogins(func(s *inspect.ArchiveState) { s.History.Last = &task.Run{State: "FAILED"} }), Request{}, restart},
		"an emptied archive": {withLogins(func(s *inspect.ArchiveState) { s.Emptied = true }), Request{}, restart},
		"a run in flight": {withLogins(func(s *inspect.ArchiveState) { s.History.InFlight = &task.Run{} }),
			Request{}, "RESUME LOGIN"},
		"a dropped task": {withLogins(func(s *inspect.ArchiveState) { s.Task = nil }), Request{},
			"CREATE OR ALTER LOGIN, " + restart},
		"an edited task": {withLogins(func(s *inspect.ArchiveState) { s.Task.Definition.Body = "SELECT 1" }),
			Request{}, redefine},
		"a dropped view": {viewless, Request{}, "VIEW"},
		"--no-start": {withLogins(func(s *inspect.ArchiveState) { s.Task.Definition.Body = "SELECT 1" }),
			Request{NoStart: true},
			"SUSPEND LOGIN, CREATE OR ALTER LOGIN"},
		"one archive's setting is stored after its run": {inspecttest.Deployed(),
			Request{Overrides: sets(settings.Own(logins, "overlap"), "5d")},
			redefine + ", SETTINGS"},
		"an exclusion is stored first": {inspecttest.Deployed(),
			Request{Overrides: asks(settings.Layer{Exclude: []settings.ColumnName{{Archive: logins,
				Column: "CLIENT_IP"}}})}, "SETTINGS, " + redefine},
		"a hold changes no task": {inspecttest.Deployed(), Request{Overrides: sets(settings.Hold, "a case")},
			"SETTINGS"},
		"--without": {inspecttest.Deployed(),
			Request{Overrides: asks(settings.Layer{Without: []settings.Choice{{Archives: []sqltext.Ident{logins}}}})},
			"SETTINGS, SUSPEND LOGIN"},
		"a pause holds":       {inspecttest.Deployed(pausedUntil("2026-03-05T00:00:00Z")), Request{}, ""},
		"a pause has run out": {expired, Request{}, "SETTINGS, " + restart},
		"a pin holds": {inspecttest.Deployed(settings.Setting{Name: settings.Version, Value: "3"}), Request{},
			""},
		"a rollback of a task": {inspecttest.Deployed(settings.Setting{Name: settings.Version, Value: "4"}),
			Request{Down: true, Count: 1}, "DROP TASK"},
	} {
		c.request.Track = migration.Embedded
		if got, err := gistOf(t, c.state, c.request); err != nil || got != c.want {
			t.Errorf("%s:\n got %q (%v)\nwant %q", name, got, err, c.want)
		}
	}
}

func TestAPlanIsRefused(t *testing.T) {
	edit := func(change func(*inspect.State)) *inspect.State {
		s := inspecttest.Deployed()
		change(s)
		return s
	}
	for _, c := range []struct {
		state   *inspect.State
		request Request
		want    string
	}{
		{edit(func(s *inspect.State) { s.Log[len(s.Log)-1].To = 999 }), Request{}, "ahead of this histmig"},
		{edit(func(s *inspect.State) { s.Log[0].Checksum = "other" }), Request{}, "was edited after it was applied"},
		{edit(func(s *inspect.State) { s.Tasks["BACKUP_"+logins].Comment = "" }), Request{}, "did not create task"},
		{withLogins(func(s *inspect.ArchiveState) { s.Table = nil }), Request{}, "is gone"},
		{inspecttest.Deployed(), Request{Overrides: sets(settings.Version, "3")}, "histmig down --to 3"},
		{inspecttest.Deployed(), Request{Down: true, Count: 999}, "cannot roll back 999"},
		{inspecttest.Deployed(settings.Setting{Name: settings.Hold, Value: "a case"}),
			Request{Down: true, Count: 1, DropData: true}, "legal hold"},
	} {
		c.request.Track = migration.Embedded
		if _, err := gistOf(t, c.state, c.request); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAPlanEndsAtTheVersionsAskedFor(t *testing.T) {
	const cost = "cost"
	both, latest := inspecttest.Deployed(settings.Setting{Name: settings.With, Value: cost}),
		inspecttest.Empty(cost).Migrations.Latest()
	with := asks(settings.Layer{With: []settings.Choice{{Track: cost}}})
	for name, c := range map[string]struct {
		state   *inspect.State
		request Request
		want    migration.Versions
	}{
		"a bare up": {inspecttest.Empty(), Request{}, latest.With(cost, 0)},
		"--with":    {inspecttest.Empty(cost), Request{Overrides: with}, latest},
		"a count": {inspecttest.Empty(cost), Request{Overrides: with, Count: 2},
			migration.Versions{migration.Embedded: 2}},
		"a pin": {inspecttest.Empty(), Request{Overrides: sets(settings.Version, "5")},
			migration.Versions{migration.Embedded: 5}},
		"down --track":    {both, Request{Down: true, Track: cost, Count: 1}, latest.With(cost, latest[cost]-1)},
		"down --to 0":     {both, Request{Down: true, To: new(0)}, latest.With(migration.Embedded, 0)},
		"down --all":      {both, Request{Down: true, To: new(0), All: true}, nil},
		"up never undoes": {both, Request{To: new(1)}, latest},
	} {
		c.request.Track = cmp.Or(c.request.Track, migration.Embedded)
		if plan, err := NewPlan(c.state, c.request); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !plan.To.Equal(c.want) {
			t.Errorf("%s ends at %s, want %s", name, plan.To, c.want)
		}
	}
}
