//go:build outside && cgo

package outside_test

import (
	"slices"
	"testing"

	"histmig/internal/command/deploy"
	"histmig/internal/migration"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

func TestUpConvergesAfterThePythonConnectorRunsTheScript(t *testing.T) {
	for name, args := range map[string][]string{
		"with comments":    {"run_script.py"},
		"without comments": {"run_script.py", "--remove-comments"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t, snowsim.Options{Days: 10, QueriesPerDay: 100})
			script := r.Histmig("sql").Stdout
			runPython(t, r.Vars, script, args...)
			r.Pass(0)

			want, err := migration.Split(script)
			if got := len(r.Statements(0)); err != nil || got != len(want) {
				t.Errorf("the connector sent %d statements, and histmig splits the script into %d (%v)", got, len(want),
					err)
			}
			mark := len(r.Requests())
			if up := rig.Result[deploy.Result](r, 0, "up"); len(up.Migrations) > 0 {
				t.Errorf("up applied %v", up.Migrations)
			}
			if writes := r.Writes(mark); len(writes) > 0 {
				t.Errorf("up had %d writes to make, first: %s", len(writes), writes[0])
			}
			if states := r.Show("SHOW TASKS", "state"); !slices.Equal(states,
				slices.Repeat([]string{"started"}, len(rig.Archives()))) {
				t.Errorf("the tasks are %q", states)
			}
			for _, archive := range rig.Archives() {
				r.RequireEqual(archive, "BIND_VALUES")
			}
		})
	}
}
