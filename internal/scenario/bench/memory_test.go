//go:build cgo && bench

package bench_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"histmig/internal/scenario/recipe"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim/sample"
)

// flat is how much more memory ten times the years may take.
const flat = 1.3

// peakMemory measures each command that connects, with 7 and 70 years in all four archives. They get those years by
// the adopting of a hand-made archive.
func peakMemory(b *testing.B) []figure {
	launcher := buildLauncher(b)
	a := newOldAccount(b, lastYear, 1, 1, rig.Archives()...)
	for _, view := range rig.Archives() {
		// What histmig holds goes by days and months, so one row a day will do.
		a.Rows(`INSERT OVERWRITE INTO SEED.%s SELECT * FROM SEED.%[1]s
			QUALIFY ROW_NUMBER() OVER (PARTITION BY TO_DATE(%[2]s) ORDER BY %[2]s) = 1`, view,
			sample.View(view).TimeColumn())
		a.addYear(usage+view, view, lastYear, "TRUE")
	}
	a.Rows("ALTER TABLE %s ADD COLUMN NEWCOMER VARCHAR", usage+queries) // for new --from-drift to find
	commands := []string{
		"adopt", "up", "status", "status --check", "verify --seal", "verify", "verify --fix",
		"report --months MONTHS", "report --months MONTHS --by object", "report --months MONTHS --format html",
		"down --all", "up --no-start", "force 4", "unlock", "new newcomer --from-drift --dir DIR",
	}
	peaks := map[string][]float64{}
	ages := []int{7, min(70, *mostYears)}
	for i, years := range ages {
		schema := fmt.Sprintf("ARCHIVE_%d", i)
		a.handMade(schema, years)
		for _, command := range commands {
			line := strings.NewReplacer("MONTHS", strconv.Itoa(12*years), "DIR", schema).Replace(command) +
				" --schema " + schema
			peaks[command] = append(peaks[command], peakOf(b, a.Rig, launcher, line))
			if command == "verify --seal" {
				a.sealThePast(schema)
			}
		}
		for _, view := range rig.Archives() {
			if got, want := a.Count("SELECT COUNT(*) FROM %s.%s", schema, view),
				years*a.Count("SELECT COUNT(*) FROM SEED."+view); got < want {
				b.Fatalf("%s.%s has %d rows, want %d", schema, view, got, want)
			}
		}
	}
	var figures []figure
	for _, command := range commands {
		young, old := peaks[command][0], peaks[command][1]
		figures = append(figures, figure{
			"Memory: " + command, fmt.Sprintf("%.0f MB at %d years", old, ages[1]),
			fmt.Sprintf("itself at 7: %.0f MB", young),
			fmt.Sprintf("%.2fx", old/young), fmt.Sprintf("under 100 MB, %gx", flat), max(young, old) < 100 &&
				old <= flat*young,
		})
	}
	return figures
}

// handMade makes the recipe's tables in a new schema, and fills them.
func (a oldAccount) handMade(schema string, years int) {
	a.Rows("CREATE SCHEMA " + schema)
	for _, part := range recipe.Whole("ORDERS") {
		view := part.Table
		part.Table = schema + "." + view
		a.Rows(part.CreateTable())
		for year := lastYear - years + 1; year <= lastYear; year++ {
			a.addYear(part.Table, view, year, "TRUE")
		}
	}
}

// sealThePast adds the seals that the years before the views' would have left. verify fails if they are wrong.
func (a oldAccount) sealThePast(schema string) {
	a.Rows(`CREATE TABLE IF NOT EXISTS %s.HISTMIG_SEALS (ARCHIVE VARCHAR, UTC_DAY DATE, ROW_COUNT NUMBER,
		OWN_ROWS NUMBER, DIGEST VARCHAR, SEALED_AT TIMESTAMP_LTZ) COMMENT = 'histmig ledger, format 1'`, schema)
	for _, view := range rig.Archives() {
		key := map[string]string{
			"LOGIN_HISTORY": "HEX_ENCODE(TO_VARCHAR(EVENT_ID)) || ':' || HEX_ENCODE(TO_VARCHAR(DATE_PART(EPOCH_MICROSECOND, EVENT_TIMESTAMP)))",
			"QUERY_HISTORY": "HEX_ENCODE(QUERY_ID)",
		}[view]
		a.Rows(`INSERT INTO %[1]s.HISTMIG_SEALS (ARCHIVE, UTC_DAY, ROW_COUNT, OWN_ROWS, DIGEST, SEALED_AT)
			SELECT '%[2]s', TO_DATE(%[3]s), COUNT(*), 0, TO_VARCHAR(SUM(TO_NUMBER(LEFT(SHA2(%[4]s, 256), 16), 'XXXXXXXXXXXXXXXX'))), CURRENT_TIMESTAMP()
			FROM %[1]s.%[2]s WHERE TO_DATE(%[3]s) < DATEADD(DAY, -%[5]d, CURRENT_DATE()) GROUP BY 2`,
			schema, view, sample.View(view).TimeColumn(), cmp.Or(key, "HEX_ENCODE("+view+"_ID)"), daysInYear)
	}
}

func buildLauncher(b *testing.B) string {
	launcher := filepath.Join(b.TempDir(), "peak")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", launcher,
		"./peak").CombinedOutput(); err != nil {
		b.Fatalf("cannot build the launcher: %v\n%s", err, out)
	}
	return launcher
}

// peakOf runs histmig, and returns its peak resident memory in MB.
func peakOf(b *testing.B, r *rig.Rig, launcher, line string) float64 {
	var stderr bytes.Buffer
	command := exec.Command(launcher, append([]string{rig.Binary()}, strings.Fields(line)...)...)
	command.Dir, command.Env, command.Stderr = r.Dir, r.Vars, &stderr
	out, err := command.Output()
	if err != nil {
		b.Fatalf("histmig %s: %v\n%s", line, err, &stderr)
	}
	peak, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err != nil {
		b.Fatal(err)
	}
	return peak / 1e6
}
