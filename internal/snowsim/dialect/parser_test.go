package dialect_test

import (
	"errors"
	"strings"
	"testing"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

func TestATaskKeepsItsBodyAsWritten(t *testing.T) {
	for _, body := range []string{
		"select 'a;b' /* kept */ , 2",
		"BEGIN SELECT 1; BEGIN TRANSACTION; COMMIT; END",
		"EXECUTE IMMEDIATE $$ not; SQL $$",
	} {
		statement, err := dialect.Parse("CREATE TASK t WAREHOUSE = wh AS "+body+"; -- done", dialect.Options{})
		if task, ok := statement.(*dialect.CreateTask); !ok || task.Body != body {
			t.Errorf("%s: got %+v, %v", body, statement, err)
		}
	}
}

func TestDeepNestingIsASyntaxError(t *testing.T) {
	for _, opener := range []string{"(", "NOT ", "- ", "(SELECT "} {
		_, err := dialect.Parse("SELECT "+strings.Repeat(opener, 100000)+"1", dialect.Options{})
		if err == nil || !strings.HasPrefix(err.Error(), "001003") {
			t.Errorf("%q: got %v", opener, err)
		}
	}
}

// FuzzParse also tries every prefix, so that even the seeds cut each construct short at each point.
func FuzzParse(f *testing.F) {
	for _, sql := range []string{
		`WITH a (x) AS (SELECT 1.5e3, 'a\x41', $$b$$) SELECT t.* EXCLUDE (x), v:k.j[0]::INT FROM a t LEFT JOIN "b" USING (x) ORDER BY 1 LIMIT 1`,
		`MERGE INTO db..t USING (VALUES (1)) s (n) ON n NOT IN (1) WHEN NOT MATCHED THEN INSERT (a) VALUES (CASE n WHEN 1 THEN 2 END)`,
		`CREATE OR ALTER TASK t SCHEDULE = '1 M', A = (B = -1) AS DECLARE v INT DEFAULT 1; BEGIN SELECT 1 INTO :v; RETURN v; END`,
		`CREATE TABLE IDENTIFIER('s.t') (a NUMBER(3,1) NOT NULL, PRIMARY KEY (a)) /* c */ COMMENT = 'x'`,
		`SHOW TERSE TASKS LIKE 'a' IN SCHEMA d.s STARTS WITH 'A' LIMIT 1 FROM 'A'`,
		`GRANT CREATE TABLE, USAGE ON FUTURE TABLES IN SCHEMA d.s TO ROLE r`,
		`USE WAREHOUSE IDENTIFIER('a.b')`,
	} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for end := range len(sql) + 1 {
			statement, err := dialect.Parse(sql[:end], dialect.Options{})
			if _, refused := errors.AsType[*result.Error](err); refused == (statement != nil) {
				t.Fatalf("%q: got %v and %v, want a statement or Snowflake's error", sql[:end], statement, err)
			}
		}
	})
}
