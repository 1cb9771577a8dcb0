package cli

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// runLine carries out a line that needs no account, with the file as its histmig.toml.
func runLine(t *testing.T, file string, variables map[string]string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if file != "" {
		if err := os.WriteFile(defaultFile, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out, said strings.Builder
	code = Run(t.Context(), args,
		Process{Stdout: &out, Stderr: &said, Getenv: func(name string) string { return variables[name] }})
	return code, out.String(), said.String()
}

const place = "database = \"AUDIT\"\nschema = \"HISTORY\"\nwarehouse = \"WH\"\n"

func TestAFlagBeatsAVariableWhichBeatsAnEnvironmentWhichBeatsTheTop(t *testing.T) {
	const file = place + "overlap = \"4d\"\nserverless = true\n[env.dev]\n" +
		"[env.prod]\noverlap = \"5d\"\nschema = \"PROD\"\ntask_warehouse = \"BIG\"\n"
	for _, c := range []struct {
		variables map[string]string
		flags     []string
		want      []string
	}{
		{nil, []string{"--env", "dev"},
			[]string{"('overlap', '4d')", "('serverless', 'true')", "USE SCHEMA AUDIT.HISTORY"}},
		{nil, []string{"--env", "prod"},
			[]string{"('overlap', '5d')", "('serverless', 'false')", "USE SCHEMA AUDIT.PROD"}},
		{map[string]string{"HISTMIG_ENV": "prod", "HISTMIG_OVERLAP": "6d", "SNOWFLAKE_SCHEMA": "MINE"}, nil,
			[]string{"('overlap', '6d')", "USE SCHEMA AUDIT.MINE"}},
		{map[string]string{"HISTMIG_OVERLAP": "6d"}, []string{"--env", "dev", "--overlap", "7d"},
			[]string{"('overlap', '7d')"}},
	} {
		_, script, said := runLine(t, file, c.variables, append([]string{"sql", "--to", "1"}, c.flags...)...)
		for _, want := range c.want {
			if !strings.Contains(script, want) {
				t.Errorf("with %v %v the script lacks %s\n%s", c.variables, c.flags, want, said)
			}
		}
	}
}

func TestAFileAsWindowsSavesItReadsTheSame(t *testing.T) {
	const file = place + "hold = \"訴訟 26-114\"\n"
	windows := strings.ReplaceAll(file, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	_, want, _ := runLine(t, file, nil, "sql", "--to", "1")
	for _, saved := range []string{windows, "\ufeff" + windows, wide} {
		if _, got, said := runLine(t, saved, nil, "sql", "--to", "1"); got != want || !strings.Contains(got, "訴訟") {
			t.Errorf("%q gives another script\n%s", saved, said)
		}
	}
}

func TestAFaultInTheFileIsBadUsage(t *testing.T) {
	for _, c := range []struct{ file, flag, want string }{
		{"[env.dev]", "--env=prod", "histmig.toml has no [env.prod]\nIts environments are: dev"},
		{"[archive.logins]", "",
			"histmig.toml: archive.logins: there is no archive LOGINS\nThe archives are: login_history,"},
		{`with = ["secruity"]`, "", "The tracks are: cost,security"},
		{`exclude = ["query_history.end_time"]`, "",
			"histmig.toml: exclude: query_history.end_time identifies or dates"},
		{"with = [\"cost\"]\nwithout = [\"cost\"]", "", "both to --with and to --without"},
		{"version = 999", "", "histmig.toml: version: the embedded migrations end at"},
		{"yes = true", "", "yes is not a known key"},
		{"dry_run = true", "", "dry_run is not a known key"},
		{`wait = "soon"`, "", `histmig.toml: wait: "soon" is not a duration`},
		{"", "--settings=other.toml", "cannot read the settings file other.toml"},
	} {
		code, _, said := runLine(t, place+c.file, nil, strings.Fields("up "+c.flag)...)
		if code != exitUsage || !strings.Contains(said, c.want) {
			t.Errorf("%s %s: exit %d, %s", c.file, c.flag, code, said)
		}
	}
}

func TestHelpIsShortAndShowsOnlyWhatACommandUses(t *testing.T) {
	_, overview, _ := runLine(t, "", nil, "--help")
	for _, c := range commands() {
		_, help, _ := runLine(t, "", nil, c.name, "--help")
		if !strings.Contains(overview, "  "+c.name+" ") || strings.Count(help, "\n") > 40 ||
			strings.Contains(help, "--authenticator") {
			t.Errorf("the help of %s:\n%s", c.name, help)
		}
	}
	if _, help, _ := runLine(t, "", nil, "help", "connection"); !strings.Contains(help, "--authenticator METHOD") {
		t.Errorf("the help of the connection:\n%s", help)
	}
}
