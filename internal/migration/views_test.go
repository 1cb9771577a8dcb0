package migration

import (
	"reflect"
	"slices"
	"testing"

	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

// columnsFor makes up a view that has every column which a proposal names.
func columnsFor(p paragraph) sqltext.Columns {
	names := slices.Concat(p.archive.Key, p.namedColumns()["person"], p.traits.names(), []sqltext.Ident{p.archive.Time})
	var columns sqltext.Columns
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		kind := "VARCHAR"
		if name == p.archive.Time {
			kind = "TIMESTAMP_LTZ"
		}
		if name != "" {
			columns = append(columns, sqltext.Column{Name: name, Type: sqltext.ParseType(kind, nil)})
		}
	}
	return columns
}

func TestEveryProposalReadsBackAsItWasWritten(t *testing.T) {
	all, err := readParagraphs(migrations.Proposals)
	if err != nil || len(all) != 26 {
		t.Fatalf("read %d proposals: %v", len(all), err)
	}
	for name, p := range all {
		columns := columnsFor(p)
		columns = append(columns,
			sqltext.Column{Name: SeenAt, Type: sqltext.ParseType("TIMESTAMP_LTZ", nil)},
			sqltext.Column{Name: Gone, Type: sqltext.ParseType("BOOLEAN", nil)},
			sqltext.Column{Name: "ROWS", Type: sqltext.ParseType("VARCHAR", nil)})
		want, comments := KnownView(sqltext.AccountUsage().Object(name), columns)
		if slices.ContainsFunc(want.Key, func(key sqltext.Ident) bool { return slices.Contains(want.Personal, key) }) {
			want.Hash, want.Key = want.Key, []sqltext.Ident{"ROWS"}
		}
		got, err := Draft{Archive: want, Comments: comments}.Declared()
		if got.Keyless {
			got.Keyless, got.Key = false, nil
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v\ngot  %+v\nwant %+v", name, err, got, want)
		}
	}
}
