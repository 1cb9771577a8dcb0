//go:build cgo

package rig

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"histmig/internal/days"
)

func inlineSQL(text string) string { return strings.ReplaceAll(text, "`", "'") }

func (s *script) sql(args []string) {
	if args[0] == "-f" {
		s.rig.Script(s.ReadFile(args[1]))
		return
	}
	for _, statement := range args {
		s.rig.Script(inlineSQL(statement))
	}
}

func (s *script) same(got, want []string) {
	if !slices.Equal(got, want) {
		s.Fatalf("got  %q\nwant %q", got, want)
	}
}

func (s *script) expect(args []string) { s.same(s.rig.Rows(inlineSQL(args[0])), args[1:]) }

func (s *script) show(args []string) {
	fmt.Fprint(s.Stdout(), strings.Join(append(s.rig.Show(inlineSQL(args[0]), args[1:]...), ""), "\n"))
}

func (s *script) tasks(args []string) {
	s.same(s.rig.Show("SHOW TASKS IN SCHEMA "+s.Getenv("SNOWFLAKE_DATABASE")+"."+s.Getenv("SNOWFLAKE_SCHEMA"), "state"),
		args)
}

func (s *script) equal(args []string) { s.rig.RequireEqual(args[0], args[1:]...) }

func (s *script) shape(args []string) {
	s.Check(os.WriteFile(s.MkAbs(args[0]), []byte(s.rig.Shape()+"\n"), 0o600))
}

func (s *script) run(args []string) {
	s.same([]string{s.rig.RunTask(args[0])}, append(args[1:], "SUCCEEDED")[:1])
}

func (s *script) advance(args []string) {
	d, err := days.ParseDuration(args[0], 0, 10_000*days.Day)
	s.Check(err)
	s.rig.Pass(d)
}

func (s *script) hold(args []string) { s.releases[args[0]] = s.rig.HoldRuns(args[0]) }

func (s *script) release(args []string) { s.releases[args[0]]() }
