//go:build cgo && bench

package bench_test

import (
	"fmt"
	"strings"
	"testing"

	"histmig/internal/command/verify"
	"histmig/internal/days"
	"histmig/internal/scenario/rig"
)

const (
	auditRepeats = 3
	// auditThinning keeps ten years of hashing short: the usual size is one sample row in so many.
	auditThinning = 40
)

func auditCost(b *testing.B) []figure { return atBothSizes(b, auditCostAt) }

// auditCostAt seals a month in archives of 1 and 10 years, and audits each whole. Both have all four core archives.
func auditCostAt(b *testing.B, times int) (figures []figure) {
	ages := []int{1, min(10, *mostYears)}
	a := newOldAccount(b, ages[1], 1, auditThinning/times, rig.Archives()...)
	size := fmt.Sprintf(", %d queries a day", times**queriesPerDay/auditThinning)
	month := days.DateOf(a.Now()) - 33
	in := func(i int, args ...string) []string { return append(args, "--schema", fmt.Sprintf("ARCHIVE_%d", i)) }
	for _, view := range rig.Archives() {
		a.addYear(usage+view, view, ages[1], "TRUE")
	}
	for i, years := range ages {
		a.Rows("CREATE SCHEMA ARCHIVE_%d", i)
		a.Histmig(in(i, "up", "--no-start")...)
		for _, view := range rig.Archives() {
			for year := ages[1] - years + 1; year < ages[1]; year++ {
				a.addYear(fmt.Sprintf("ARCHIVE_%d.%s", i, view), view, year, "TRUE")
			}
		}
		a.Rows("UPDATE ARCHIVE_%d.QUERY_HISTORY SET BIND_VALUES = NULL WHERE BIND_VALUES IS NOT NULL", i)
		a.Histmig(in(i, "up")...)
		a.Histmig(in(i, "verify", "--seal", "--to", (month - 1).String())...)
	}

	sealing := make([]timings, len(ages))
	for range auditRepeats {
		for i := range ages {
			entries := a.Count("SELECT COUNT(*) FROM ARCHIVE_%d.HISTMIG_CHAIN", i)
			sealing[i].time(func() {
				if sealed := rig.Result[verify.Result](a.Rig, 0,
					in(i, "verify", "--seal", "--from", month.String())...).Archives[1].DaysSealed; sealed < 29 {
					b.Fatalf("%d days of queries were sealed", sealed)
				}
			})
			a.Rows("DELETE FROM ARCHIVE_%d.HISTMIG_CHAIN WHERE SEQUENCE_NUMBER > %d", i, entries)
		}
	}
	figures = append(figures,
		within(fmt.Sprintf("Sealing a month at %d years", ages[1])+size, sealing[1], "at 1 year", sealing[0], 1.3))

	for i, years := range ages {
		head := fmt.Sprintf("head_%d.json", i)
		a.Histmig(in(i, "verify", "--seal", "--from", month.String(), "--write-head", head)...)
		var audit, byRow, byValue timings
		hash := func(t *timings, format func([]string) string) {
			t.time(func() {
				for _, view := range rig.Archives() {
					table := fmt.Sprintf("ARCHIVE_%d.%s", i, view)
					a.Rows("SELECT " + format(a.texts(table)) + " FROM " + table)
				}
			})
		}
		for range auditRepeats {
			audit.time(func() { a.Histmig(in(i, "verify", "--head", head, "--strict")...) })
			hash(&byRow, func(texts []string) string {
				return "MAX(SHA2(CONCAT(COALESCE(" + strings.Join(texts, ", ''), COALESCE(") + ", '')), 256))"
			})
		}
		hash(&byValue, func(texts []string) string {
			return "MAX(SHA2(" + strings.Join(texts, ", 256)), MAX(SHA2(") + ", 256))"
		})
		work := fmt.Sprintf("verify --head at %d years", years) + size
		figures = append(figures, within(work, audit, "a hash of each value", byValue, 3),
			beside(work, audit, "one hash of each row's bare values", byRow))
	}
	return figures
}

// texts returns a table's values as plain text, with no name, type or length.
func (a oldAccount) texts(table string) (texts []string) {
	for _, column := range a.Show("DESCRIBE TABLE "+table, "name", "type") {
		name, kind, _ := strings.Cut(column, "|")
		name = `"` + name + `"`
		if strings.HasPrefix(kind, "TIMESTAMP") {
			name = "DATE_PART(EPOCH_MICROSECOND, " + name + ")"
		}
		texts = append(texts, "TO_VARCHAR("+name+")")
	}
	return texts
}
