package migration

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"histmig/migrations"
)

func TestWhatIsPassedOverIsNamed(t *testing.T) {
	crowd := []string{}
	for i := range maxEntries + 1 {
		crowd = append(crowd, fmt.Sprint("vendor/", i), "")
	}
	for want, files := range map[string][]string{
		"1_x.up.sql.bak is not read":          {"1_x.up.sql.bak", "'"},
		"1_x.down.sql~ is not read":           {"1_x.down.sql~", "'"},
		`"1_x.up (1).sql" is not read`:        {"1_x.up (1).sql", "'"},
		"the sub-folder later holds":          {"later/2_y.up.sql", "", "later/2_y.down.sql", ""},
		`the sub-folder "a/b\n::error" holds`: {"a/b\n::error/2_y.up.sql", ""},
		"the sub-folders from vendor on":      crowd,
		"":                                    {"notes/plan.md", "", ".git/2_y.up.sql", "", ".1_x.up.sql.swp", ""},
	} {
		set := mustRead(t, folder(append(files, "1_x.up.sql", "", "1_x.down.sql", "")...))
		got := set.Warnings()
		if set.Latest()[Local] != 1 || len(got) != min(len(want), 1) ||
			!strings.HasPrefix(strings.Join(got, ""), want) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func localSQL(t *testing.T, set *Set) string {
	t.Helper()
	steps, err := set.Steps(set.Latest().With(Local, 0), set.Latest(), placeholder())
	if err != nil {
		t.Fatal(err)
	}
	return steps[0].SQL()
}

func TestBracesOfTheSQLsOwnArriveAsWritten(t *testing.T) {
	for _, text := range []string{
		"[0-9]{{4}}", "{{ 4 }}", "a {{- 1.5 -}} b", "{{-4}}", "{{true}}", "{{.}}", `{{"name"}}`, "{{'a'}}", "{{print}}",
	} {
		if sql := "SELECT $$" + text + "$$;\n"; localSQL(t, mustRead(t, pair(sql, ""))) != sql {
			t.Errorf("%s was changed", text)
		}
	}
	for text, want := range map[string]string{
		`{{"{{"}}x}}`: "{{x}}", `{{"}}"}}`: "}}", `{{/* it"s */}}{{.Schema.Name}} "`: `HISTMIG_SCHEMA "`,
		"{{range 3}}{{.}}{{end}}": "012", "a {{- if true -}}\n b{{end}}": "ab",
	} {
		if got := localSQL(t, mustRead(t, pair("SELECT $$"+text+"$$", ""))); got != "SELECT $$"+want+"$$;\n" {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestAnUnquotedLocationStartsNoComment(t *testing.T) {
	for _, first := range []string{"PUT file:///data/a.csv @s", "PUT file:///data/*.csv @s/in/",
		"LIST @db.s.st/a--b//c/*", `GET @"my s"/a/* file://C:\out`} {
		statements, err := Split(first + "; // done\nSELECT 1 FROM @s// a; comment\n;")
		if want := []Statement{{first, 1}, {"SELECT 1 FROM @s", 2}}; err != nil || !slices.Equal(statements, want) {
			t.Errorf("got %v (%v), want %v", statements, err, want)
		}
	}
}

func TestALargeFileTakesAFewTimesItsSize(t *testing.T) {
	text := "INSERT INTO {{.Schema}}.T VALUES\n" + strings.Repeat("(12),\n", 200_000) + "(1);"
	dir := pair(text, "")
	allocated := func(work func()) int {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		work()
		runtime.ReadMemStats(&after)
		return int(after.TotalAlloc - before.TotalAlloc)
	}
	embedded := mustRead(t, folder()).Track(Embedded)[0]
	if used := allocated(func() {
		if _, err := Read(pair(embedded.Up.Text(), ""), dir); err != nil {
			t.Fatal(err)
		}
	}); used > 12*len(text) {
		t.Errorf("a file of %d bytes took %d", len(text), used)
	}
}

func TestATrackIsRebuiltFromItsFilesText(t *testing.T) {
	read := mustRead(t, pair("\ufeff"+strings.ReplaceAll(fifth, "\n", "\r\n"), "-- nothing"))
	var files []File
	for _, file := range []File{read.Track(Local)[0].Down, read.Track(Local)[0].Up} {
		again, err := NewFile(file.Name, file.Text())
		files = append(files, again)
		if err != nil || again != file {
			t.Fatalf("got %v (%v), want %v", again, err, file)
		}
	}
	bare, _ := Read(migrations.Files, nil)
	rebuilt, err := bare.WithLocal(files)
	if err != nil || localSQL(t, rebuilt) != localSQL(t, read) || bare.Latest()[Local] != 0 {
		t.Errorf("the track differs (%v)", err)
	}
	if _, err := bare.WithLocal(files[:1]); err == nil {
		t.Error("half a pair was taken")
	}
}
