package lost

import (
	"context"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// taskHistory is the archive that has the runs from before the tasks recorded spans.
const taskHistory sqltext.Ident = "TASK_HISTORY"

// The runs that caught up in one month are read as one, since no year can lie between them.
const spansQuery = `SELECT ARCHIVE, MIN(RAN_AT), MAX(SPAN_TO)
FROM (
  SELECT ARCHIVE, RAN_AT, MAX(SPAN_TO) AS SPAN_TO
  FROM %s
  WHERE AGE_DAYS = 0 AND RAN_AT <= CURRENT_TIMESTAMP()
  GROUP BY ARCHIVE, RAN_AT
)
GROUP BY ARCHIVE, IFF(SPAN_TO = RAN_AT, DATE_TRUNC('MONTH', RAN_AT), RAN_AT)`

const successesQuery = `SELECT NAME, MIN(SCHEDULED_TIME), MAX(SCHEDULED_TIME)
FROM %s
WHERE DATABASE_NAME = %s AND SCHEMA_NAME = %s AND STARTSWITH(NAME, 'BACKUP_') AND STATE = 'SUCCEEDED'
  AND SCHEDULED_TIME < %s
GROUP BY NAME, DATE_TRUNC('MONTH', SCHEDULED_TIME)`

const rowsQuery = `SELECT MIN(%[2]s), MAX(%[2]s)
FROM %[1]s
WHERE %[3]s >= %[4]s AND %[3]s < %[5]s
GROUP BY DATE_TRUNC('DAY', %[2]s)
ORDER BY 1`

// Read returns the lost times of each archive that has any, be it running, stopped or rolled back. It reads no view
// of Snowflake's, and nothing at all while every archive is under a year old.
func Read(ctx context.Context, r *run.Runner, state *inspect.State) (map[sqltext.Ident]Times, error) {
	archives := oldEnough(state)
	found := map[sqltext.Ident]Times{}
	if len(archives) == 0 {
		return found, nil
	}
	chosen, err := state.Settings()
	if err != nil {
		return nil, err
	}
	err = r.Read(ctx, func(s snowflake.Reader) error {
		known := &records{state: state, chosen: chosen}
		if err := known.read(ctx, s, archives); err != nil {
			return err
		}
		for _, a := range archives {
			evidence := Evidence{Runs: known.runsOf(a), Latency: a.Latency}
			if err := evidence.readRows(ctx, s, state.Copy(a, chosen)); err != nil {
				return err
			}
			if times := evidence.Lost(); times != nil {
				found[a.Name] = times
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether %s has lost days: %w", state.Schema, err)
	}
	return found, nil
}

// oldEnough returns the archives that can have lost a day. A snapshot has no days.
func oldEnough(state *inspect.State) []migration.Archive {
	if state.RestoredFrom() != "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(state.Declared().Archives), func(a migration.Archive) bool {
		_, dated := state.Archives[a.Name].Table.Find(a.DatedBy())
		isYoung := state.Now.Sub(state.Relations[a.Name].Created) <= archive.Retention
		return a.Mode == migration.Snapshot || !dated || isYoung
	})
}

// records are the runs that the schema remembers.
type records struct {
	state  *inspect.State
	chosen settings.Settings

	spans     map[sqltext.Ident][]Run // by archive
	successes map[sqltext.Ident][]Run // by task; nil unless they were read
}

func (k *records) read(ctx context.Context, s snowflake.Reader, archives []migration.Archive) (err error) {
	schema := k.state.Schema
	if k.state.Relations.Has(ledger.SpansTable) {
		k.spans, err = readRuns(ctx, s, fmt.Sprintf(spansQuery, schema.Object(ledger.SpansTable)))
		if err != nil {
			return err
		}
	}
	var until time.Time
	for _, a := range archives {
		first := k.firstSpan(a)
		if first.Sub(k.state.Relations[a.Name].Created) > archive.Retention && first.After(until) {
			until = first
		}
	}
	if until.IsZero() || !k.archivesRuns() {
		return nil
	}
	k.successes, err = readRuns(ctx, s, fmt.Sprintf(successesQuery,
		schema.Object(taskHistory), schema.Database.Literal(), schema.Name.Literal(), sqltext.Timestamp(until)))
	return err
}

// archivesRuns reports whether a run that TASK_HISTORY lacks did not take place.
func (k *records) archivesRuns() bool {
	a, _ := k.state.Declared().Archive(taskHistory)
	c := k.state.Copy(a, k.chosen)
	for _, column := range []sqltext.Ident{"NAME", "DATABASE_NAME", "SCHEMA_NAME", "STATE", "SCHEDULED_TIME"} {
		if _, ok := k.state.Archives[taskHistory].Table.Find(column); !ok || c.Excludes(column) {
			return false
		}
	}
	return !slices.Contains(k.chosen.Without, taskHistory)
}

// ownSpans leaves out those of an earlier table of the same name.
func (k *records) ownSpans(a migration.Archive) []Run {
	created := k.state.Relations[a.Name].Created
	return slices.DeleteFunc(slices.Clone(k.spans[a.Name]), func(r Run) bool { return r.To.Before(created) })
}

// firstSpan returns when the first run on record began, or the present.
func (k *records) firstSpan(a migration.Archive) time.Time {
	if spans := k.ownSpans(a); len(spans) > 0 {
		return spans[0].At
	}
	return k.state.Now
}

func (k *records) runsOf(a migration.Archive) []Run {
	created, firstSpan := k.state.Relations[a.Name].Created, k.firstSpan(a)
	runs := []Run{{At: created, To: created}}
	for _, success := range k.successes[a.Task()] {
		if success.To.After(created) && success.At.Before(firstSpan) {
			runs = append(runs, success)
		}
	}
	later := k.ownSpans(a)
	if last := k.state.Archives[a.Name].History.LastSuccess; last != nil && len(later) == 0 {
		// TASK_HISTORY may itself stand still, and lack the runs before it.
		runs = append(runs, Run{At: last.Scheduled, To: last.Scheduled, AfterUnknown: true})
	}
	later = append(later, Run{At: k.state.Now, To: k.state.Now})
	later[0].AfterUnknown = k.successes == nil
	runs = append(runs, later...)
	slices.SortStableFunc(runs[1:], byStart)
	return runs
}

func byStart(a, b Run) int { return a.At.Compare(b.At) }

func readRuns(ctx context.Context, s snowflake.Reader, query string) (map[sqltext.Ident][]Run, error) {
	runs := map[sqltext.Ident][]Run{}
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var name sqltext.Ident
		var r Run
		err := row.Scan(&name, &r.At, &r.To)
		runs[name] = append(runs[name], r)
		return err
	})
	for _, ofOne := range runs {
		slices.SortFunc(ofOne, byStart)
	}
	return runs, err
}

func (e *Evidence) readRows(ctx context.Context, s snowflake.Reader, c archive.Copy) error {
	window, needed := e.Window()
	if !needed {
		return nil
	}
	return s.Query(ctx, rowsIn(c, window), func(row snowflake.Row) error {
		var first, last time.Time
		err := row.Scan(&first, &last)
		e.Rows = append(e.Rows, first, last)
		return err
	})
}

func rowsIn(c archive.Copy, r days.Range) string {
	return fmt.Sprintf(rowsQuery, c.Table, c.Dated(""), c.At(""), sqltext.Timestamp(r.From), sqltext.Timestamp(r.To))
}
