//go:build cgo

package scenario_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"histmig/internal/cli"
	"histmig/internal/scenario/rig"
)

// The command runs in this process, which can stand in for a terminal.
func TestEraseAsksBeforeItLocksOrWrites(t *testing.T) {
	t.Parallel()
	r := sealed(t)
	args := erase[:slices.Index(erase, "--yes")]
	for _, c := range []struct {
		answer       string
		code, erased int
	}{{"no", 1, 0}, {"yes", 0, 3}} {
		var out strings.Builder
		mark := len(r.Statements(0))
		process := cli.Process{Stdout: &out, Stderr: &out, Getenv: variablesOf(r)}
		process.Ask = func(context.Context, string, bool) (string, error) {
			if writes := r.Writes(mark); len(writes) > 0 || !strings.Contains(out.String(), "LOGIN_HISTORY") {
				t.Errorf("it asks after sending %q and showing:\n%s", writes, &out)
			}
			return c.answer, nil
		}
		code := cli.Run(t.Context(), args, process)
		erased := r.Count("SELECT COUNT(*) FROM LOGIN_HISTORY WHERE USER_NAME = '[erased]'")
		if code != c.code || erased != c.erased {
			t.Errorf("%s: exit %d, and %d rows erased:\n%s", c.answer, code, erased, &out)
		}
	}
}

func TestEraseAsksAboutADayThatItWillFirstComplete(t *testing.T) {
	t.Parallel()
	r := sealed(t)
	r.Rows("UPDATE LOGIN_HISTORY SET CLIENT_IP = NULL WHERE EVENT_TIMESTAMP > DATEADD(DAY, -300, CURRENT_TIMESTAMP())")
	var out strings.Builder
	process := cli.Process{Stdout: &out, Stderr: &out, Getenv: variablesOf(r)}
	process.Ask = func(context.Context, string, bool) (string, error) { return "yes", nil }
	code := cli.Run(t.Context(), erase[:slices.Index(erase, "--yes")], process)
	if erased := r.Count("SELECT COUNT(*) FROM LOGIN_HISTORY WHERE CLIENT_IP = '[erased]'"); code != 0 || erased != 3 {
		t.Errorf("exit %d, and %d rows erased:\n%s", code, erased, &out)
	}
}

func variablesOf(r *rig.Rig) func(string) string {
	vars := map[string]string{}
	for _, assignment := range r.Vars {
		name, value, _ := strings.Cut(assignment, "=")
		vars[name] = value
	}
	return func(name string) string { return vars[name] }
}
