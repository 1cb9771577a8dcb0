//go:build live

package live_test

import (
	"slices"
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

func viewsReadBack(s *scratch) finding {
	set, _ := s.optional()
	for _, a := range set.Catalog(set.Latest()).Archives {
		s.exec("CREATE OR REPLACE TABLE %s (%s)", s.schema.Object(a.Name), columnList(a))
	}
	views, session := set.Views(set.Latest(), s.schema), s.session()
	for _, view := range views {
		s.execIn(session, "DROP VIEW IF EXISTS "+s.schema.Object(view.Name).String())
		for _, statement := range []string{view.Create, view.Replace()} {
			s.execIn(session, statement)
			texts, err := session.ViewTexts(s.ctx, s.schema)
			s.must(err)
			if text := texts[view.Name]; text == "" || view.Differs(text) {
				return refuted.because("SHOW VIEWS gives %s as %.200q", view.Name, text)
			}
		}
	}
	return confirmed.because("%d views have their migrations' queries, also once replaced", len(views))
}

// visibleSources calls each with the columns of every archive's view that the role can see, and returns the others.
func (s *scratch) visibleSources(each func(archive.Copy, sqltext.Columns)) (hidden []string) {
	session := s.session()
	for _, a := range s.everyArchive() {
		columns, err := session.ViewColumns(s.ctx, a.Source)
		if snowflake.IsHidden(err) {
			hidden = append(hidden, a.Name.String())
			continue
		}
		s.must(err)
		each(archive.NewCopy(a, s.schema, columns, s.settings()), columns)
	}
	return hidden
}

func sourcesListed(s *scratch) finding {
	var other []string
	s.visibleSources(func(c archive.Copy, columns sqltext.Columns) {
		copied := s.schema.Object("PROBE_SHAPE")
		s.exec("CREATE OR REPLACE TABLE %s AS SELECT * FROM %s LIMIT 0", copied, c.Source)
		if len(s.show("SHOW COLUMNS IN TABLE "+copied.String(), "column_name")) != len(columns) {
			other = append(other, c.Name.String())
		}
	})
	if other != nil {
		return refuted.because("SHOW COLUMNS and SELECT * disagree on %s", strings.Join(other, ", "))
	}
	return confirmed.because("each source has the columns of SELECT *")
}

func sourceTypes(s *scratch) finding {
	var lost []string
	hidden := s.visibleSources(func(c archive.Copy, _ sqltext.Columns) {
		for _, shown := range c.Unplaced() {
			if _, declared := c.Column(shown.Name); declared {
				lost = append(lost, c.Describe(shown))
			}
		}
	})
	switch {
	case lost != nil:
		return refuted.because("%s", strings.Join(lost, "; "))
	case hidden != nil:
		return untold.because("no type is amiss, but the role cannot see %s", strings.Join(hidden, ", "))
	}
	return confirmed.because("every column has a type that its archive takes")
}

func rowCounts(s *scratch) finding {
	table := s.schema.Object("PROBE_COUNTS")
	s.exec("CREATE OR REPLACE TABLE %s (N NUMBER)", table)
	for _, step := range []struct {
		statement string
		changed   int64
		empty     bool
	}{
		{"UPDATE @ SET N = 1", 0, true},
		{"INSERT INTO @ VALUES (1)", 1, false},
		{"UPDATE @ SET N = 2 WHERE N = 0", 0, false},
		{"UPDATE @ SET N = 1 WHERE N = 1", 1, false},
		{"MERGE INTO @ USING (SELECT column1 AS M FROM VALUES (1), (2)) AS given ON N = M " +
			"WHEN MATCHED THEN UPDATE SET N = M WHEN NOT MATCHED THEN INSERT (N) VALUES (M)", 2, false},
		{"DELETE FROM @", 2, true},
	} {
		statement := strings.Replace(step.statement, "@", table.String(), 1)
		changed, err := s.session().Exec(s.ctx, statement)
		s.must(err)
		relations, err := s.session().Relations(s.ctx, s.schema)
		s.must(err)
		if empty := relations[table.Name].Empty; changed != step.changed || empty != step.empty {
			return refuted.because("%s counted %d rows, and whether SHOW OBJECTS then has none is %t", statement,
				changed, empty)
		}
	}
	return confirmed.because("each statement counted its rows, unchanged ones too, and SHOW OBJECTS followed at once")
}

func severalHistories(s *scratch) finding {
	tasks, runs := task.Tasks{}, map[sqltext.Ident]string{}
	session := s.session()
	for _, name := range []sqltext.Ident{"PROBE_ONE", "PROBE_OTHER"} {
		s.execIn(session, task.DefineSQL(s.schema.Object(name), task.Wanted(s.settings(), "SELECT 1")))
		live, err := task.Find(s.ctx, session, s.schema.Object(name))
		s.must(err)
		run := s.execute(live)
		if !run.Succeeded() {
			return noRun()
		}
		tasks[name], runs[name] = live, run.QueryID
	}
	histories, err := tasks.Histories(s.ctx, session, s.ago(0))
	if err != nil {
		return refuted.because("%v", err)
	}
	for name, id := range runs {
		if last := histories[name].LastSuccess; last == nil || last.QueryID != id {
			return refuted.because("the run of %s is given as %+v, and was query %s", name, last, id)
		}
	}
	return confirmed.because("each of two tasks has its own run")
}

func pipedShows(s *scratch) finding {
	tables := []sqltext.Ident{"PROBE_PIPE_1", "PROBE_PIPE_GONE", "PROBE_PIPE_2"}
	session := s.session()
	s.execIn(session, "CREATE TABLE "+s.schema.Object(tables[0]).String()+" (A NUMBER(9,2))")
	s.execIn(session, "CREATE TABLE "+s.schema.Object(tables[2]).String()+" (B VARCHAR, C DATE)")
	for _, asked := range [][]sqltext.Ident{{tables[0], tables[2]}, tables} {
		shapes, err := session.ColumnsOfEach(s.ctx, s.schema, asked)
		if err != nil {
			return refuted.because("%v", err)
		}
		if len(shapes) != 2 || len(shapes[tables[0]]) != 1 || len(shapes[tables[2]]) != 2 {
			return refuted.because("tables of one and two columns are given as %v", shapes)
		}
	}
	copier := s.define("PROBE_PIPE", task.Wanted(s.settings(), "SELECT 1"))
	commands := slices.Repeat([]string{"SHOW PARAMETERS IN TASK " + copier.Name.String()}, snowflake.MostPiped)
	piped := 0
	count := func(_ int, r snowflake.Record) error {
		if r.Text("command") != "" { // only the pipe's SELECT has that column
			piped++
		}
		return nil
	}
	err := snowflake.ShowEach(s.ctx, session, commands, `"key"`, `"key" = 'USER_TASK_TIMEOUT_MS'`, count)
	if err != nil || piped != len(commands) {
		return refuted.because("a pipe of %d SHOW PARAMETERS gave %d rows: %v", len(commands), piped, err)
	}
	return confirmed.because("the longest pipe was taken, and each table had its own columns")
}
