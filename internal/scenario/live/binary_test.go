//go:build live

package live_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake"
)

// stopTime lets an interrupted histmig resume its tasks and free its lock before it is killed.
const stopTime = 45 * time.Second

// run is one run of histmig. Its stderr holds each statement that it sent.
type run struct {
	args           []string
	command        *exec.Cmd
	stdout, stderr bytes.Buffer
}

// start runs histmig on the scratch schema: flags outrank every variable and file.
func (s *scratch) start(args ...string) *run {
	s.t.Helper()
	r := &run{args: args}
	target := []string{"--database", s.schema.Database.String(), "--schema", s.schema.Name.String(), "--verbose"}
	r.command = exec.CommandContext(s.ctx, rig.Binary(), slices.Concat(args, target)...)
	r.command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "HISTMIG_") || strings.HasPrefix(variable, "GITHUB_STEP_SUMMARY=")
	})
	r.command.Stdout, r.command.Stderr, r.command.WaitDelay = &r.stdout, &r.stderr, stopTime
	r.command.Cancel = func() error { return r.command.Process.Signal(os.Interrupt) }
	s.must(r.command.Start())
	s.t.Cleanup(func() { _ = r.command.Wait() }) // the schema is not dropped under a deploy
	return r
}

func (s *scratch) wait(r *run) *run {
	s.t.Helper()
	_ = r.command.Wait() // the exit code tells
	s.must(s.ctx.Err())
	s.account.Renew()
	return r
}

// attempt runs histmig to its end, whatever its exit code.
func (s *scratch) attempt(args ...string) *run {
	s.t.Helper()
	return s.wait(s.start(args...))
}

func (r *run) exitCode() int { return r.command.ProcessState.ExitCode() }

// complaint returns the last of what a failed run said, on one line.
func (r *run) complaint() string {
	said := r.stderr.String()
	if i := strings.LastIndex(said, "histmig: "); i >= 0 {
		said = said[i:]
	} else {
		said = r.stdout.String()
	}
	return fmt.Sprintf("%s exited %d: %.600s", r.args[0], r.exitCode(), snowflake.OneLine(said))
}

// finish waits for a run, and fails the test unless it exits with that code.
func (s *scratch) finish(r *run, code int) *run {
	s.t.Helper()
	if got := s.wait(r).exitCode(); got != code {
		*s.failure = failed.because("a command had the wrong exit code: %s", r.complaint())
		s.t.Fatalf("histmig %s exited %d, want %d\n%s", strings.Join(r.args, " "), got, code, r.tail())
	}
	return r
}

func (s *scratch) exits(code int, args ...string) *run {
	s.t.Helper()
	return s.finish(s.start(args...), code)
}

func (s *scratch) histmig(args ...string) *run {
	s.t.Helper()
	return s.exits(0, args...)
}

// tail returns the output, without all but the last statements.
func (r *run) tail() string {
	lines := strings.SplitAfter(r.stderr.String(), "\n")
	return strings.Join(lines[max(len(lines)-40, 0):], "") + r.stdout.String()
}

var writing = regexp.MustCompile(`(?m)^(CREATE|ALTER|DROP|INSERT|UPDATE|DELETE|MERGE|TRUNCATE|EXECUTE|GRANT|REVOKE|COMMENT) .*`)

func (r *run) writes() []string {
	return slices.DeleteFunc(writing.FindAllString(r.stderr.String(), -1),
		func(line string) bool { return strings.HasPrefix(line, "ALTER SESSION ") })
}

// look runs histmig, and fails the test if it sends a statement that writes, or leaves the schema changed.
func (s *scratch) look(args ...string) *run {
	s.t.Helper()
	before := s.shape()
	r := s.histmig(args...)
	if writes := r.writes(); len(writes) > 0 {
		s.t.Fatalf("histmig %s wrote: %q", strings.Join(args, " "), writes)
	}
	s.requireShape(before)
	return r
}

func (s *scratch) requireOutput(r *run, pattern string) {
	s.t.Helper()
	if !regexp.MustCompile(pattern).MatchString(r.stdout.String() + r.stderr.String()) {
		s.t.Fatalf("histmig %s printed nothing like %s\n%s", strings.Join(r.args, " "), pattern, r.tail())
	}
}

// result returns the result of a run with --json.
func result[R any](s *scratch, r *run) R {
	s.t.Helper()
	var document struct{ Result R }
	s.must(json.Unmarshal(r.stdout.Bytes(), &document))
	return document.Result
}

// shape describes what a deploy leaves, but for the archives' rows, which go on growing.
func (s *scratch) shape() []string {
	s.t.Helper()
	in := " IN SCHEMA " + s.schema.String()
	objects := s.show("SHOW OBJECTS"+in, "name")
	lines := slices.Concat(objects,
		s.show("SHOW TASKS"+in, "name", "id", "state", "warehouse", "schedule", "condition", "comment", "definition"))
	for _, name := range s.show("SHOW TASKS"+in, "name") {
		for _, parameter := range s.show("SHOW PARAMETERS IN TASK "+s.schema.String()+"."+name, "level", "key",
			"value") {
			if strings.HasPrefix(parameter, "TASK|") {
				lines = append(lines, name+"|"+parameter)
			}
		}
	}
	if slices.Contains(objects, string(ledger.LogTable)) {
		lines = slices.Concat(lines,
			s.column("SELECT 'log entries: ' || TO_VARCHAR(COUNT(*)) FROM %s", s.schema.Object(ledger.LogTable)),
			s.column("SELECT NAME || '=' || VALUE FROM %s", s.schema.Object(ledger.SettingsTable)))
	}
	return lines
}

func (s *scratch) requireShape(want []string) {
	s.t.Helper()
	only := func(these, those []string) []string {
		return slices.DeleteFunc(slices.Clone(these), func(line string) bool { return slices.Contains(those, line) })
	}
	got := s.shape()
	if added, lost := only(got, want), only(want, got); len(added)+len(lost) > 0 {
		s.t.Fatalf("the schema has changed\n now %.300q\n was %.300q", added, lost)
	}
}

// requireTasks fails the test unless the schema has a task for each archive, with that value in a column of SHOW TASKS.
func (s *scratch) requireTasks(column, value string) {
	s.t.Helper()
	got := s.show("SHOW TASKS IN SCHEMA "+s.schema.String(), column)
	if want := slices.Repeat([]string{value}, len(s.archives())); !slices.Equal(got, want) {
		s.t.Fatalf("the tasks' %s is %q, want %q", column, got, want)
	}
}
