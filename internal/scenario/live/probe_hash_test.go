//go:build live

package live_test

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/snowflake/sqltext"
)

// field is a value as SQL, and as the stored format writes it. The latter is worked out here, without the product.
type field struct{ sql, encoded string }

func null() field { return field{"NULL", "-"} }

func text(v string) field { return field{sqltext.Literal(v), fmt.Sprintf("%X", v)} }

func number(v int64) field {
	digits := strconv.FormatInt(v, 10)
	return field{digits, text(digits).encoded}
}

func instant(v time.Time) field { return field{sqltext.Timestamp(v), number(v.UnixMicro()).encoded} }

func hashOf(fields ...field) string {
	var parts []string
	for _, f := range fields {
		parts = append(parts, f.encoded)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, ":"))))
}

// insert adds rows, in one statement.
func (s *scratch) insert(table sqltext.Object, columns string, rows [][]field) {
	s.t.Helper()
	var selects []string
	for _, row := range rows {
		var values []string
		for _, f := range row {
			values = append(values, f.sql)
		}
		selects = append(selects, "SELECT "+strings.Join(values, ", "))
	}
	s.exec("INSERT INTO %s (%s) %s", table, columns, strings.Join(selects, " UNION ALL "))
}

// awkwardTime is in the hour that Los Angeles had twice that day.
func awkwardTime() time.Time { return time.Date(2023, time.November, 5, 9, 30, 1, 123456000, time.UTC) }

const loadColumns = "TABLE_ID, STAGE_LOCATION, FILE_NAME, LAST_LOAD_TIME, STATUS"

func awkwardLoads() [][]field {
	at := instant(awkwardTime())
	return [][]field{
		{number(9007199254740993), text("s3://bucket/a:b/"), text(`売上 '24\😀.csv`), at, text("Loaded")},
		{null(), null(), text(""), at, text("-")},
		{number(0), text(""), null(), instant(awkwardTime().Truncate(time.Second)), text("Load failed")},
	}
}

func hashValue(s *scratch) finding {
	scheduled, completed := instant(awkwardTime().Truncate(time.Millisecond)),
		instant(awkwardTime().Add(time.Minute).Truncate(time.Millisecond))
	checked := 0
	for _, probe := range []struct {
		like    sqltext.Ident
		columns string
		rows    [][]field // the five fields of the identity come first
	}{
		{"COPY_HISTORY", loadColumns, awkwardLoads()},
		{"TASK_HISTORY", "TASK_SCHEMA_ID, NAME, SCHEDULED_TIME, ATTEMPT_NUMBER, GRAPH_RUN_GROUP_ID, COMPLETED_TIME",
			[][]field{
				{number(42), text("Nightly é"), scheduled, number(2), text("0b1c2d3e-aaaa-bbbb-cccc-0123456789ab"),
					completed},
				{null(), text("T"), null(), number(1), null(), completed},
			}},
	} {
		c := s.stage(probe.like, "PROBE_HASH")
		s.insert(c.Source, probe.columns, probe.rows)
		var want []string
		for _, row := range probe.rows {
			want = append(want, hashOf(row[:5]...))
		}
		slices.Sort(want)
		for _, zone := range []string{"UTC", "America/Los_Angeles", "Asia/Kathmandu"} {
			s.execIn(s.session(), "ALTER SESSION SET TIMEZONE = "+sqltext.Literal(zone),
				"TRUNCATE TABLE "+c.Table.String(), c.LoadSQL(s.everything()))
			s.account.Renew()
			if got := s.column("SELECT %s FROM %s ORDER BY 1", c.Key[0], c.Table); !slices.Equal(got, want) {
				return refuted.because("in %s, %s is %s; Go's SHA-256 gives %s", zone, c.Key[0], got, want)
			}
		}
		checked += len(want)
	}
	return confirmed.because("%d awkward rows equal Go's SHA-256, in three time zones", checked)
}

// digestOf is the sum of the first 64 bits of each key's hash.
func digestOf(keys [][]field) string {
	sum := new(big.Int)
	for _, key := range keys {
		first, _ := new(big.Int).SetString(hashOf(key...)[:16], 16)
		sum.Add(sum, first)
	}
	return sum.String()
}

func digestValue(s *scratch) finding {
	var logins, loadKeys [][]field
	for id := range int64(40) { // enough for the sum to outgrow 64 bits
		logins = append(logins, []field{number(id), instant(awkwardTime().Add(time.Duration(id) * time.Minute))})
	}
	logins = append(logins, []field{null(), instant(awkwardTime())})
	for _, load := range awkwardLoads() {
		loadKeys = append(loadKeys, []field{text(hashOf(load...))})
	}
	for _, probe := range []struct {
		like       sqltext.Ident
		columns    string
		rows, keys [][]field
	}{
		{"LOGIN_HISTORY", "EVENT_ID, EVENT_TIMESTAMP", logins, logins},
		{"COPY_HISTORY", loadColumns, awkwardLoads(), loadKeys},
	} {
		c := s.stage(probe.like, "PROBE_DIGEST")
		s.insert(c.Source, probe.columns, probe.rows)
		s.exec("%s", c.LoadSQL(s.everything()))
		days, err := c.StoredDays(s.ctx, s.session(), s.everything())
		s.must(err)
		want := archive.StoredDay{Rows: int64(len(probe.rows)), Digest: digestOf(probe.keys)}
		if got := days[awkwardTime().Truncate(24*time.Hour)]; got != want {
			return refuted.because("a day of %s is %+v; Go gives %+v", probe.like, got, want)
		}
	}
	return confirmed.because("a day of logins and a day of loads equal Go's sums")
}
