//go:build outside && cgo

package outside_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"histmig/internal/audit/chain"
	"histmig/internal/command/export"
	"histmig/internal/days"
	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

func TestAPythonCheckerGetsTheSealedDigests(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	stages, local := t.TempDir(), t.TempDir()
	r := rig.New(t, snowsim.Options{Days: 6, QueriesPerDay: 100, Stages: stages})
	r.Vars = append(r.Vars, "HISTMIG_DIR="+local, "HISTMIG_STAGE=AUDIT.PUBLIC.VAULT")
	r.Script(recipe.OdditiesView + recipe.OdditiesRows + `CREATE STAGE AUDIT.PUBLIC.VAULT;
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP, USER_NAME)
		SELECT column1, DATEADD(DAY, column1, CURRENT_TIMESTAMP()), 'ANN' FROM VALUES (-362), (-100)`)
	must(recipe.WriteOddities(local))
	r.Histmig("up")
	r.Histmig("verify", "--seal", "--write-head", "head.json")
	r.Histmig("export")
	r.Pass(10 * days.Day)
	r.Histmig("erase", "--user", "ann", "--drop-data", "--reason", "asked", "--yes")
	r.Histmig("expire", "--keep", "367d", "--drop-data", "--reason", "policy", "--yes")
	r.Histmig("verify", "--seal")
	folder, head := filepath.Join(stages, "AUDIT.PUBLIC.VAULT"), filepath.Join(r.Dir, "head.json")
	for _, name := range rig.Result[export.Result](r, 0, "export").Replaced {
		must(os.Remove(filepath.Join(folder, name)))
	}

	requireFault := func(cause string) {
		t.Helper()
		checker := exec.CommandContext(t.Context(), *python, "-I", "-B", "check_export.py", folder, head)
		checker.Env = []string{}
		out, _ := checker.CombinedOutput()
		if checker.ProcessState.ExitCode() != 3 || !bytes.Contains(out, []byte(cause)) {
			t.Errorf("Python should fail with %q, and said: %s", cause, out)
		}
	}
	requireFault("the head does not approve")
	r.Histmig("verify", "--head", head, "--write-head", head, "--accept", "agreed")
	r.Script(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY (EVENT_ID, EVENT_TIMESTAMP)
		SELECT -1, DATEADD(DAY, -12, CURRENT_TIMESTAMP())`)
	r.Histmig("verify", "--fix")
	r.Histmig("export")
	requireFault("again, and the head does not cover it")
	r.Histmig("verify", "--head", head, "--write-head", head)
	for _, name := range rig.Result[export.Result](r, 0, "export").Replaced {
		must(os.Remove(filepath.Join(folder, name)))
	}

	var stored chain.Chain
	for _, text := range r.Rows("SELECT ENTRY FROM HISTMIG_CHAIN ORDER BY SEQUENCE_NUMBER") {
		must(stored.Add(text))
	}
	want, got := map[string]string{}, map[string]string{}
	for name, seals := range stored.Seals() {
		for _, seal := range seals.WithRows() {
			want[string(name)+" "+seal.Date.String()] = seal.Digest.String()
		}
	}
	must(json.Unmarshal(runPython(t, nil, "", "check_export.py", folder, head), &got))
	if len(want) < 20 || !maps.Equal(got, want) {
		t.Errorf("Python has %d digests and the chain %d:\n got %v\nwant %v", len(got), len(want), got, want)
	}

	manual, err := os.ReadFile("../../../docs/move.md")
	must(err)
	query := strings.ReplaceAll(regexp.MustCompile(`(?s)SELECT USER_NAME.*?;`).FindString(string(manual)), "copy/",
		folder+"/")
	users := runPython(t, nil,
		"SELECT COUNT(USER_NAME) FROM ("+strings.TrimSuffix(query, ";")+") WHERE LAST_LOGIN IS NOT NULL", "-c",
		"import sys, duckdb; print(duckdb.sql(sys.stdin.read()).fetchall()[0][0])")
	if want := r.Rows("SELECT COUNT(DISTINCT USER_NAME) FROM LOGIN_HISTORY WHERE EVENT_TIMESTAMP < '%s'",
		stored.Seals().Of("LOGIN_HISTORY").End()); string(bytes.TrimSpace(users)) != want[0] {
		t.Errorf("the manual's query finds %s users, want %s", users, want)
	}

	odd, err := filepath.Glob(filepath.Join(folder, "ODDITIES", "*", "*"))
	must(err)
	data, err := os.ReadFile(odd[0])
	must(err)
	must(os.WriteFile(odd[0], bytes.Replace(data, []byte("000Z"), []byte("001Z"), 1), 0o600))
	r.Exits(3, "verify", "--export", folder)
	requireFault("other values")
}

func (tr *tour) export() {
	local := tr.t.TempDir()
	if err := recipe.WriteOddities(local); err != nil {
		tr.t.Fatal(err)
	}
	tr.Vars = append(tr.Vars, "HISTMIG_DIR="+local, "HISTMIG_STAGE=AUDIT.PUBLIC.VAULT/prod")
	tr.Script(recipe.OdditiesView + recipe.OdditiesRows + "CREATE STAGE AUDIT.PUBLIC.VAULT")
	tr.print("grants")
	tr.run(0, "up")
	tr.run(0, "verify --seal")
	tr.run(0, "export")
	tr.Script("DELETE FROM ODDITIES")
	tr.run(0, "restore")
}
