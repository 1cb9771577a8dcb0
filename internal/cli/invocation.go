package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/urfave/cli/v2"

	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/connect"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// invocation is one run of one command.
type invocation struct {
	line
	ctx      context.Context
	process  Process
	progress *terminal.Progress
	command  string
	json     bool

	asked      settings.Overrides // set by the prologue
	connection connect.Connection
	login      snowflake.Login
	account    *snowflake.Account
	// settled is set once all input is checked. An error before that is one of usage.
	settled bool
}

func newInvocation(ctx context.Context, p Process) *invocation {
	in := &invocation{ctx: ctx, process: p}
	in.progress = terminal.NewProgress(p.Stderr, p.Animate, func(text string) string { return in.login.Redact(text) })
	return in
}

func (in *invocation) run(c command, context *cli.Context) (output, error) {
	in.line = line{context: context, options: c.allOptions(), getenv: in.process.Getenv}
	in.json = in.on("json")
	if slices.ContainsFunc(in.options, func(o option) bool { return o.name == "settings" }) {
		if err := in.readFile(); err != nil {
			return output{}, err
		}
	}
	strict := in.on("strict")
	out, err := c.run(in)
	if in.account != nil {
		in.account.Close()
	}
	n := len(in.progress.Warnings()) + out.findings
	if strict && err == nil && n > 0 && !out.ungated {
		err = problemf("found %s, and --strict is set", terminal.Plural(n, "warning"))
	}
	return out, err
}

// warehouse returns the connection's warehouse, for the commands that cannot ask the account for the user's default.
func (in *invocation) warehouse() sqltext.Ident {
	name, _ := sqltext.ParseIdent(in.connection.Warehouse) // checked by newRunner
	if chosen, err := in.asked.Resolve(nil, ""); err == nil {
		name = cmp.Or(name, chosen.TaskWarehouse)
	}
	if name == "" {
		in.failf("no warehouse is set\nGive --warehouse, SNOWFLAKE_WAREHOUSE, or warehouse in the connection's file")
	}
	return name
}

func (in *invocation) machine() connect.Machine {
	m := connect.Machine{
		Context: in.ctx,
		Getenv:  in.process.Getenv,
		GOOS:    runtime.GOOS,
		Warn:    func(text string) { in.progress.Warnf("%s", text) },
	}
	if in.process.Ask != nil {
		m.Prompt = func(question string) (string, error) { return in.process.Ask(in.ctx, question, true) }
	}
	return m
}

// settle returns the first mistake in the flags. Call it, or logIn, after reading them all.
func (in *invocation) settle() error {
	in.settled = in.err == nil
	return in.err
}

// refuseDryRunVariable is for a repair. A job may set the variable for all its commands, and would take a repair that
// was only printed for one that was made.
func (in *invocation) refuseDryRunVariable() {
	if _, source := in.given("dry-run"); in.on("dry-run") && source != "--dry-run" {
		in.failf("%s is set, and %s would change nothing\nUnset it to go on, or give --dry-run", source, in.command)
	}
}

// problem is the error of a command that looked and found something wrong.
type problem struct{ error }

func problemf(format string, args ...any) error { return problem{fmt.Errorf(format, args...)} }

func (in *invocation) exitCode(err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.As(err, new(problem)):
		return exitProblem
	case !in.settled && in.ctx.Err() == nil:
		return exitUsage
	}
	return exitFailed
}
