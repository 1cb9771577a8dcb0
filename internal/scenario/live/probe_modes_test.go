//go:build live

package live_test

import (
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// stageMode returns the copy of a small archive in a mode, with its table and source made and empty.
func (s *scratch) stageMode(name sqltext.Ident, mode migration.Mode) archive.Copy {
	s.t.Helper()
	column := func(name sqltext.Ident, kind string, sizes ...int) migration.Column {
		return migration.Column{Name: name, From: name, Type: sqltext.ParseType(kind, sizes)}
	}
	a := migration.Archive{Name: name, Source: s.schema.Object(name + "_SOURCE"), Mode: mode, Time: "DAY",
		Key: []sqltext.Ident{"ID", "DAY"},
		Columns: []migration.Column{column("ID", "NUMBER"), column("DAY", "DATE"), column("AMOUNT", "NUMBER", 38, 9),
			column("DETAIL", "VARIANT")},
		Personal: []sqltext.Ident{"DETAIL"}}
	s.exec("CREATE OR REPLACE TABLE %s (%s)", a.Source, columnList(a))
	s.clearSpans(name)
	a.Columns = append(a.Columns, column(migration.Extra, "OBJECT"))
	if mode == migration.Snapshot {
		a.Columns = append(a.Columns, column(migration.SeenAt, "TIMESTAMP_LTZ", 6), column(migration.Gone, "BOOLEAN"))
	}
	s.exec("CREATE OR REPLACE TABLE %s (%s)", s.schema.Object(name), columnList(a))
	s.exec(`INSERT INTO %s SELECT column1, DATEADD(DAY, -1, CURRENT_DATE()), 1, PARSE_JSON('{"a": 1}') FROM VALUES (1), (2), (NULL)`, a.Source)
	return archive.NewCopy(a, s.schema, nil, s.settings())
}

func revising(s *scratch) finding {
	c := s.stageMode("PROBE_REVISE", migration.Revise)
	s.exec("%s", c.TaskBody())
	s.exec("UPDATE %s SET AMOUNT = 1.000000001 WHERE ID IS DISTINCT FROM 1", c.Source)
	s.exec("%s", c.TaskBody())
	if got := s.count("SELECT (SUM(AMOUNT) * 1000000000)::NUMBER(38,0) FROM %s", c.Table); got != 3_000_000_002 {
		return refuted.because("the rows come to %d billionths", got)
	}
	return confirmed.because("two of three rows were revised in the ninth decimal")
}

// revisedLines has one MERGE update, delete and add lines, while a second waits for it.
func revisedLines(s *scratch) finding {
	c := s.stageMode("PROBE_LINES", migration.Revise)
	merge := c.LoadSQL(s.everything())
	s.exec("%s", merge)
	s.exec("INSERT INTO %s SELECT * FROM %[1]s WHERE ID = 1", c.Source)
	s.exec("DELETE FROM %s WHERE ID = 2", c.Source)
	s.exec("UPDATE %s SET AMOUNT = 5 WHERE ID IS NULL", c.Source)
	s.during(merge, func() error { return s.try("%s", merge) })
	s.account.Renew()
	const want = "0:5 1:1 1:1"
	lines := s.column("SELECT CONCAT_WS(':', COALESCE(ID, 0), AMOUNT::NUMBER(38,0)) FROM %s ORDER BY 1", c.Table)
	if got := strings.Join(lines, " "); got != want {
		return refuted.because("the archive has the lines [%s], want [%s]", got, want)
	}
	return confirmed.because("a line was repeated, one withdrawn and one revised, once, by two runs that met")
}

func snapshots(s *scratch) finding {
	c := s.stageMode("PROBE_SNAPSHOT", migration.Snapshot)
	merge := c.LoadSQL(s.everything())
	s.during(merge, func() error { return s.try("%s", merge) })
	s.account.Renew()
	if got := s.count("SELECT COUNT(*) FROM %s", c.Table); got != 3 {
		return refuted.because("a run that waited for another left %d versions of 3 rows", got)
	}
	s.exec("DELETE FROM %s WHERE ID = 1", c.Source)
	s.exec("%s", c.TaskBody())
	s.exec("DELETE FROM %s", c.Source)
	err := s.try("%s", c.TaskBody())
	switch gone := s.count("SELECT COUNT(*) FROM %s WHERE HISTMIG_GONE", c.Table); {
	case gone != 1:
		return refuted.because("%d rows are marked gone, where one had left", gone)
	case err == nil || !strings.Contains(err.Error(), "the view is empty"):
		return refuted.because("an empty view gave: %v", err)
	}
	return confirmed.because("no version was doubled, one row was marked gone, and an empty view failed the run")
}

func objectText(s *scratch) finding {
	texts := s.column(`SELECT DISTINCT TO_VARCHAR(PARSE_JSON(column1)::OBJECT) FROM VALUES ('{"b": {"y": 1, "x": 2}, "a": 3}'), ('{"a": 3, "b": {"x": 2, "y": 1}}')`)
	if len(texts) != 1 {
		return refuted.because("one object has the texts %q", texts)
	}
	return confirmed.because("both orders give %s", texts[0])
}
