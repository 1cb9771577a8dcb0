package migration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"histmig/internal/snowflake/sqltext"
)

const sharedDown = "DROP TASK IF EXISTS {{.Schema}}.BACKUP_EVENTS;{{if .DropData}}DROP TABLE IF EXISTS " +
	"{{.Schema}}.EVENTS;{{end}}"

// withTwin has an optional track that revises EVENTS, and a local migration.
func withTwin(t *testing.T, local string) (*Set, error) {
	t.Helper()
	theirs := strings.NewReplacer(
		"PRICE",
		"COST",
		"-- histmig:key",
		"-- histmig:mode revise\n-- histmig:key",
	).Replace(
		fifth,
	)
	set, err := Read(
		folder("extra/1_events.up.sql", theirs, "extra/1_events.down.sql", sharedDown),
		pair(local, sharedDown),
	)
	if err != nil {
		t.Fatalf("with the track off: %v", err)
	}
	return set.Using("extra")
}

func TestTwoTracksShareAnArchive(t *testing.T) {
	set, err := withTwin(t, fifth)
	if err != nil {
		t.Fatal(err)
	}
	both, extra, local := set.Latest(), Versions{"extra": 1}, Versions{Local: 1}
	c := set.Catalog(both)
	if len(c.Archives) != 1 || c.Archives[0].Mode != Revise || len(c.Archives[0].Columns) != 4 || len(c.Objects) != 2 {
		t.Errorf("the catalog is %+v", c.Archives)
	}
	values := placeholder()
	values.DropData = true
	for _, c := range []struct {
		from, to Versions
		holds    string
		drops    int
	}{
		{local, both, "ADD COLUMN IF NOT EXISTS COST NUMBER(9,2)", 0},
		{extra, both, "ADD COLUMN IF NOT EXISTS PRICE NUMBER(9,2)", 0},
		{both, local, "", 0},
		{both, extra, "", 0},
		{local, Versions{}, "DROP TASK", 2},
		{both, Versions{}, "DROP TABLE", 4},
	} {
		steps, err := set.Steps(c.from, c.to, values)
		sql := ""
		for _, step := range steps {
			sql += step.SQL()
		}
		if err != nil || !strings.Contains(sql, c.holds) || strings.Count(sql, "DROP") != c.drops {
			t.Errorf("from %v to %v (%v):\n%s", c.from, c.to, err, sql)
		}
	}
}

func TestAnArchiveOfOtherRowsIsNotShared(t *testing.T) {
	for what, edit := range map[string]*strings.Replacer{
		"key":         strings.NewReplacer("key ID", "key ID, AT"),
		"source":      strings.NewReplacer("DB.S.V", "DB.S.W"),
		"time column": strings.NewReplacer("time AT", "time DAY", "(ID INT", "(DAY DATE, ID INT"),
		"mode": strings.NewReplacer(
			"key ID", "key ID\n-- histmig:mode snapshot", "(ID INT",
			"(HISTMIG_SEEN_AT TIMESTAMP_LTZ, HISTMIG_GONE BOOLEAN, ID INT",
		),
	} {
		want := "000001_x.up.sql: this file and extra/1_events.up.sql both declare the archive EVENTS, " +
			"with another " + what
		if _, err := withTwin(t, edit.Replace(fifth)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAColumnHasTheTraitsOfWhatFillsIt(t *testing.T) {
	set := mustRead(t, pair(`-- histmig: personal notes
-- histmig:from IP, CLIENT_IP
-- histmig:personal PHONE
ALTER TABLE {{.Schema}}.LOGIN_HISTORY ADD COLUMN IF NOT EXISTS IP VARIANT;
ALTER TABLE {{.Schema}}.LOGIN_HISTORY ADD COLUMN IF NOT EXISTS PHONE VARCHAR;`, ""))
	a, _ := set.Catalog(Versions{Embedded: 1, Local: 1}).Archive("LOGIN_HISTORY")
	got := fmt.Sprint(a.Role, " ", a.Latency, a.Person, a.Personal)
	if got != "SECURITY_VIEWER 2h0m0s [USER_NAME] [USER_NAME CLIENT_IP ERROR_MESSAGE IP PHONE]" {
		t.Error(got)
	}
}

func TestALocalArchiveOfAccessHistoryErasesWhatDDLChanged(t *testing.T) {
	set := mustRead(t, pair(strings.NewReplacer(
		"DB.S.V", "SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY",
		"(ID INT", "(USER_NAME VARCHAR, OBJECT_MODIFIED_BY_DDL OBJECT, ID INT").Replace(fifth), sharedDown))
	a, _ := set.Catalog(Versions{Local: 1}).Archive("EVENTS")
	if got := fmt.Sprint(a.Personal); got != "[USER_NAME OBJECT_MODIFIED_BY_DDL]" {
		t.Error(got)
	}
}

func TestAFilesPersonalColumnIsNotWeakenedToAMention(t *testing.T) {
	set := mustRead(t, pair("-- histmig:personal OBJECTS_MODIFIED\n"+strings.NewReplacer(
		"DB.S.V",
		"SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY",
		"(ID INT",
		"(USER_NAME VARCHAR, OBJECTS_MODIFIED ARRAY, BASE_OBJECTS_ACCESSED ARRAY, ID INT",
	).Replace(fifth), sharedDown))
	a, _ := set.Catalog(Versions{Local: 1}).Archive("EVENTS")
	got := fmt.Sprint(a.Personal, a.Mentions)
	if got != "[USER_NAME OBJECTS_MODIFIED BASE_OBJECTS_ACCESSED] [BASE_OBJECTS_ACCESSED]" {
		t.Error(got)
	}
}

func TestEveryColumnInTheAddendaExists(t *testing.T) {
	set := mustRead(t, folder())
	set, err := set.Using(set.Optional()...)
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range set.Catalog(set.Latest()).Archives {
		v := addenda(a.Source).traits
		if lacking := slices.DeleteFunc(
			slices.Concat(v.Volatile, v.Renamed, v.Personal, v.Person, v.Mentions),
			func(name sqltext.Ident) bool {
				_, ok := a.Column(name)
				return ok
			},
		); len(lacking) > 0 ||
			a.Role == "" {
			t.Errorf("%s lacks %v, and has the role %q", a.Name, lacking, a.Role)
		}
	}
}
