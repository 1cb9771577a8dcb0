// Package cli turns a command line into a call of another package, and its result into text or JSON.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// command is one of histmig's commands.
type command struct {
	name, group, summary string
	arguments            string // as help shows them: "[N]" is optional, "V" is required
	description          string
	options              []option
	shows                []string // the shared flags, or groups of them, that its help spells out
	run                  func(*invocation) (output, error)
}

func commands() []command {
	return []command{
		upCommand(), downCommand(), pauseCommand(), resumeCommand(), adoptCommand(),
		statusCommand(), verifyCommand(), reportCommand(), settingsCommand(),
		exportCommand(), restoreCommand(), eraseCommand(), expireCommand(),
		grantsCommand(), sqlCommand(), newCommand(), completionCommand(),
		forceCommand(), unlockCommand(),
	}
}

// Run carries out a command line, without the program's name, and returns the exit code.
func Run(ctx context.Context, args []string, p Process) int {
	p.Stdout = &patientWriter{ctx: ctx, out: p.Stdout}
	p.Stderr = &patientWriter{ctx: ctx, out: p.Stderr}
	in := newInvocation(ctx, p)
	// for errors in the line itself; it is read properly later
	in.json, _ = strconv.ParseBool(p.Getenv(variableOf("json")))
	in.json = in.json || slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
	ran, out := false, output{}
	app := newApp(p, func(c command, line *cli.Context) (err error) {
		ran = true
		out, err = in.run(c, line)
		return err
	})
	line, ignored, err := reorder(args, commands())
	in.progress.WarnAll(ignored)
	if len(line) > 0 && !strings.HasPrefix(line[0], "-") {
		in.command = line[0]
	}
	if slices.Equal(line, []string{"--version"}) {
		return in.finish(present(&build{Version: p.Version}, nil, (*build).text))
	}
	if err == nil {
		err = app.RunContext(ctx, append([]string{"histmig"}, line...))
	}
	if !ran && err == nil {
		return exitDone // it showed help
	}
	return in.finish(out, err)
}

// build is the result of --version.
type build struct {
	Version string `json:"version"`
}

func (b *build) text() string { return "histmig version " + b.Version + "\n" }

func newApp(p Process, run func(command, *cli.Context) error) *cli.App {
	app := &cli.App{
		Name:                      "histmig",
		CustomAppHelpTemplate:     appHelp(),
		Writer:                    p.Stdout,
		ErrWriter:                 p.Stderr,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	for _, c := range append(commands(), connectionTopic()) {
		entry := &cli.Command{
			Name:               c.name,
			CustomHelpTemplate: c.help(),
			HideHelpCommand:    true,
			OnUsageError: func(_ *cli.Context, err error, _ bool) error {
				return errors.Join(err, seeHelp(c.name))
			},
			Action: func(line *cli.Context) error { return run(c, line) },
		}
		for _, o := range c.allOptions() {
			entry.Flags = append(entry.Flags, o.flag())
		}
		app.Commands = append(app.Commands, entry)
	}
	return app
}

func seeHelp(command string) error {
	return fmt.Errorf("See: %s", strings.Join(strings.Fields("histmig "+command+" --help"), " "))
}

func (c command) allOptions() []option { return slices.Concat(c.options, outputOptions()) }
