package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"histmig/internal/account/action"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/connect"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
	"histmig/migrations"
)

// invocation is one run of one command.
type invocation struct {
	line
	ctx      context.Context
	process  Process
	progress *terminal.Progress
	command  string
	json     bool

	asked      settings.Overrides // set by target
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
	if n := len(in.progress.Warnings()) + out.findings; strict && err == nil && n > 0 && !out.ungated {
		err = problemf("found %s, and --strict is set", terminal.Plural(n, "warning"))
	}
	return out, err
}

// target reads the migrations and the connection's settings, and connects to nothing.
func (in *invocation) target() (action.Writer, error) {
	dir := in.text("dir")
	if _, err := os.Stat(dir); dir != "" && errors.Is(err, fs.ErrNotExist) && in.undoesLocal() { // git removes a folder with its last file
		in.progress.Warnf("the folder %s is gone, so the ledger's copies of its files are used", dir)
		dir = ""
	}
	set, err := readMigrations(dir)
	if err != nil {
		return action.Writer{}, err
	}
	return in.targetWith(set)
}

func (in *invocation) targetWith(set *migration.Set) (t action.Writer, err error) {
	for _, warning := range set.Warnings() {
		in.progress.Warnf("--dir: %s", warning)
	}
	t = action.Writer{
		Site:        inspect.Site{Progress: in.progress, Scope: inspect.Scope{Migrations: set, Flags: in.targetFlags(), HasDir: in.has("dir")}},
		Actor:       ledger.Actor{Holder: in.process.holder(), Binary: in.process.Version},
		LockTimeout: in.duration("lock-timeout", 0, 7*days.Day),
		Wait:        in.duration("wait", time.Millisecond, 8*days.Day),
		SliceRows:   int64(in.number("slice-rows", 1, 2_000_000_000)),
		DryRun:      in.on("dry-run"),
	}
	in.asked = in.overrides(set)
	for _, name := range in.asked.Tracks() {
		t.Tracks = append(t.Tracks, migration.Track(name))
	}
	if _, err := set.Using(t.Tracks...); err != nil {
		return t, err
	}
	t.Schema, err = in.schema()
	t.AskedWarehouse, _ = sqltext.ParseIdent(in.connection.Warehouse) // checked by schema, so it fails only if empty
	return t, err
}

// targetFlags repeats the flags that chose the account, the schema and the migrations, but for the user's name.
func (in *invocation) targetFlags() string {
	flags := ""
	for _, o := range accountOptions() {
		if _, source := in.given(o.name); in.has(o.name) && o.name != "user" && (source == "--"+o.name || source == o.variableName()) {
			flags += " --" + o.name + " " + shellWord(in.text(o.name))
		}
	}
	return flags
}

func readMigrations(dir string) (*migration.Set, error) {
	var local fs.FS
	if dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--dir: %s is not a folder\nCheck the path, or start one with: histmig new NAME --dir %s", dir, shellWord(dir))
		}
		local = os.DirFS(dir)
	}
	return migration.Read(migrations.Files, local)
}

var plainWord = regexp.MustCompile(`^[\w./:\\-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// schema reads the connection's settings, checks the names in them, and returns where the archives go.
func (in *invocation) schema() (schema sqltext.Schema, err error) {
	if in.connection, err = connect.ReadConnection(in.text, in.machine()); err != nil {
		return schema, err
	}
	name := func(key, typed string, required bool) sqltext.Ident {
		name, err := sqltext.ParseIdent(typed)
		if typed == "" && required {
			in.failf("no %s is set for the archives\nGive --%[1]s, SNOWFLAKE_%s, or %[1]s in the connection's file", key, strings.ToUpper(key))
		} else if unquoted, ok := errors.AsType[sqltext.UnquotedError](err); ok {
			in.failf("the %s: %s\nIn a TOML file, write: %[1]s = %[3]s\nIn a shell, write: --%[1]s %[4]s", key, unquoted.Cause(), unquoted.InTOML(), shellWord(unquoted.Quoted))
		} else if typed != "" && err != nil {
			in.failf("the %s: %w", key, err)
		}
		return name
	}
	name("role", in.connection.Role, false)
	name("warehouse", in.connection.Warehouse, false)
	return sqltext.Schema{Database: name("database", in.connection.Database, true), Name: name("schema", in.connection.Schema, true)}, nil
}

// warehouse returns the connection's warehouse, for the commands that cannot ask the account for the user's default.
func (in *invocation) warehouse() sqltext.Ident {
	name, _ := sqltext.ParseIdent(in.connection.Warehouse) // checked by schema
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

// settle returns the first mistake in the flags. Call it, or connect, after reading them all.
func (in *invocation) settle() error {
	in.settled = in.err == nil
	return in.err
}

// connect loads the credentials and gives the target its account. The first statement signs in.
func (in *invocation) connect(t *action.Writer) (err error) {
	trace := func(string) {}
	if in.on("verbose") {
		trace = func(statement string) { in.progress.Printf("%s;", statement) }
	}
	if in.err == nil {
		in.login, err = in.connection.Login(in.machine())
	}
	if err != nil {
		return err
	}
	in.account = snowflake.NewAccount(in.login, "histmig "+in.command, trace)
	t.Account = in.account
	return in.settle()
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

// inSchema is the prologue of every command that works on a schema. Its Runner has no account until logIn.
func inSchema(command func(*invocation, *run.Runner) (output, error)) func(*invocation) (output, error) {
	return func(in *invocation) (output, error) {
		t, err := in.target()
		if err != nil {
			return output{}, err
		}
		return command(in, t.Runner())
	}
}

// logIn fails with the first mistake in the flags, so call it after reading them all. It then loads the credentials
// and gives the Runner its account. The first statement signs in.
func (in *invocation) logIn(r *run.Runner) error {
	err := in.connect(&action.Writer{})
	r.Connect(in.account)
	return err
}
