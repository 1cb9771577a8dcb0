//go:build cgo

package rig

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"histmig/internal/snowsim"
)

// Cut is a point at which histmig is killed: at the nth of its Steps, before that runs or with its reply lost.
type Cut struct {
	Statement int
	AfterRun  bool
}

func (c Cut) String() string {
	if c.AfterRun {
		return fmt.Sprintf("after_%d", c.Statement)
	}
	return fmt.Sprintf("before_%d", c.Statement)
}

// Cuts returns a Sample of the points in a run of that many Steps.
func Cuts(steps, sample int) []Cut {
	var cuts []Cut
	for n := 1; n <= steps; n++ {
		cuts = append(cuts, Cut{n, false}, Cut{n, true})
	}
	return Sample(cuts, sample)
}

// Steps returns the Statements without the repeats of a poll, whose number differs from run to run.
func (r *Rig) Steps(since int) []string {
	var steps []string
	for _, sql := range r.Statements(since) {
		if !repeatsPoll(steps, sql) {
			steps = append(steps, sql)
		}
	}
	return steps
}

func repeatsPoll(earlier []string, sql string) bool {
	isPoll := strings.Contains(sql, "TASK_HISTORY(") || strings.Contains(sql, "ALERT_HISTORY(")
	return isPoll && isLook(sql) && slices.Contains(earlier, sql)
}

// EachCut kills the command at each cut, in a copy of the account, and has recovers check what is to be done then.
// Kills that leave the same writes and files behind, such as those at two looks in a row, share one such check.
func (r *Rig) EachCut(t *testing.T, cuts []Cut, command []string, recovers func(*testing.T, *Rig)) {
	r.StopClock()
	var checked sync.Map
	for _, cut := range cuts {
		t.Run(cut.String(), func(t *testing.T) {
			t.Parallel()
			c := r.Copy(t)
			at, ran := c.cutOff(cut, command)
			t.Logf("cut off at: %.200s", at)
			if first, ok := checked.LoadOrStore(c.leftBehind(ran), cut); ok {
				t.Logf("this leaves what %s leaves", first)
				return
			}
			c.Pass(leaseLapsed)
			recovers(t, c)
		})
	}
}

// ofOneRun matches the times, tokens and digests in which two runs of a command differ.
var ofOneRun = regexp.MustCompile(`\d\d:\d\d:\d\d(\.\d+)?|\b[0-9a-fA-F-]{16,}\b|\b[A-Z2-7]{26}\b|'[^']*' AS HOLDER|HOLDER = '[^']*'`)

func (r *Rig) leftBehind(ran []string) string {
	var left []string
	for _, sql := range slices.DeleteFunc(ran, isLook) {
		left = append(left, ofOneRun.ReplaceAllString(sql, ""))
	}
	err := fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(os.DirFS(r.Dir), name)
		left = append(left, name+ofOneRun.ReplaceAllString(string(content), ""))
		return err
	})
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	slices.Sort(left)
	return strings.Join(left, "\n")
}

// leaseLapsed is long enough for a killed process's lease to lapse.
const leaseLapsed = 3 * time.Minute

// CutOff runs histmig, kills it at the cut, and lets its lease lapse. It returns the statement at the cut, and fails
// the test if the run ended in any other way.
func (r *Rig) CutOff(cut Cut, args ...string) string {
	r.t.Helper()
	at, _ := r.cutOff(cut, args)
	r.Pass(leaseLapsed)
	return at
}

// cutOff returns the statement at the cut, and those that the account ran.
func (r *Rig) cutOff(cut Cut, args []string) (at string, ran []string) {
	r.t.Helper()
	var mu sync.Mutex
	started := make(chan *Process, 1)
	kill := func() { _ = (<-started).Kill() }
	r.Intercept(func(request snowsim.Request) snowsim.Fault {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case at != "":
			return snowsim.Fault{Cut: true}
		case repeatsPoll(ran, request.SQL):
			return snowsim.Fault{}
		case len(ran)+1 < cut.Statement:
			ran = append(ran, request.SQL)
			return snowsim.Fault{}
		case cut.AfterRun:
			at, ran = request.SQL, append(ran, request.SQL)
			return snowsim.Fault{LoseReply: true, AfterRun: kill}
		}
		at = request.SQL
		kill()
		return snowsim.Fault{Cut: true}
	})
	process := r.Start(args...)
	started <- process
	out := process.Wait()
	r.stopIntercepting()
	mu.Lock()
	defer mu.Unlock()
	if at == "" || out.State.Exited() {
		r.t.Fatalf("histmig was not killed %s: it exited %d after %d statements\n%s", cut, out.Code, len(ran),
			out.Stderr)
	}
	return at, ran
}

// KillAtWrite runs histmig, kills it once its nth write has run, and lets its lease lapse. A command with fewer writes
// ends by itself.
func (r *Rig) KillAtWrite(n int, args ...string) Outcome {
	r.t.Helper()
	var writes atomic.Int64
	started := make(chan *Process, 1)
	r.Intercept(func(request snowsim.Request) snowsim.Fault {
		if request.Kind != snowsim.KindStatement || isLook(request.SQL) {
			return snowsim.Fault{}
		}
		nth := writes.Add(1)
		if nth == int64(n) {
			return snowsim.Fault{LoseReply: true, AfterRun: func() { _ = (<-started).Kill() }}
		}
		return snowsim.Fault{Cut: nth > int64(n)}
	})
	process := r.Start(args...)
	started <- process
	out := process.Wait()
	r.stopIntercepting()
	r.Pass(leaseLapsed)
	return out
}

// stopIntercepting first waits for the requests that a killed process has left.
func (r *Rig) stopIntercepting() {
	for slices.ContainsFunc(r.Requests(), func(request snowsim.Request) bool { return request.End.IsZero() }) {
		time.Sleep(time.Millisecond)
	}
	r.Intercept(nil)
}
