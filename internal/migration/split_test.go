package migration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func splitInputs(t testing.TB) map[string]string {
	paths, err := filepath.Glob("testdata/split/*.sql")
	if err != nil || len(paths) == 0 {
		t.Fatal("no inputs", err)
	}
	inputs := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		inputs[strings.TrimSuffix(path, ".sql")] = string(content)
	}
	return inputs
}

func TestSplitKeepsStatementsWholeAndInOrder(t *testing.T) {
	for stem, input := range splitInputs(t) {
		got := ""
		statements, err := Split(input)
		if err != nil {
			got = fmt.Sprintf("refused: %v\n", err)
		}
		for _, s := range statements {
			got += fmt.Sprintf("line %d: %s\n", s.Line, s.SQL)
		}
		if want, err := os.ReadFile(stem + ".golden"); err != nil || got != string(want) {
			t.Errorf("%s.sql gives\n%swant\n%s%v", stem, got, want, err)
		}
	}
}

// The driver splits what Step.SQL has joined, so that must give the same statements.
func FuzzSplitIsStableUnderJoining(f *testing.F) {
	for _, input := range splitInputs(f) {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		first, err := Split(sql)
		if err != nil {
			return
		}
		for _, s := range first {
			s.effect()
		}
		second, err := Split(Step{Statements: first}.SQL())
		if err != nil || !slices.EqualFunc(first, second, func(a, b Statement) bool { return a.SQL == b.SQL }) {
			t.Fatalf("%q splits into %v, and then into %v (%v)", sql, first, second, err)
		}
	})
}
