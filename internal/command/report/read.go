package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/account/lost"
	"histmig/internal/account/run"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Read makes a report. It writes nothing and takes no lock. A missed goal is in the verdict, and is no error.
func Read(ctx context.Context, r *run.Runner, request Request) (*Report, error) {
	state, err := r.Look(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := state.Settings()
	if err != nil {
		return nil, err
	}
	report := &Report{
		Account:  state.Account,
		Schema:   state.Schema.String(),
		Timezone: chosen.Timezone.String(),
		Now:      state.Now,
		Match:    request.Match,
		Goals:    request.Goals,
		Loads:    Section{kind: loads(), goal: request.with(request.LoadObjective)},
		Tasks:    Section{kind: tasks(), goal: request.with(request.TaskObjective)},
		zone:     chosen.Timezone,
		request:  request,
		scope:    state.Scope,
	}
	gone, err := lost.Read(ctx, r, state)
	if err != nil {
		return nil, err
	}
	for _, section := range report.sections() {
		section.Lost = gone[section.kind.archive]
		r.Progress.WarnAll(viewWarnings(state, section.kind))
		if err := checkInstalled(state, section.kind); err != nil {
			return nil, err
		}
	}
	err = inZone(ctx, r, report.Timezone, func(reader snowflake.Reader) error {
		for _, section := range report.sections() {
			if err := section.read(ctx, reader, state, chosen, request); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	report.judge()
	r.Progress.WarnAll(report.warnings())
	return report, nil
}

// checkInstalled fails unless histmig's own view is there, and its archive.
func checkInstalled(state *inspect.State, k kind) error {
	view, exists := state.Relations[k.view]
	applied := state.Log.Applied()[migration.Embedded]
	needed := state.Migrations.CreatesView(k.view)
	switch {
	case exists && migration.IsMarked(view.Comment):
		return state.LostTable(k.archive)
	case exists:
		return fmt.Errorf("histmig did not create %s, so it may count other things\nRename it, then run: %s",
			state.Schema.Object(k.view), state.Suggest("up"))
	case applied < needed:
		return fmt.Errorf(
			"the report's views are not installed: %s is at version %d, and they come with version %d\n%s",
			state.Schema, applied, needed, state.HowToReach(migration.Embedded, needed))
	}
	return state.ViewError(inspect.BrokenView{ViewDefinition: migration.ViewDefinition{Name: k.view}, Gone: true})
}

// viewWarnings says if histmig's own view has been changed by hand.
func viewWarnings(state *inspect.State, k kind) []string {
	if !migration.IsMarked(state.Relations[k.view].Comment) {
		return nil
	}
	var warnings []string
	for _, broken := range state.BrokenViews(state.Log.Applied()) {
		if broken.Name == k.view {
			warnings = append(warnings, state.ViewError(broken).Error())
		}
	}
	return warnings
}

func (s *Section) read(
	ctx context.Context, reader snowflake.Reader, state *inspect.State, chosen settings.Settings, request Request,
) error {
	archive, _ := state.Declared().Archive(s.kind.archive)
	extent, now, err := state.Copy(archive, chosen).Extent(ctx, reader)
	if err != nil {
		return err
	}
	s.Oldest = extent.Oldest
	s.stopped = slices.Contains(chosen.Without, archive.Name)
	s.created = state.Relations[archive.Name].Created
	if last := state.Archives[archive.Name].History.LastSuccess; last != nil {
		s.LastSuccess = last.Scheduled // it copied what was there at its start
	}
	months := newCalendar(request.Range, chosen.Timezone, now, s)
	view := source{kind: s.kind, reader: reader, schema: state.Schema, match: request.Match}
	sums, err := view.months(ctx, months.first-1, months.last) // the first month has a change too
	if err != nil {
		return err
	}
	s.Months = months.periods(sums, s.kind.newCounts)
	s.stalled = months.stalled()
	if request.Top > 0 {
		s.Ranking, err = view.ranking(ctx, months.first, months.last, request.Top)
	}
	return err
}

// inZone has read work in a session of that time zone. A session that expires is replaced unseen, by one in UTC,
// so the zone is checked afterwards and the reading done again if it was lost.
func inZone(ctx context.Context, r *run.Runner, zone string, read func(snowflake.Reader) error) error {
	setZone := run.Statement{
		SQL:     "ALTER SESSION SET TIMEZONE = " + sqltext.Literal(zone),
		Failure: "cannot set the time zone " + zone,
	}
	return r.Aside(ctx, func(r *run.Runner) error {
		for range 3 {
			if err := r.Exec(ctx, setZone); err != nil {
				return err
			}
			if err := r.Read(ctx, read); err != nil {
				return err
			}
			current, err := sessionZone(ctx, r)
			if err != nil || strings.EqualFold(current, zone) {
				return err
			}
		}
		return errors.New("the session lost its time zone three times, so the months could not be cut\nRun it again")
	})
}

func sessionZone(ctx context.Context, r *run.Runner) (zone string, err error) {
	err = r.Read(ctx, func(reader snowflake.Reader) error {
		return reader.Show(ctx, "SHOW PARAMETERS LIKE 'TIMEZONE' IN SESSION", func(row snowflake.Record) error {
			zone = row.Text("value")
			return nil
		})
	})
	return zone, err
}
