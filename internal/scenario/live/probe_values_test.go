//go:build live

package live_test

import (
	"math"
	"math/big"
	"strconv"
	"time"

	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// valueDigests puts each awkward value on a day of its own, so that a difference names it.
func valueDigests(s *scratch) finding {
	type probe struct {
		column int
		sql    string
		set    func(*digest.Row, int)
	}
	names := []sqltext.Ident{"DAY", "S", "N", "F", "T", "Z", "J"}
	far := time.Date(9999, time.December, 31, 1, 2, 3, 456789000, time.UTC)
	probes := []probe{
		{1, sqltext.Literal("売上😀 "), func(r *digest.Row, i int) { r.Text(i, []byte("売上😀 ")) }},
		{2, "-0.5", func(r *digest.Row, i int) { r.Number(i, big.NewInt(-5e8), 9) }},
		{2, "0", func(r *digest.Row, i int) { r.Number(i, new(big.Int), 9) }},
		{4, sqltext.Timestamp(far), func(r *digest.Row, i int) { r.Instant(i, far) }},
		{5, "'2023-11-05 06:00:01.123456 -03:30'::TIMESTAMP_TZ",
			func(r *digest.Row, i int) { r.Zoned(i, awkwardTime().In(time.FixedZone("", -12600))) }},
		{6, `PARSE_JSON('{"b": [1.5], "a": null}')`,
			func(r *digest.Row, i int) { r.JSON(i, []byte(`{"a":null,"b":[1.5]}`)) }},
	}
	for _, f := range []float64{0, 0.1, -1.0 / 3, 1024, math.Nextafter(1024, 0), 1e-300, math.MaxFloat64,
		math.SmallestNonzeroFloat64, math.NaN(), math.Inf(-1)} {
		probes = append(probes, probe{3, "'" + strconv.FormatFloat(f, 'g', -1, 64) + "'::FLOAT",
			func(r *digest.Row, i int) { r.Float(i, f) }})
	}
	table := digestsql.Table{Name: s.schema.Object("PROBE_VALUES"), DatedBy: "DAY"}
	s.exec("CREATE OR REPLACE TABLE %s (DAY DATE, S VARCHAR, N NUMBER(38,9), F FLOAT, T TIMESTAMP_LTZ, Z TIMESTAMP_TZ, J VARIANT)", table.Name)
	const first days.Date = 20000
	var tree digest.Tree
	row := digest.NewRow(names)
	for i, p := range probes {
		day := first + days.Date(i)
		s.exec("INSERT INTO %s (DAY, %s) SELECT '%s'::DATE, %s", table.Name, names[p.column], day, p.sql)
		row.Date(0, day)
		p.set(row, p.column)
		s.must(tree.Add(day, row.Sum()))
	}
	want, err := tree.Sums()
	s.must(err)
	s.account.Renew()
	session := s.session()
	table.Columns, err = session.TableColumns(s.ctx, table.Name)
	s.must(err)
	got, err := table.Read(s.ctx, session, days.Between(first, first+days.Date(len(probes))))
	s.must(err)
	for i, p := range probes {
		if day := first + days.Date(i); got[day].Sum != want[day] {
			return refuted.because("the digest of %s differs from Go's", p.sql)
		}
	}
	return confirmed.because("%d awkward values have Go's digest", len(probes))
}
