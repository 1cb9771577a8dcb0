package settings

import (
	"fmt"
	"strings"
	"testing"

	"histmig/internal/snowflake/sqltext"
)

func TestAFaultInTheFileNamesTheKeyAndWhatIsAllowed(t *testing.T) {
	for text, want := range map[string]string{
		`shedule = "0 6 * * *"`: "f.toml: shedule is not a known key\nThe keys allowed " +
			"there are: schedule, timezone",
		`task-timeout = "5m"`:                "task_timeout",
		"[env.prod]\npassword = \"hunter2\"": "f.toml: env.prod.password is a secret",
		"password = hunter2":                 "f.toml: line 1 is not valid TOML",
		"[archive.login_history]\ntimezone = \"UTC\"": "allowed there are: schedule, task_timeout, " +
			"task_warehouse, overlap",
		"[env.a.archive.b]\noverlap = \"soon\"": `f.toml: env.a.archive.b.overlap: "soon" is not a duration`,
		"[env.a.env.b]":                         "env.a.env is not a known key",
		"overlap = 14":                          "overlap is empty or of the wrong type\nIt takes text in quotes",
		`serverless = "yes"`:                    "It takes true or false",
		`with = "security"`:                     "It takes a list",
		`with = [1]`:                            "It takes a list",
		`version = "20"`:                        "It takes a number",
		`version = 1.5`:                         "is not a version",
		`notify = ""`:                           "notify is empty",
		`paused_until = "2030-01-01T00:00:00Z"`: "not a known key",
		`env = "prod"`:                          "Write each as [env.NAME]",
		"[env]\nprod = 1":                       "Write each as [env.NAME]",
		"[archive.a]\n[archive.A]":              "second table for A",
		"[[archive]]":                           "Write each as [archive.NAME]",
	} {
		_, err := ParseFile("f.toml", text, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestNamingATrackRestartsItsArchivesOnlyIfAllWereStopped(t *testing.T) {
	track := Overrides{Layers: []Layer{{With: []Choice{{Track: "cost", Archives: []sqltext.Ident{"A", "B"}}}}}}
	for without, want := range map[string]string{"a": "[A]", "a,b": "[]", "a,b,c": "[C]"} {
		chosen, err := track.Resolve([]Setting{{Without, without}}, "WH")
		if err != nil || fmt.Sprint(chosen.Without) != want {
			t.Errorf("without %s: got %v (%v)", without, chosen.Without, err)
		}
	}
}

func FuzzAFileIsReadOrRefused(f *testing.F) {
	f.Add("schedule = \"0 6 * * *\"\n[env.a.archive.b]\noverlap = \"1d\"")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ParseFile("f.toml", text, nil)
		if err == nil && file == nil || err != nil && !strings.HasPrefix(err.Error(), "f.toml") {
			t.Errorf("got %v, %v", file, err)
		}
	})
}
