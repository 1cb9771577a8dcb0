//go:build cgo

package sample_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"

	"histmig/internal/snowsim/sample"
)

func end() time.Time {
	return time.Date(2026, time.December, 25, 5, 41, 7, 123456789, time.UTC)
}

// account is a DuckDB database with a table named after each view.
type account struct {
	testing.TB
	db *sql.DB
}

func events() []sample.View {
	return []sample.View{sample.Login, sample.Query, sample.Copy, sample.Task}
}

func seeded(t testing.TB, history sample.History, more ...sample.View) account {
	t.Helper()
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		t.Fatal(err)
	}
	a := account{t, db}
	t.Cleanup(func() { _ = db.Close() })
	types := map[string]string{"NUMBER": "BIGINT", "CREDITS": "DECIMAL(38,10)", "FLOAT": "DOUBLE", "VARCHAR": "VARCHAR",
		"BOOLEAN":       "BOOLEAN",
		"TIMESTAMP_LTZ": "TIMESTAMPTZ", "VARIANT": "JSON", "OBJECT": "JSON", "ARRAY": "JSON", "DATE": "DATE"}
	for _, view := range append(events(), more...) {
		var columns []string
		for _, c := range view.Columns() {
			family, _, _ := strings.Cut(c.Type, "(")
			if family == "NUMBER" && !strings.HasSuffix(c.Type, ",0)") {
				family = "CREDITS"
			}
			columns = append(columns, fmt.Sprintf("%q %s", c.Name, types[family]))
		}
		a.exec(fmt.Sprintf("CREATE TABLE %s (%s)", view, strings.Join(columns, ", ")))
		if history.Days > 0 {
			a.exec(history.Insert(view, string(view)))
		}
	}
	return a
}

func (a account) exec(statement string) {
	a.Helper()
	if _, err := a.db.Exec(statement); err != nil {
		a.Fatalf("%.60s: %.600v", statement, err)
	}
}

func (a account) text(query string) string {
	a.Helper()
	var value sql.NullString
	if err := a.db.QueryRow("SELECT (" + query + ")::VARCHAR").Scan(&value); err != nil {
		a.Fatalf("%s: %v", query, err)
	}
	return value.String
}

func (a account) expect(want, query string, args ...any) {
	a.Helper()
	query = fmt.Sprintf(query, args...)
	if got := a.text(query); got != want {
		a.Errorf("%s\ngot %s, want %s", query, got, want)
	}
}

func (a account) expectSound(history sample.History) {
	a.Helper()
	for view, key := range map[sample.View]string{
		sample.Login: "EVENT_ID",
		sample.Query: "QUERY_ID",
		sample.Copy:  "(TABLE_ID, STAGE_LOCATION, FILE_NAME, LAST_LOAD_TIME, STATUS)",
		sample.Task:  "(TASK_SCHEMA_ID, NAME, SCHEDULED_TIME, ATTEMPT_NUMBER, GRAPH_RUN_GROUP_ID)",
	} {
		a.expect("true", "SELECT count(*) > 0 AND count(*) = count(DISTINCT %s) FROM %s", key, view)
		a.expect("0", "SELECT count(*) FROM (SELECT %[1]s < lag(%[1]s) OVER (ORDER BY rowid) AS early FROM %s) WHERE early", view.TimeColumn(), view)
		for _, c := range view.Columns() {
			if strings.HasPrefix(c.Type, "TIMESTAMP") {
				a.expect("0", "SELECT count(*) FROM %s WHERE epoch_us(%s) NOT BETWEEN %d AND %d",
					view, c.Name, history.Start().UnixMicro(), history.End.UnixMicro())
			}
		}
	}
	a.expect("0", `SELECT count(*) FROM QUERY_HISTORY q ANTI JOIN LOGIN_HISTORY l ON q.AUTHN_EVENT_ID = l.EVENT_ID
		AND q.USER_NAME = l.USER_NAME AND l.IS_SUCCESS = 'YES' AND l.EVENT_TIMESTAMP <= q.START_TIME`)
	a.expect("0", `SELECT count(*) FROM QUERY_HISTORY
		WHERE EXECUTION_TIME < 0 OR TOTAL_ELAPSED_TIME <> epoch_ms(END_TIME) - epoch_ms(START_TIME)`)
	a.expect("0", `SELECT count(*) FROM TASK_HISTORY WHERE QUERY_START_TIME NOT BETWEEN SCHEDULED_TIME AND COMPLETED_TIME
		OR epoch_us(SCHEDULED_TIME) %% 1000 <> 0 OR epoch_us(COMPLETED_TIME) %% 1000 <> 0`)
}

func TestColumnListsHaveSnowflakesLengths(t *testing.T) {
	var got []int
	for _, view := range events() {
		got = append(got, len(view.Columns()), len(view.FunctionColumns()))
	}
	if fmt.Sprint(got) != "[19 0 85 0 25 21 31 29]" {
		t.Errorf("got %v", got)
	}
	if c := sample.Query.Columns()[8]; c != (sample.Column{Name: "AUTHN_EVENT_ID", Type: "NUMBER(38,0)"}) {
		t.Errorf("the ninth column of QUERY_HISTORY is %v", c)
	}
}

func TestAnyThreeDaysFillEveryColumn(t *testing.T) {
	for i := range 7 {
		a := seeded(t, sample.History{End: end().Add(time.Duration(i) * 27 * time.Hour), Days: 3, Seed: uint32(i)})
		for _, view := range events() {
			a.expect("", "SELECT list(name) FROM (UNPIVOT (SELECT count(COLUMNS(*)) FROM %s) ON COLUMNS(*)) WHERE value = 0", view)
		}
		a.expect("4", "SELECT count(DISTINCT STATUS) FROM COPY_HISTORY")
		a.expect("203.0.113.66", "SELECT mode(CLIENT_IP) FROM LOGIN_HISTORY WHERE IS_SUCCESS = 'NO'")
	}
}

func TestSamplesAreSoundAtAnyPaceAndInAnyEra(t *testing.T) {
	for _, history := range []sample.History{
		{End: end(), Days: 14, QueriesPerDay: 1},
		{End: end(), Days: 1, QueriesPerDay: 50000, Seed: 1<<32 - 1},
		{End: end().AddDate(-70, 0, 0), Days: 7},
		{End: end().AddDate(70, 0, 0), Days: 7, QueriesPerDay: 200},
	} {
		seeded(t, history).expectSound(history)
	}
}

func TestAYearHasWeekendsAndOneBadMonth(t *testing.T) {
	history := sample.History{End: end(), Days: 364, QueriesPerDay: 100}
	a := seeded(t, history)
	a.expectSound(history)
	a.expect("100.0", "SELECT round(count(*) / 364) FROM QUERY_HISTORY")
	a.expect("true", `SELECT count_if(isodow(timezone('Asia/Tokyo', END_TIME)) > 5) < count(*) / 50
		FROM QUERY_HISTORY WHERE USER_TYPE = 'PERSON'`)
	for view, failed := range map[sample.View]string{
		sample.Copy: "STATUS IN ('Load failed', 'Partially loaded')",
		sample.Task: "STATE LIKE 'FAILED%'",
	} {
		months := fmt.Sprintf(`(SELECT strftime(timezone('Asia/Tokyo', %s), '%%Y-%%m') AS month, 100 * avg((%s)::INT) AS rate
			FROM %s GROUP BY 1 HAVING count(*) > 5000)`, view.TimeColumn(), failed, view)
		a.expect("[2026-08]", "SELECT list(month) FROM %s WHERE rate NOT BETWEEN 0.2 AND 0.4", months)
		a.expect("true", "SELECT max(rate) BETWEEN 2 AND 3 FROM %s", months)
	}
	a.expect("[CANCELLED, FAILED, FAILED_AND_AUTO_SUSPENDED, SKIPPED, SUCCEEDED]",
		"SELECT list(DISTINCT STATE ORDER BY STATE) FROM TASK_HISTORY")
	a.expect("[20, 2]", "SELECT [count(DISTINCT (TASK_SCHEMA_ID, NAME)), max(ATTEMPT_NUMBER)] FROM TASK_HISTORY")
	a.expect("[12, 1]", "SELECT [count(DISTINCT TABLE_ID), count(DISTINCT TABLE_ID) FILTER (TABLE_NAME = '売上明細')] FROM COPY_HISTORY")
}

func TestRowsDependOnTheSeedAndNotOnTheRange(t *testing.T) {
	history := sample.History{End: end()}
	reseeded := sample.History{End: end(), Seed: 1}
	whole, pieces, other := seeded(t, history), seeded(t, history), seeded(t, reseeded)
	const step = 17*time.Hour + 1234567*time.Microsecond
	from := end().Add(-5 * step)
	for _, view := range events() {
		whole.exec(history.InsertRange(view, string(view), from, end()))
		other.exec(reseeded.InsertRange(view, string(view), from, end()))
		for at := from; at.Before(end()); at = at.Add(step) {
			pieces.exec(history.InsertRange(view, string(view), at, at.Add(step)))
		}
		digest := fmt.Sprintf("SELECT md5(string_agg(t::VARCHAR ORDER BY rowid)) FROM %s t", view)
		if pieces.text(digest) != whole.text(digest) {
			t.Errorf("%s differs when it is made in pieces", view)
		}
		if other.text(digest) == whole.text(digest) {
			t.Errorf("%s ignores the seed", view)
		}
	}
}

func BenchmarkYear(b *testing.B) {
	for b.Loop() {
		_ = seeded(b, sample.History{End: end(), Days: 365}).db.Close()
	}
}
