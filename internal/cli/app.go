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
	run                  func(*invocation) (output, error)
}

const (
	groupDeploy = "1. Deploy"
	groupLook   = "2. Look"
	groupSetUp  = "3. Set up"
	groupRepair = "4. Repair"
)

func commands() []command {
	return []command{
		upCommand(), downCommand(), adoptCommand(),
		statusCommand(), verifyCommand(), reportCommand(),
		grantsCommand(), sqlCommand(), newCommand(), completionCommand(),
		forceCommand(), unlockCommand(),
	}
}

const overview = `Examples, in working order:

  histmig grants              print the script that an administrator runs once
  histmig up --dry-run        show the SQL
  histmig up                  create, fill and start the archives
  histmig status --check      fail if an archive has stalled
  histmig verify --seal       show that nothing is missing, and record it
  histmig report              monthly error rates of loads and tasks

The connection comes from flags, the Snowflake CLI's files and SNOWFLAKE_* variables.
Exit codes: 0 done, 1 failed, 2 bad usage or configuration, 3 looked and found a problem.`

// Run carries out a command line, without the program's name, and returns the exit code.
func Run(ctx context.Context, args []string, p Process) int {
	in := newInvocation(ctx, p)
	in.json, _ = strconv.ParseBool(p.Getenv(variableOf("json"))) // for errors in the line itself; it is read properly later
	in.json = in.json || slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
	ran, out := false, output{}
	app := newApp(p, func(c command, line *cli.Context) (err error) {
		ran = true
		out, err = in.run(c, line)
		return err
	})
	line, err := reorder(args, commands())
	if len(line) > 0 && !strings.HasPrefix(line[0], "-") {
		in.command = line[0]
	}
	if slices.Equal(line, []string{"--version"}) {
		return in.finish(present(&build{Version: p.Version}, nil, func(b *build) string { return "histmig version " + b.Version + "\n" }))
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

func newApp(p Process, run func(command, *cli.Context) error) *cli.App {
	app := &cli.App{
		Name:                      "histmig",
		HelpName:                  "histmig",
		Usage:                     "keep Snowflake's login, query, COPY and task history for good",
		UsageText:                 "histmig COMMAND [ARGUMENT] [FLAGS]",
		Description:               overview,
		Version:                   p.Version,
		Writer:                    p.Stdout,
		ErrWriter:                 p.Stderr,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	for _, c := range commands() {
		entry := &cli.Command{
			Name:            c.name,
			Category:        c.group,
			Usage:           c.summary,
			UsageText:       strings.Join(strings.Fields("histmig "+c.name+" "+c.arguments+" [FLAGS]"), " "),
			Description:     c.description,
			HideHelpCommand: true,
			OnUsageError:    func(_ *cli.Context, err error, _ bool) error { return errors.Join(err, seeHelp(c.name)) },
			Action:          func(line *cli.Context) error { return run(c, line) },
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
