package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/connect"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
	"histmig/migrations"
)

// inSchema is the prologue of every command that works on a schema. Its Runner has no account until logIn.
func inSchema(command func(*invocation, *run.Runner) (output, error)) func(*invocation) (output, error) {
	return func(in *invocation) (output, error) {
		set, err := readMigrations(in.localFolder())
		if err != nil {
			return output{}, err
		}
		r, err := in.newRunner(set)
		if err != nil {
			return output{}, err
		}
		return command(in, r)
	}
}

// localFolder returns --dir. A rollback can do without it, since git removes a folder with its last file.
func (in *invocation) localFolder() string {
	dir := in.text("dir")
	if dir == "" || !in.undoesLocal() {
		return dir
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		in.progress.Warnf("the folder %s is gone, so the ledger's copies of its files are used", dir)
		return ""
	}
	return dir
}

func readMigrations(dir string) (*migration.Set, error) {
	var local fs.FS
	if dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--dir: %s is not a folder\n"+
				"Check the path, or start one with: histmig new NAME --dir %s", dir, terminal.ShellWord(dir))
		}
		local = os.DirFS(dir)
	}
	return migration.Read(migrations.Files, local)
}

// newRunner reads the shared flags and the connection's settings, and connects to nothing.
func (in *invocation) newRunner(set *migration.Set) (*run.Runner, error) {
	for _, warning := range set.Warnings() {
		in.progress.Warnf("--dir: %s", warning)
	}
	scope := inspect.Scope{Migrations: set, Flags: in.scopeFlags(), HasDir: in.has("dir")}
	scope.Environment = in.text("env")
	scope.FormerEnvironment = in.text("from-env")
	options := run.Options{
		Actor:       ledger.Actor{Holder: in.process.holder(), Binary: in.process.Version},
		LockTimeout: in.duration("lock-timeout", 0, 7*days.Day),
		Wait:        in.duration("wait", time.Millisecond, 8*days.Day),
		SliceRows:   int64(in.number("slice-rows", 1, 2_000_000_000)),
		DryRun:      in.on("dry-run"),
	}
	in.asked = in.overrides(set)
	for _, name := range in.asked.Tracks() {
		scope.Tracks = append(scope.Tracks, migration.Track(name))
	}
	if _, err := set.Using(scope.Tracks...); err != nil {
		return nil, err
	}
	connection, err := connect.ReadConnection(in.text, in.machine())
	if err != nil {
		return nil, err
	}
	in.connection = connection
	in.connectionName("role", connection.Role)
	scope.AskedWarehouse = in.connectionName("warehouse", connection.Warehouse)
	scope.Schema.Database = in.requiredName("database", connection.Database)
	scope.Schema.Name = in.requiredName("schema", connection.Schema)
	return run.New(scope, options, nil, in.progress), nil
}

// scopeFlags repeats the flags that chose the account, the schema and the migrations, but for the user's name.
func (in *invocation) scopeFlags() string {
	flags := ""
	for _, o := range accountOptions() {
		_, source := in.given(o.name)
		byFlagOrVariable := source == "--"+o.name || source == o.variableName()
		if in.has(o.name) && byFlagOrVariable && o.name != "user" {
			flags += " --" + o.name + " " + terminal.ShellWord(in.text(o.name))
		}
	}
	return flags
}

func (in *invocation) requiredName(key, typed string) sqltext.Ident {
	if typed == "" {
		in.failf("no %s is set for the archives\nGive --%[1]s, SNOWFLAKE_%s, or %[1]s in the connection's file",
			key, strings.ToUpper(key))
	}
	return in.connectionName(key, typed)
}

// connectionName checks a name in the connection's settings, which may be empty.
func (in *invocation) connectionName(key, typed string) sqltext.Ident {
	if typed == "" {
		return ""
	}
	name, err := sqltext.ParseIdent(typed)
	if unquoted, ok := errors.AsType[sqltext.UnquotedError](err); ok {
		in.failf("the %s: %s\nIn a TOML file, write: %[1]s = %[3]s\nIn a shell, write: --%[1]s %[4]s",
			key, unquoted.Cause(), unquoted.InTOML(), terminal.ShellWord(unquoted.Quoted))
	} else if err != nil {
		in.failf("the %s: %w", key, err)
	}
	return name
}

// logIn fails with the first mistake in the flags, so call it after reading them all. It then loads the credentials
// and gives the Runner its account. The first statement signs in.
func (in *invocation) logIn(r *run.Runner) (err error) {
	trace := func(string) {}
	if in.on("verbose") {
		trace = func(statement string) { in.progress.Printf("%s;", statement) }
	}
	if in.err != nil {
		return in.err
	}
	in.login, err = in.connection.Login(in.machine())
	if err != nil {
		return err
	}
	in.account = snowflake.NewAccount(in.login, "histmig "+in.command, trace)
	r.Connect(in.account)
	return in.settle()
}
