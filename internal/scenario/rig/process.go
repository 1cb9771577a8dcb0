//go:build cgo

package rig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
)

// Outcome is how a run of histmig ended. Code is -1 if it was killed.
type Outcome struct {
	Code           int
	Stdout, Stderr string
	State          *os.ProcessState
}

// Process is a run of histmig under way.
type Process struct {
	*os.Process
	command        *exec.Cmd
	stdout, stderr bytes.Buffer
}

// Start starts histmig, with no terminal and nothing of the test's own environment.
func (r *Rig) Start(args ...string) *Process {
	r.t.Helper()
	p := &Process{command: exec.Command(cmp.Or(r.Program, Binary()), args...)}
	p.command.Dir, p.command.Env, p.command.Stdout, p.command.Stderr = r.Dir, r.Vars, &p.stdout, &p.stderr
	if err := p.command.Start(); err != nil {
		r.t.Fatalf("cannot start histmig: %v", err)
	}
	p.Process = p.command.Process
	r.t.Cleanup(func() { _ = p.Kill() })
	return p
}

// Wait waits for the run to end.
func (p *Process) Wait() Outcome {
	_ = p.command.Wait() // the exit code tells
	state := p.command.ProcessState
	return Outcome{Code: state.ExitCode(), Stdout: p.stdout.String(), Stderr: p.stderr.String(), State: state}
}

// Exits runs histmig, and fails the test unless it exits with that code.
func (r *Rig) Exits(code int, args ...string) Outcome {
	r.t.Helper()
	out := r.Start(args...).Wait()
	if out.Code != code {
		r.t.Fatalf("histmig %s exited %d, want %d\n%s%s", strings.Join(args, " "), out.Code, code, out.Stdout,
			out.Stderr)
	}
	return out
}

// Histmig runs histmig, and fails the test unless it exits 0.
func (r *Rig) Histmig(args ...string) Outcome {
	r.t.Helper()
	return r.Exits(0, args...)
}

// Result runs histmig with --json, expects that exit code, and returns the document's result.
func Result[R any](r *Rig, code int, args ...string) R {
	r.t.Helper()
	var document struct{ Result R }
	if err := json.Unmarshal([]byte(r.Exits(code, append(args, "--json")...).Stdout), &document); err != nil {
		r.t.Fatalf("histmig %s printed no JSON document: %v", strings.Join(args, " "), err)
	}
	return document.Result
}
