//go:build cgo

// Snowsim is a stand-in for a Snowflake account, on loopback.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"histmig/internal/snowsim"
	"histmig/internal/snowsim/protocol"
)

const usage = `snowsim is a stand-in for a Snowflake account, on this machine only. It forgets everything when it stops.

Usage:
  snowsim [FLAGS]                 print the variables that connect to it, then serve until stopped
  snowsim [FLAGS] -- COMMAND...   run a command, such as a shell, with those variables; exit with its code
  snowsim sql STATEMENT...        run statements on the snowsim that the variables name
  snowsim sql < FILE              the same, for a script
  snowsim advance 36h             move its clock on, running each task and alert on the way; 7d is 7 days

Flags:
  --account NAME       the account's name, so that two can differ (default SNOWSIM)
  --listen HOST:PORT   a loopback address; port 0 picks a free one (default 127.0.0.1:0)
  --days N             days of sample history, ending now; 0 for none (default 365)
  --start TIME         what its clock shows at first, as 2027-01-13T14:20:00Z (default: the real time)
  --standard           a Standard Edition account, whose ACCESS_HISTORY is empty
  --stages DIR         keep the files of the stage D.S.N in DIR/D.S.N/; two accounts may share DIR
  --arrow              answer queries in Arrow, as Snowflake does, rather than JSON
  --latency DURATION   delay every request, by 50ms for instance

Example:
  snowsim -- "$SHELL"
  snowsim sql 'SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY'
`

// usageError is a mistake on the command line.
type usageError struct{ error }

// exitCode is the exit code of a command, which has spoken for itself.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	err := run(os.Args[1:])
	var code exitCode
	switch {
	case err == nil, errors.As(err, &code):
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case errors.As(err, new(usageError)):
		fmt.Fprintf(os.Stderr, "snowsim: %v\nRun: snowsim --help\n", err)
		code = 2
	default:
		fmt.Fprintf(os.Stderr, "snowsim: %v\n", err)
		code = 1
	}
	os.Exit(int(code))
}

func run(args []string) error {
	if len(args) > 0 && args[0] == "sql" {
		return runSQL(args[1:])
	}
	if len(args) > 0 && args[0] == "advance" {
		return runAdvance(args[1:])
	}
	options, command, err := parse(args)
	if err != nil {
		return err
	}
	return serve(options, command)
}

var accountName = regexp.MustCompile(`^[A-Za-z]\w{0,254}$`)

func parse(args []string) (options snowsim.Options, command []string, err error) {
	flags := flag.NewFlagSet("snowsim", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&options.Account, "account", snowsim.Account, "")
	flags.StringVar(&options.Listen, "listen", "127.0.0.1:0", "")
	flags.IntVar(&options.Days, "days", 365, "")
	flags.TextVar(&options.Start, "start", time.Time{}, "")
	flags.BoolVar(&options.Standard, "standard", false, "")
	flags.StringVar(&options.Stages, "stages", "", "")
	flags.BoolVar(&options.Arrow, "arrow", false, "")
	flags.DurationVar(&options.Latency, "latency", 0, "")
	err = flags.Parse(args)
	command = flags.Args()
	parsed := args[:len(args)-len(command)]
	dashes := len(parsed) > 0 && parsed[len(parsed)-1] == "--"
	switch {
	case err == nil && len(command) > 0 && !dashes:
		err = fmt.Errorf("unexpected argument %q: put -- before a command, and no flags before sql or advance",
			command[0])
	case err == nil && len(command) == 0 && dashes:
		err = errors.New("no command after --")
	case err == nil && (options.Days < 0 || options.Latency < 0):
		err = errors.New("--days and --latency cannot be negative")
	case err == nil && !accountName.MatchString(options.Account):
		err = fmt.Errorf("--account %q: give a letter, and then letters, digits or underscores", options.Account)
	case errors.Is(err, flag.ErrHelp):
		return options, nil, err
	case err == nil:
		if _, err = protocol.LoopbackAddress(options.Listen); err == nil {
			return options, command, nil
		}
	}
	return options, nil, usageError{err}
}
