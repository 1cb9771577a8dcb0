//go:build outside && cgo

package outside_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"histmig/internal/terminal"
)

// reading is what parse.py says of one statement.
type reading struct {
	SQL, Kind, Verdict, Error string
	InTask                    bool `json:"in_task"`
}

// mayPassThrough matches the kinds that are neither a query, a change of rows, nor about a table or a view.
var mayPassThrough = regexp.MustCompile(`^((CREATE|ALTER|DROP|EXECUTE) (TASK|ALERT|ROLE|USER)|EXECUTE IMMEDIATE|` +
	`DECLARE|CALL|DESCRIBE NOTIFICATION|GRANT|REVOKE|SHOW .*)$`)

func (r reading) acceptable() bool {
	return r.Verdict == "parsed" || r.Verdict == "unchecked" && mayPassThrough.MatchString(r.Kind)
}

func (r reading) label() string {
	if r.InTask {
		return r.Kind + ", in a task or alert"
	}
	return r.Kind
}

func read(t *testing.T, statements ...string) (readings []reading) {
	t.Helper()
	input, err := json.Marshal(statements)
	if err == nil {
		err = json.Unmarshal(runPython(t, nil, string(input), "parse.py"), &readings)
	}
	if err != nil {
		t.Fatal(err)
	}
	return readings
}

func TestSqlglotParsesEveryQueryMergeAndTableStatement(t *testing.T) {
	parsed, unchecked := map[string]int{}, map[string][]string{}
	for _, r := range read(t, takeTour(t)...) {
		switch {
		case !r.acceptable():
			t.Errorf("%s by sqlglot: %s\n%s", r.Verdict, r.Error, r.SQL)
		case r.Verdict == "parsed":
			parsed[r.label()]++
		default:
			unchecked[r.label()] = append(unchecked[r.label()], r.SQL)
		}
	}
	for _, label := range []string{
		"SELECT", "WITH", "MERGE", "UPDATE", "CREATE TABLE", "ALTER TABLE", "DROP TABLE", "CREATE VIEW", "DELETE",
		"COPY",
		"SELECT, in a task or alert", "MERGE, in a task or alert", "WITH, in a task or alert",
	} {
		if parsed[label] == 0 {
			t.Errorf("sqlglot was given no %s", label)
		}
	}
	fmt.Println(summary(parsed, unchecked))
}

// summary counts the statements by kind, and lists the first lines of the unchecked ones.
func summary(parsed map[string]int, unchecked map[string][]string) string {
	labels := slices.Concat(slices.Collect(maps.Keys(parsed)), slices.Collect(maps.Keys(unchecked)))
	slices.Sort(labels)
	var rows [][]string
	var lines []string
	for _, label := range slices.Compact(labels) {
		rows = append(rows, []string{label, strconv.Itoa(parsed[label]), strconv.Itoa(len(unchecked[label]))})
		for _, sql := range unchecked[label] {
			first, _, _ := strings.Cut(sql, "\n")
			lines = append(lines, "  "+first)
		}
	}
	slices.Sort(lines)
	return "Unchecked, since sqlglot only passes them through:\n" + strings.Join(slices.Compact(lines), "\n") + "\n\n" +
		terminal.Table([]string{"KIND", ">PARSED", ">UNCHECKED"}, rows)
}

func TestABrokenOrPassedThroughStatementIsNotAccepted(t *testing.T) {
	inTask := func(sql string) string {
		return "CREATE OR ALTER TASK T WAREHOUSE = W AS EXECUTE IMMEDIATE $$ DECLARE a INT; BEGIN SELECT 1 INTO :a; " +
			sql + "; END; $$"
	}
	for sql, want := range map[string]bool{
		inTask("SELECT 1, 2 INTO :a, :b FROM T"):                     true,
		inTask("SELECT 1, 2 INTO :a, :b FROM T WHERE"):               false,
		inTask("MERGE INTO A USING B ON TRUE"):                       false,
		"CREATE ALERT A IF (EXISTS (SELECT 1 WHERE)) THEN SELECT 1":  false,
		inTask("IF ((SELECT 1) > 0) THEN SELECT 1; RAISE e; END IF"): true,
		inTask("IF ((SELECT 1 WHERE) > 0) THEN SELECT 1; END IF"):    false,
		inTask("WHILE (a > 0) DO SELECT 1 WHERE; END WHILE"):         false,
		inTask("merge_sql := 'SELECT ' || a || ' FROM T'"):           true,
		inTask("merge_sql := 'SELECT ' || a || ' FROM T WHERE'"):     false,
		"CREATE TASK T AS SELECT (1":                                 false,
		"ALTER TABLE T FROBNICATE C":                                 false,
		"SHOW COLUMNS IN TABLE T\n->> SELECT 1 FROM $1":              true,
		"SHOW COLUMNS IN TABLE T\n->> SELECT 1 FROM $1 WHERE":        false,
		"SELECT 'unclosed": false,
	} {
		if got := !slices.ContainsFunc(read(t, sql), func(r reading) bool { return !r.acceptable() }); got != want {
			t.Errorf("accepted is %t, want %t: %s", got, want, sql)
		}
	}
}
