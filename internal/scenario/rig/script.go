//go:build cgo

package rig

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"histmig/internal/snowsim"
)

// Scripts runs the testscript files in each folder of dir with results in Arrow, as Snowflake gives them. A Sample of
// those named in inJSON as TOPIC/NAME, or with -sweep every file, runs with results in JSON too.
// Besides testscript's own commands they have these. In SQL on a
// command's line, a backquote stands for a single quote. $LATEST is the last embedded version.
//
//	snowsim [DAYS [standard]] start the account, with that much sample history, perhaps on Standard Edition
//	                         A second one replaces the first, and shares the files in stages/
//	                         With --account NAME before those, it is another account
//	installed DAYS [ARG...]  start with a copy of an account that has had: snowsim DAYS, histmig up ARG...
//	histmig ARG...           run histmig, which must exit 0
//	exits CODE ARG...        run histmig, which must exit with CODE
//	json PATH VALUE          the last stdout is one JSON document, with VALUE at PATH: result.archives.0.name, result.log.length
//	sql SQL... | -f FILE     run statements as the administrator; FILE may be stdout
//	expect SQL [ROW...]      a query gives these rows, each as cells joined by |
//	show COMMAND COLUMN...   put those columns of a SHOW or DESCRIBE on stdout
//	tasks [STATE...]         the schema's tasks, in the order of their names, are in these states
//	equal ARCHIVE [COLUMN...] the archive equals its source, those columns aside; ... is those that it lacks
//	run TASK [STATE]         execute a task, whose run must end in STATE, by default SUCCEEDED
//	advance DURATION         move the clock, running the tasks that fall due
//	hold TASK, release TASK  keep a task's runs in flight, and let them go on
//	fail REGEXP CODE MESSAGE answer the next statement that matches with an error
//	lose REGEXP              run the next statement that matches, and lose its reply
//	block REGEXP, unblock    keep the next statement that matches waiting, and let it run
//	await REGEXP [N]         wait until N statements since the mark have matched, by default 1
//	mark                     start counting requests afresh
//	sent REGEXP N            N statements since the mark match
//	wrote-nothing            no statement since the mark was more than a look
//	never-connected          there was no request since the mark
//	shape FILE               write the schema's shape to a file, for cmp
//	start NAME ARG...        run histmig in the background
//	signal NAME TERM|KILL    send it a signal
//	finish NAME CODE         wait for it, expect CODE, and take its stdout and stderr
func Scripts(t *testing.T, dir string, inJSON ...string) {
	if strays, _ := filepath.Glob(filepath.Join(dir, "*.txtar")); len(strays) > 0 {
		t.Errorf("%v would never run: move each into the folder of its topic", strays)
	}
	all, _ := filepath.Glob(filepath.Join(dir, "*", "*.txtar")) // the pattern is well formed
	again := all
	if !*sweep {
		again = nil
		for _, name := range Sample(inJSON, 7) {
			again = append(again, filepath.Join(dir, name+".txtar"))
		}
	}
	t.Run("arrow", func(t *testing.T) { runByTopic(t, all, true) })
	t.Run("json", func(t *testing.T) { runByTopic(t, again, false) })
}

func runByTopic(t *testing.T, files []string, arrow bool) {
	t.Parallel()
	topics := map[string][]string{}
	for _, file := range files {
		topic := filepath.Base(filepath.Dir(file))
		topics[topic] = append(topics[topic], file)
	}
	for topic, files := range topics {
		t.Run(topic, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{Files: files, Setup: setUp, Cmds: verbs(arrow)})
		})
	}
}

// script is the state of one file's run. It is also the T of its rig.
type script struct {
	*testscript.TestScript
	rig        *Rig
	mark       int
	releases   map[string]func()
	background map[string]*Process
	faults     faults
}

type scriptKey struct{}

func setUp(env *testscript.Env) error {
	env.Values[scriptKey{}] = &script{releases: map[string]func(){}, background: map[string]*Process{}}
	env.Setenv("PATH", filepath.Dir(Binary())+string(os.PathListSeparator)+env.Getenv("PATH"))
	env.Setenv("HOME", env.WorkDir)
	env.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
	env.Setenv("LATEST", strconv.Itoa(Latest()))
	env.Setenv("GOGC", strings.TrimPrefix(collectLate, "GOGC="))
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	return nil
}

func (s *script) Helper()          {}
func (s *script) Cleanup(f func()) { s.Defer(f) }
func (s *script) TempDir() string  { return s.Getenv("WORK") }

func (s *script) number(text string) int {
	n, err := strconv.Atoi(text)
	s.Check(err)
	return n
}

func (s *script) snowsim(arrow bool, args []string) {
	account := ""
	if len(args) > 1 && args[0] == "--account" {
		account, args = args[1], args[2:]
	}
	options := snowsim.Options{Arrow: arrow, QueriesPerDay: 100, Stages: filepath.Join(s.TempDir(), "stages"),
		Standard: len(args) > 1 && args[1] == "standard"}
	options.Account = account
	if len(args) > 0 {
		options.Days = s.number(args[0])
	}
	s.use(New(s, options))
}

func (s *script) installed(arrow bool, args []string) {
	up := append([]string{"up"}, args[1:]...)
	options := snowsim.Options{Arrow: arrow, QueriesPerDay: 100, Days: s.number(args[0])}
	prepared := originalOf(s, strings.Join(up, " "), options, func(r *Rig) { r.Histmig(up...) })
	s.use(prepared.copyTo(s, s.TempDir(), filepath.Join(s.TempDir(), "stages")))
}

func (s *script) use(r *Rig) {
	s.rig = r
	s.rig.Intercept(s.faults.decide)
	s.Defer(s.faults.unblock)
	for _, variable := range s.rig.Env() {
		name, value, _ := strings.Cut(variable, "=")
		s.Setenv(name, value)
	}
}

func verbs(arrow bool) map[string]func(*testscript.TestScript, bool, []string) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, verb := range map[string]func(*script, []string){
		"snowsim":   func(s *script, args []string) { s.snowsim(arrow, args) },
		"installed": func(s *script, args []string) { s.installed(arrow, args) },
		"histmig":   func(s *script, args []string) { s.exits(append([]string{"0"}, args...)) },
		"exits":     (*script).exits, "json": (*script).json,
		"start": (*script).start, "signal": (*script).signal, "finish": (*script).finish,
		"sql": (*script).sql, "expect": (*script).expect, "show": (*script).show, "tasks": (*script).tasks,
		"equal": (*script).equal, "shape": (*script).shape,
		"run": (*script).run, "advance": (*script).advance, "hold": (*script).hold, "release": (*script).release,
		"fail": (*script).fail, "lose": (*script).lose, "block": (*script).block, "unblock": (*script).unblock,
		"mark": (*script).setMark, "await": (*script).await, "sent": (*script).sent,
		"wrote-nothing": (*script).wroteNothing, "never-connected": (*script).neverConnected,
	} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			s := ts.Value(scriptKey{}).(*script)
			s.TestScript = ts
			verb(s, args)
		}
	}
	return commands
}
