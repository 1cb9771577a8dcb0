//go:build cgo

// Package walk takes an account through random events and commands, and holds it against a model after each.
// model.go has the model, steps.go what can happen, and checks.go what must be true.
package walk

import (
	"embed"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

//go:embed local
var migrations embed.FS

const (
	views = "SNOWFLAKE.ACCOUNT_USAGE."
	stage = "AUDIT.PUBLIC.VAULT/prod"

	createStage = "CREATE STAGE AUDIT.PUBLIC.VAULT URL = 's3://vault/'"
	createView  = `CREATE TABLE %s%s (ID NUMBER, HAPPENED TIMESTAMP_LTZ(6), USER_NAME VARCHAR, ADDRESS VARCHAR,
		AMOUNT NUMBER, PLACE VARCHAR, CLIENT VARCHAR)`
)

// walk is one account's story.
type walk struct {
	model
	t      *testing.T
	r      *rig.Rig
	random *rand.Rand
	bucket string
	// other is a second account, which restores the export. It is nil until it is needed.
	other *rig.Rig
	story []string
}

// Run takes that many steps. They follow from the test's name and the rig's seed.
func Run(t *testing.T, length int) {
	w := &walk{model: newModel(), t: t, random: rig.Random(t.Name()), bucket: t.TempDir()}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("HISTMIG_TEST_SEED=%s, %s:\n%s", rig.Seed(), t.Name(), strings.Join(w.story, "\n"))
		}
	})
	w.begin()
	for n := 1; n <= length; n++ {
		w.pass(time.Hour)
		w.tell("-- step %d, at %s", n, w.r.Now().UTC().Format(time.DateTime))
		w.takeStep()
	}
	w.tell("-- the end")
	w.export()
	w.forge()
}

func (w *walk) takeStep() {
	var lots []step
	for _, s := range steps() {
		lots = append(lots, slices.Repeat([]step{s}, s.weight)...)
	}
	s := pick(w, lots)
	for !s.take(w) {
		s = pick(w, lots)
	}
	w.checkRows()
	if s.audited {
		w.checkAudit()
	}
}

// begin installs three archives, whose oldest rows Snowflake is about to forget.
func (w *walk) begin() {
	w.r = w.newAccount(snowsim.Options{})
	for _, a := range w.events() {
		w.r.Rows(createView, views, a.name)
	}
	for _, name := range []string{"ANN", "BOB", "CLEO", "DEV"} {
		w.hire(name, w.r.Now().Add(-400*day))
	}
	for _, age := range []int{361, 355, 340, 90, 10, 6, 1} {
		for _, a := range w.events() {
			w.happen(a, w.r.Now().Add(-time.Duration(age)*day))
		}
	}
	w.up()
	w.loaded()
	w.histmig("verify", "--seal", "--write-head", "head.json")
	w.checkRows()
	w.seal(w.r.Now())
}

func (w *walk) newAccount(options snowsim.Options) *rig.Rig {
	options.Arrow = true
	options.Stages = w.bucket
	r := rig.New(w.t, options)
	r.Rows(createStage)
	w.must(os.CopyFS(r.Dir, migrations))
	const settings = "version = 0\ndir = 'local'\nschedule = '0 6 * * MON'\nstage = '" + stage + "'\n"
	w.must(os.WriteFile(filepath.Join(r.Dir, "histmig.toml"), []byte(settings), 0o600))
	return r
}

// pass moves the clock to twenty past an hour, so that no task falls due during a command.
func (w *walk) pass(d time.Duration) {
	from := w.r.Now().UTC().Truncate(time.Hour)
	w.r.Pass(from.Add(d + 20*time.Minute).Sub(w.r.Now()))
	ran := false
	for at := from.Add(time.Hour); at.Before(w.r.Now()); at = at.Add(time.Hour) {
		if at.Weekday() == time.Monday && at.Hour() == 6 {
			ran = true
			for _, a := range w.archives() {
				w.taskRuns(a, at)
			}
		}
	}
	for _, r := range w.rows {
		if r.archive != w.users && r.inView && w.r.Now().Sub(r.at) > retention {
			r.inView = false
			w.sql("DELETE FROM %s%s WHERE ID = %d", views, r.archive.name, r.id)
		}
	}
	if ran {
		w.tell("the tasks ran")
		w.checkRows()
	}
}

// histmig runs a command that must succeed. One in five is first killed at some write.
func (w *walk) histmig(args ...string) rig.Outcome {
	w.t.Helper()
	if w.oneIn(5) {
		write := 1 + w.random.IntN(9)
		w.tell("killed at write %d: histmig %s", write, strings.Join(args, " "))
		out := w.r.KillAtWrite(write, args...)
		if out.Code == 0 {
			return out
		}
	}
	w.tell("histmig %s", strings.Join(args, " "))
	return w.r.Histmig(args...)
}

func (w *walk) sql(format string, args ...any) {
	w.t.Helper()
	w.tell(format, args...)
	w.r.Rows(format, args...)
}

func (w *walk) tell(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf(format, args...))
}

func (w *walk) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *walk) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func pick[T any](w *walk, choices []T) T { return choices[w.random.IntN(len(choices))] }

func literal(at time.Time) string { return at.UTC().Format("'2006-01-02 15:04:05 +00:00'") }
