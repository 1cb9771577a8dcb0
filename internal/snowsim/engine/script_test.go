//go:build cgo

package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/clock"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/engine"
	"histmig/internal/snowsim/result"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns an account with the user ADMIN, the warehouse WH and the schema DB.S.
func open(t *testing.T, options engine.Options) *engine.Account {
	t.Helper()
	options.Clock = clock.At(time.Date(2027, time.January, 13, 14, 20, 0, 0, time.UTC))
	options.Access = access.New(options.Clock.Now)
	check(t, options.Access.CreateUser(access.User{Name: "ADMIN", DefaultRole: access.AccountAdmin},
		access.AccountAdmin))
	check(t, options.Access.GrantToUser(access.AccountAdmin, "ADMIN", access.AccountAdmin))
	account, err := engine.Open(options)
	check(t, err)
	t.Cleanup(func() { check(t, account.Close()) })
	run(t, connect(t, account, "ADMIN"), "CREATE WAREHOUSE wh", "CREATE DATABASE db", "CREATE SCHEMA s")
	return account
}

func connect(t *testing.T, account *engine.Account, user string) *engine.Session {
	t.Helper()
	session, err := account.Connect(engine.Login{User: user, Warehouse: "wh", Database: "db", Schema: "s"})
	check(t, err)
	t.Cleanup(session.Close)
	return session
}

// run executes statements that must succeed, and returns the rows of the last.
func run(t *testing.T, session *engine.Session, statements ...string) string {
	t.Helper()
	var answer *result.Result
	for _, sql := range statements {
		var err error
		answer, err = session.Execute(t.Context(), "query", sql)
		check(t, err)
	}
	return strings.Join(rowsOf(answer, nil), "\n")
}

func typeOf(c result.Column) dialect.Type {
	return dialect.Type{Kind: c.Type, Precision: c.Precision, Scale: c.Scale, Length: c.Length}
}

// rowsOf spells the named columns of each row, or all of them. A TIMESTAMP_LTZ is in UTC.
func rowsOf(r *result.Result, names []string) []string {
	var lines []string
	for _, row := range r.Rows {
		var cells []string
		byName := map[string]string{}
		for i, c := range r.Columns {
			text := "NULL"
			if !row[i].Null {
				text = translate.Constant{Type: typeOf(c), Value: row[i]}.Text()
			}
			if !row[i].Null && c.Type == result.TimestampTZ {
				text += row[i].Time.Format(" -07:00")
			}
			cells, byName[c.Name] = append(cells, text), text
		}
		if names != nil {
			cells = nil
		}
		for _, name := range names {
			cells = append(cells, byName[name])
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return lines
}

// outcome spells an answer in the form that its expectation has.
func outcome(r *result.Result, err error, want []string) []string {
	kind, rest, _ := strings.Cut(append(want, "")[0], ": ")
	switch {
	case err != nil && kind == "error":
		code, text, _ := strings.Cut(rest, " ")
		if strings.HasPrefix(err.Error(), code) && strings.Contains(err.Error(), text) {
			return want
		}
		return []string{err.Error()}
	case err != nil:
		return []string{err.Error()}
	case want == nil:
		return nil
	case kind == "columns":
		var columns []string
		for _, c := range r.Columns {
			columns = append(columns, c.Name+" "+typeOf(c).String())
		}
		return append([]string{"columns: " + strings.Join(columns, " | ")},
			rowsOf(r, nil)[:min(len(want)-1, len(r.Rows))]...)
	case kind == "only":
		return append([]string{want[0]}, rowsOf(r, strings.Split(rest, " | "))...)
	case len(r.Rows) == 0:
		return []string{"no rows"}
	}
	return rowsOf(r, nil)
}

// TestScripts runs each file of testdata on an account of its own. A line that is not indented starts a statement,
// which must succeed unless told otherwise. The lines after it that start with "=>" are what it answers, white space
// aside:
//
//	=> 1 | a                a row; or "no rows"
//	=> columns: A FLOAT     the names and types, before any rows
//	=> only: name | state   the columns that the rows after it show
//	=> error: 002003 text   the code, and part of the message
//
// "@session NAME USER" switches session, opening it if need be, and "@advance 1h" moves the clock.
func TestScripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.sql")
	check(t, err)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".sql"), func(t *testing.T) {
			t.Parallel()
			runScript(t, file)
		})
	}
}

func runScript(t *testing.T, file string) {
	script, err := os.ReadFile(file)
	check(t, err)
	account := open(t, engine.Options{})
	session := connect(t, account, "ADMIN")
	sessions := map[string]*engine.Session{"main": session}
	squeeze := func(lines []string) string { return strings.Join(strings.Fields(strings.Join(lines, " ; ")), " ") }
	for _, step := range regexp.MustCompile(`(?m)^[^-=\s].*(\n(=>| ).*)*`).FindAllString(string(script), -1) {
		parts, words := strings.Split(step, "\n=> "), strings.Fields(step)
		switch words[0] {
		case "@session":
			if sessions[words[1]] == nil {
				sessions[words[1]] = connect(t, account, words[2])
			}
			session = sessions[words[1]]
		case "@advance":
			d, err := time.ParseDuration(words[1])
			check(t, err)
			check(t, account.Advance(t.Context(), d))
		default:
			want := append([]string(nil), parts[1:]...)
			answer, err := session.Execute(t.Context(), "query", parts[0])
			if got := outcome(answer, err, want); squeeze(got) != squeeze(want) {
				line := 1 + strings.Count(string(script[:strings.Index(string(script), step)]), "\n")
				t.Errorf("%s: %s\ngot:  %s\nwant: %s", fmt.Sprint(file, ":", line), parts[0], squeeze(got),
					squeeze(want))
			}
		}
	}
}
