//go:build live

// Package live_test runs the real binary, and probes what it relies on, in a scratch schema of the account that the
// usual variables or connection file name. It stages nothing in the account's views, which move while it runs.
package live_test

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"testing"
	"time"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

const notice = `
Account %s at %s, role %s, warehouse %s.

This makes the schema %s, and one with _2 after that name.
It works only there, and drops them, also after a failure or Ctrl-C.
%s
The database's future grants apply to the copies, which are billed as storage until Time Travel and Fail-safe end.
The warehouse runs throughout. An X-Small bills 1 to 1.35 credits an hour.

Should this process be killed, run: DROP SCHEMA IF EXISTS %[5]s CASCADE; DROP SCHEMA IF EXISTS %[5]s_2 CASCADE;

`

const (
	shortWork = `It copies the account's year of logins there. Allow five minutes on a trial account (an estimate).`
	wholeWork = `It copies the account's year of login, query, COPY and task history there, query text included:
the queries once, and the rest twice. It reads the views several times more.
If HISTMIG_LIVE_LOCKED_STAGE names a stage, a few small files of made-up rows stay there.
Allow half an hour for a small account (an estimate), and more as its history grows.`
)

// timeToRead is how long the notice stands before anything is sent to another machine.
const timeToRead = 15 * time.Second

var version = flag.String("version", "dev", "the version of histmig, for the summary")

// closing is printed after all that the testing package prints, which may name the account's objects.
var closing string

func TestMain(m *testing.M) {
	code := rig.Run(m)
	fmt.Print(closing)
	os.Exit(code)
}

func TestLive(t *testing.T) {
	// Later signals are swallowed too, and so is a closed pipe, so that nothing cuts the dropping of the schema short.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	t.Cleanup(stop)

	s := newScratch(ctx, t)
	s.announce()
	began := time.Now()
	s.create()
	outcomes := s.runSteps()
	closing = summary(*version, time.Since(began), outcomes)

	var rows [][]string
	for _, o := range outcomes {
		rows = append(rows, []string{string(o.verdict), string(o.name), terminal.Inline(s.login.Redact(o.why))})
	}
	fmt.Printf("\nOn %s:\n%s\n", s.login.Host, terminal.Table([]string{"VERDICT", "OF", "EVIDENCE"}, rows))
	if ctx.Err() != nil {
		t.Fatal("interrupted")
	}
	for _, needed := range []verdict{passed, confirmed} {
		if !slices.ContainsFunc(outcomes, func(o outcome) bool { return o.verdict == needed }) {
			t.Errorf("nothing was %s, so this run shows nothing", needed)
		}
	}
}

// runSteps tries the task's body first, since no install works without it.
func (s *scratch) runSteps() []outcome {
	if testing.Short() {
		return s.takeEach(slices.Concat(firstProbes(), []step{{"the logins' archive is installed", smallInstall}}))
	}
	first := s.takeEach(firstProbes())
	s.empty()
	rowsAreFinal := step{"a row in the mode append is final", s.noteRows()}
	scenarios := s.runScenarios()
	rest := s.takeEach(append(otherProbes(), rowsAreFinal)) // last, to give the rows time to change
	return slices.Concat(first, scenarios, rest)
}

func (s *scratch) announce() {
	work := wholeWork
	if testing.Short() {
		work = shortWork
	}
	role, warehouse := orDefault(s.login.Role), orDefault(s.login.Warehouse)
	fmt.Printf(notice, s.login.Account, s.login.Host, role, warehouse, s.schema, work)
	if !snowflake.IsLoopback(s.login.Host) {
		fmt.Printf("Starting in %s. Press Ctrl-C to send nothing.\n", timeToRead)
		s.must(snowflake.Pause(s.ctx, timeToRead))
	}
}

func orDefault(name string) string {
	if name == "" {
		return "the user's default"
	}
	return name
}
