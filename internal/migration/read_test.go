package migration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

// folder takes names and contents in turn.
func folder(files ...string) fstest.MapFS {
	dir := fstest.MapFS{}
	for pair := range slices.Chunk(files, 2) {
		dir[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return dir
}

func pair(up, down string) fstest.MapFS {
	return folder("000001_x.up.sql", up, "000001_x.down.sql", down)
}

func mustRead(t testing.TB, local fstest.MapFS) *Set {
	t.Helper()
	set, err := Read(migrations.Files, local)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

const fifth = `-- histmig:archive EVENTS
-- histmig:source DB.S.V
-- histmig:time AT
-- histmig:key ID
CREATE TABLE IF NOT EXISTS {{.Schema}}.EVENTS (ID INT NOT NULL, AT TIMESTAMP_LTZ, PRICE NUMBER(9, 2),` +
	` PRIMARY KEY (ID)) COMMENT = 'histmig archive';
CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_EVENTS {{.TaskSettings}} AS {{copyNewRows "EVENTS"}};
`

func TestAFaultyFolderIsRefusedWithFileAndLine(t *testing.T) {
	const alter = "ALTER TABLE {{.Schema}}.QUERY_HISTORY "
	edited := func(old, text string) fstest.MapFS { return pair(strings.Replace(fifth, old, text, 1), "") }
	withLine := func(line string) fstest.MapFS { return edited("-- histmig:key", line+"\n-- histmig:key") }
	crowd := fstest.MapFS{}
	for i := range maxEntries + 1 {
		crowd[fmt.Sprint("photo", i)] = &fstest.MapFile{}
	}
	for want, dir := range map[string]fstest.MapFS{
		"000001_x.sql: not the name":                    folder("000001_x.sql", ""),
		"x.up.SQL: not the name":                        folder("x.up.SQL", ""),
		"000001_x.up.sql.txt: not the name":             folder("000001_x.up.sql.txt", ""),
		"there is no 000001_x.down.sql":                 folder("000001_x.up.sql", ""),
		"there is no 000001_x.up.sql":                   folder("000001_x.down.sql", ""),
		"000001_y.up.sql: 000001_x.up.sql has the same": folder("000001_x.up.sql", "", "000001_y.up.sql", ""),
		"1_x.up.sql: 000001_x.up.sql has the same":      folder("000001_x.up.sql", "", "1_x.up.sql", ""),
		"migration 1 is missing":                        folder("2_x.up.sql", "", "2_x.down.sql", ""),
		"numbered from 1":                               folder("0_x.up.sql", ""),
		"numbered from 1, with no gap, and not by date": folder("20261226120000_x.up.sql", ""),
		`"1\n::error::.sql": not the name`:              folder("1\n::error::.sql", ""),
		`"a\n\u202eb.sql": not the name`:                folder("a\n\u202eb.sql", ""),
		"over 250,000 statements":                       pair(strings.Repeat("a;", maxStatements+1), ""),
		"over 10,000 columns": pair(
			"CREATE TABLE T (A INT"+strings.Repeat(", A INT", maxColumns)+")", "",
		),
		`braces of the SQL's own, write {{"{{"}}`:       pair("SELECT $$[0-9]{{2,4}}$$", ""),
		`up.sql:4: histmig:mode: "merge" is no mode`:    withLine("-- histmig:mode merge"),
		"histmig:latency: \"soon\" is not":              withLine("-- histmig:latency soon"),
		"histmig:volatile names COST":                   withLine("-- histmig: volatile COST"),
		"histmig:person names KIND":                     withLine("-- histmig:person PRICE WHERE KIND = 'U'"),
		"Add: HISTMIG_SEEN_AT":                          withLine("-- histmig: mode snapshot"),
		"erasing it would let the row be copied again":  withLine("-- histmig:person ID"),
		"AT identifies or dates a row, so it cannot be": withLine("-- histmig:renamed AT"),
		"no personal column could hold the mark":        withLine("-- histmig:personal PRICE"),
		"over 10,000 files":                             crowd,
		"over 10 MB":                                    pair(strings.Repeat(" ", maxFileSize+1), ""),
		"not UTF-8":                                     pair("\xff\xfeS\x00", ""),
		"up.sql:2: at <.Shema>":                         pair("\nSELECT {{.Shema}}", ""),
		"up.sql:1: function \"copy\" not defined":       pair("{{copy}}", ""),
		"up.sql:5: the quote": pair("{{if .DropData}}\n\n{{end}}\n{{.TaskSettings}};\n"+
			"'", ""),
		"down.sql:2: the $$":                              pair("", "{{if .DropData}}\n$$\n{{end}}"),
		"up.sql:2: an interrupted migration is run again": pair("\n"+alter+"ADD COLUMN X INT", ""),
		"up.sql:1: IF [NOT] EXISTS covers one column": pair(alter+"ADD COLUMN IF NOT EXISTS X INT, Y NUMBER(9,2)",
			""),
		"down.sql:1: this would destroy": pair("", alter+"DROP COLUMN IF EXISTS X"),
		"down.sql:2: this would destroy": pair("", "\ndrop table if exists query_history"),
		"up.sql:1: this would destroy": pair("CREATE OR REPLACE TABLE "+
			"{{.Schema}}.LOGIN_HISTORY (N INT)", ""),
		"up.sql:2: this would destroy": pair("\n"+
			"TRUNCATE TABLE IF EXISTS {{.Schema}}.LOGIN_HISTORY", ""),
		"up.sql:3: this would destroy": pair("\n\n"+
			"UPDATE {{.Schema}}.LOGIN_HISTORY SET USER_NAME = NULL", ""),
		"up.sql:4: this would destroy": pair("\n\n\n"+
			"DELETE FROM IDENTIFIER('{{.Schema}}.LOGIN_HISTORY')", ""),
		"down.sql:3: this would destroy": pair("", "\n\n"+
			"EXECUTE IMMEDIATE $$ BEGIN SELECT 1; DELETE FROM {{.Schema}}.LOGIN_HISTORY; END; $$"),
		"up.sql:1: U+00A0":               pair(alter+"ADD\u00a0COLUMN IF NOT EXISTS X INT", ""),
		"dropping or replacing a schema": pair("DROP SCHEMA {{.Schema}}", ""),
		"cannot follow a rename":         pair(alter+"RENAME COLUMN A TO B", ""),
		"a rename in the archive LOGIN_HISTORY": pair("ALTER TABLE {{.Schema}}.OTHER SWAP WITH "+
			"{{.Schema}}.LOGIN_HISTORY", ""),
		"HISTMIG_SEALS is one of histmig's own": pair("TRUNCATE TABLE IF EXISTS {{.Schema}}.HISTMIG_SEALS",
			""),
		"up.sql:3: this transaction is never ended":   pair("BEGIN;\nCOMMIT;\nSTART TRANSACTION;\nSELECT 1", ""),
		"down.sql:1: this transaction is never ended": pair("", "BEGIN; {{if .DropData}}COMMIT;{{end}}"),
		"histmig needs AUTOCOMMIT on":                 pair("alter session set autocommit = false", ""),
		"another role could not record":               pair("USE ROLE SYSADMIN", ""),
		"Write {{.Schema}}.QUERY_HISTORY": pair("ALTER TABLE AUDIT.HISTORY.QUERY_HISTORY ADD COLUMN "+
			"IF NOT EXISTS X INT", ""),
		"histmig:from names X, which this file":            pair("-- histmig:from X, Y", ""),
		"already declares the archive LOGIN_HISTORY":       edited("archive EVENTS", "archive login_history"),
		"up.sql:3: histmig:when: unknown":                  edited("histmig:time", "histmig:when"),
		"it needs the lines":                               edited("-- histmig:key ID", ""),
		"the header names SERIAL":                          edited("key ID", "key SERIAL"),
		"must be a TIMESTAMP_LTZ":                          edited("TIMESTAMP_LTZ", "TIMESTAMP_NTZ"),
		"must create and mark its table":                   edited("'histmig archive'", "'mine'"),
		"must create its task":                             edited("BACKUP_EVENTS", "COPY_EVENTS"),
		"this file has no '-- histmig:archive OTHER' line": edited(`"EVENTS"`, `"OTHER"`),
	} {
		if _, err := Read(migrations.Files, dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOtherFilesInTheFolderAreLeftAlone(t *testing.T) {
	set := mustRead(
		t,
		folder("README.md", "'", ".gitkeep", "", "._1_x.up.sql", "\x00", "1_x.up.sql", "", "1_x.down.sql", ""),
	)
	if set.Latest()[Local] != 1 {
		t.Errorf("read %v", set.Track(Local))
	}
}

func TestAChecksumIgnoresHowTheFileWasSaved(t *testing.T) {
	sum := func(text string) string { return mustRead(t, pair(text, "")).Track(Local)[0].Up.Checksum }
	if sum(fifth) != sum("\ufeff"+strings.ReplaceAll(fifth, "\n", "\r\n")) {
		t.Error("a byte-order mark and CRLF changed the checksum")
	}
	if sum(fifth) == sum(strings.Replace(fifth, "PRICE", "COST", 1)) {
		t.Error("an edit left the checksum as it was")
	}
}

func TestColumnsAreReadFromTheStatementsThatAddThem(t *testing.T) {
	set := mustRead(t, folder(
		"1_a.up.sql",
		fifth,
		"1_a.down.sql",
		"",
		"2_b.up.sql",
		"-- histmig: a comment\n// HISTMIG: from note, remark\nCREATE TABLE SPARE.PUBLIC.EVENTS CLONE EVENTS;\n"+
			"alter table if exists events add if not exists note string",
		"2_b.down.sql",
		"",
	))
	for version, want := range []string{
		"[]",
		"[{ID ID NUMBER(38,0) 0} {AT AT TIMESTAMP_LTZ(9) 0} {PRICE PRICE NUMBER(9,2) 0}]",
		"[{ID ID NUMBER(38,0) 0} {AT AT TIMESTAMP_LTZ(9) 0} {PRICE PRICE NUMBER(9,2) 0} {NOTE REMARK VARCHAR 0}]",
	} {
		if archive, _ := set.Catalog(Versions{Local: version}).Archive("EVENTS"); fmt.Sprint(archive.Columns) != want {
			t.Errorf("at version %d: %v", version, archive.Columns)
		}
	}
}

func TestNoEmbeddedColumnIsWrittenTwice(t *testing.T) {
	seen := map[string]string{}
	for _, m := range mustRead(t, folder()).Track(Embedded) {
		for _, e := range m.declares.effects {
			for _, column := range e.columns {
				name := fmt.Sprint(e.name(), ".", column.Name)
				if first, twice := seen[name]; twice {
					t.Errorf("%s is in %s and %s", name, first, m.Up.Name)
				}
				seen[name] = m.Up.Name
			}
		}
	}
	if len(seen) == 0 {
		t.Error("no column was read")
	}
}

func TestNewContinuesTheTrackThatItsFolderHolds(t *testing.T) {
	embedded, local := t.TempDir(), filepath.Join(t.TempDir(), "not yet there")
	if err := os.CopyFS(embedded, migrations.Files); err != nil {
		t.Fatal(err)
	}
	odd := Column{Name: `a "{{b}}"`, From: `a "{{b}}"`, Type: sqltext.ParseType("FLOAT", nil)}
	for dir, number := range map[string]int{embedded: mustRead(t, folder()).Latest()[Embedded] + 1, local: 1} {
		for i, files := range []Pair{PairAdding([]Addition{{Archive: "LOGIN_HISTORY", Column: odd}}), BlankPair()} {
			f, err := OpenFolder(migrations.Files, dir)
			if err != nil {
				t.Fatal(err)
			}
			if declared := f.Set.Catalog(f.Set.Latest()).Declares("LOGIN_HISTORY", odd.Name); declared != (i == 1) {
				t.Errorf("before pair %d, the new column is declared: %v", i, declared)
			}
			paths, err := f.Write("x", files)
			if want := fmt.Sprintf("%06d_x.up.sql", number+i); err != nil || filepath.Base(paths[0]) != want {
				t.Fatalf("wrote %v (%v), want %s", paths, err, want)
			}
		}
	}
}

// What the reader accepts must also render, both ways, and what it refuses must be named.
func FuzzRead(f *testing.F) {
	base, _ := migrations.Files.ReadFile("000001_login_history.up.sql")
	embedded := pair(string(base), "")
	f.Add(fifth, "DROP TASK IF EXISTS {{.Schema}}.BACKUP_EVENTS;{{if .DropData}}\nDROP TABLE IF EXISTS EVENTS;{{end}}")
	f.Add(
		"-- histmig:from A, B\nALTER TABLE LOGIN_HISTORY ADD COLUMN IF NOT EXISTS A NUMBER(1,0)",
		"{{- if .DropData -}}\nALTER TABLE LOGIN_HISTORY DROP COLUMN IF EXISTS A{{end}}",
	)
	f.Add("ALTER TABLE X DROP", "ALTER TABLE X DROP COLUMN")
	f.Fuzz(func(t *testing.T, up, down string) {
		if strings.Contains(up+down, "range") || strings.Contains(up+down, "template") {
			return // a loop may run for as long as its author likes
		}
		set, err := Read(embedded, pair(up, down))
		if err != nil {
			if !strings.Contains(err.Error(), "000001_x.") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		if _, err := set.Steps(Versions{}, set.Latest(), placeholder()); err != nil {
			t.Fatal(err)
		}
		steps, err := set.Steps(set.Latest(), Versions{Embedded: 1}, placeholder())
		if err != nil {
			t.Fatal(err)
		}
		Withheld(steps)
	})
}
