//go:build cgo

package snowsim_test

import (
	"testing"
	"time"

	"histmig/internal/snowsim"
)

func TestACopyHasTheRowsAndTasksAndThenGoesItsOwnWay(t *testing.T) {
	noon := time.Date(2031, time.May, 6, 12, 0, 0, 0, time.UTC)
	original, err := snowsim.Start(snowsim.Options{Light: true, Start: noon})
	if err != nil {
		t.Fatal(err)
	}
	defer original.Close()
	original.StopClock()
	number := func(sim *snowsim.Sim, statements ...string) (n int64) {
		t.Helper()
		for _, sql := range statements {
			answer, err := sim.Exec(t.Context(), sql)
			if err != nil {
				t.Fatalf("%s: %v", sql, err)
			}
			if cell := answer.Rows[0][0]; cell.Fixed != nil {
				n = cell.Fixed.Int64()
			}
		}
		return n
	}
	const sum = "SELECT COALESCE(SUM(N), 0) FROM T"
	number(original, "CREATE TABLE T AS SELECT 1::NUMBER(9,0) AS N", sum,
		"CREATE TASK ADD_TEN WAREHOUSE = COMPUTE_WH SCHEDULE = '60 MINUTE' AS INSERT INTO T VALUES (10)",
		"ALTER TASK ADD_TEN RESUME")

	copied, err := original.Copy(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer copied.Close()
	if err := copied.Advance(t.Context(), 90*time.Minute); err != nil {
		t.Fatal(err)
	}
	if got := number(copied, sum); got != 11 || copied.Now().Year() != noon.Year() {
		t.Errorf("at %s the copy sums to %d, want 11", copied.Now(), got)
	}
	for _, step := range []struct {
		sql  string
		want int64
	}{
		{"SELECT 0", 1},
		{"UPDATE T SET N = 2", 2},
		{"MERGE INTO T USING (SELECT 2 AS M) ON N = M WHEN MATCHED THEN UPDATE SET N = 3", 3},
		{"INSERT OVERWRITE INTO T SELECT N + 1 FROM T", 4},
		{"BEGIN BEGIN TRANSACTION; INSERT INTO T VALUES (1); COMMIT; END", 5},
		{"DELETE FROM T WHERE N = 1", 4},
		{"TRUNCATE TABLE T", 0},
	} {
		if got := number(original, step.sql, sum); got != step.want {
			t.Errorf("after %s the original sums to %d, want %d", step.sql, got, step.want)
		}
	}
}
