package report

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Read makes a report. It writes nothing and takes no lock. A missed goal is in the verdict, and is no error.
func Read(ctx context.Context, t inspect.Site, request Request) (*Report, error) {
	state, err := t.Look(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := state.Settings()
	if err != nil {
		return nil, err
	}
	r := &Report{
		Account: state.Account, Schema: t.Schema.String(), Timezone: chosen.Timezone.String(), Now: state.Now,
		Match: request.Match, Goals: request.Goals,
		Loads: Section{kind: loads(), goal: request.with(request.LoadObjective)},
		Tasks: Section{kind: tasks(), goal: request.with(request.TaskObjective)},
		zone:  chosen.Timezone,
	}
	reader := reader{state: state, progress: t.Progress, chosen: chosen, request: request}
	for _, s := range r.sections() {
		if err := reader.installed(s.kind); err != nil {
			return nil, err
		}
	}
	err = inZone(ctx, t.Account, r.Timezone, func(session *snowflake.Session) error {
		if err := reader.fill(ctx, session, &r.Loads); err != nil {
			return err
		}
		return reader.fill(ctx, session, &r.Tasks)
	})
	if err != nil {
		return nil, err
	}
	r.judge()
	t.Progress.WarnAll(r.warnings(request.Range, t.Suggest("status --check")))
	return r, nil
}

type reader struct {
	state    *inspect.State
	progress *terminal.Progress
	chosen   settings.Settings
	request  Request
}

// installed fails unless histmig's own view is there, and its archive.
func (r reader) installed(k kind) error {
	t, view := r.state, r.state.Schema.Object(k.view)
	live, exists := r.state.Relations[k.view]
	switch applied, needed := r.state.Log.Applied()[migration.Embedded], t.Migrations.CreatesView(k.view); {
	case exists && migration.IsMarked(live.Comment):
		for _, broken := range t.BrokenViews(t.Log.Applied()) {
			if broken.Name == k.view {
				r.progress.Warnf("%v", t.ViewError(broken))
			}
		}
		return r.state.LostTable(k.archive)
	case exists:
		return fmt.Errorf("histmig did not create %s, so it may count other things\nRename it, then run: %s", view, t.Suggest("up"))
	case applied < needed:
		return fmt.Errorf("the report's views are not installed: %s is at version %d, and they come with version %d\nRun: %s",
			t.Schema, applied, needed, t.Suggest("up"))
	default:
		return t.ViewError(inspect.BrokenView{ViewDefinition: migration.ViewDefinition{Name: k.view}, Gone: true})
	}
}

func (r reader) fill(ctx context.Context, session *snowflake.Session, s *Section) error {
	migrations := r.state.Migrations
	archive, _ := migrations.Catalog(migrations.Latest()).Archive(s.kind.archive)
	extent, now, err := r.state.Copy(archive, r.chosen).Extent(ctx, session)
	if err != nil {
		return err
	}
	s.Oldest, s.created = extent.Oldest, r.state.Relations[archive.Name].Created
	if run := r.state.Archives[archive.Name].History.LastSuccess; run != nil {
		s.LastSuccess = run.Scheduled // it copied what was there at its start
	}
	c := newCalendar(r.request.Range, r.chosen.Timezone, now, s)
	source := source{kind: s.kind, session: session, schema: r.state.Schema, match: r.request.Match}
	sums, err := source.months(ctx, c.first-1, c.last) // the first month has a change too
	if err != nil {
		return err
	}
	s.Months, s.stalled = c.periods(sums, s.kind.newCounts), c.stalled()
	if r.request.Top > 0 {
		s.Ranking, err = source.ranking(ctx, c.first, c.last, r.request.Top)
	}
	return err
}

// inZone lends work a session in that time zone. A session that expires is replaced unseen, by one in UTC,
// so the zone is checked afterwards and the work done again if it was lost.
func inZone(ctx context.Context, account *snowflake.Account, zone string, work func(*snowflake.Session) error) error {
	s, err := account.Take(ctx)
	if err != nil {
		return err
	}
	defer account.Discard(s)
	for range 3 {
		if _, err := s.Exec(ctx, "ALTER SESSION SET TIMEZONE = "+sqltext.Literal(zone)); err != nil {
			return fmt.Errorf("cannot set the time zone %s: %w", zone, err)
		}
		if err := work(s); err != nil {
			return err
		}
		kept := false
		err := s.Show(ctx, "SHOW PARAMETERS LIKE 'TIMEZONE' IN SESSION", func(row snowflake.Record) error {
			kept = strings.EqualFold(row.Text("value"), zone)
			return nil
		})
		if kept || err != nil {
			return err
		}
	}
	return errors.New("the session lost its time zone three times, so the months could not be cut\nRun it again")
}
