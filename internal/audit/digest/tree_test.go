package digest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// plainSum follows the format word for word.
func plainSum(rows []string) Sum {
	groups := map[string][]string{}
	for _, row := range slices.Sorted(slices.Values(rows)) {
		groups[row[:2]] = append(groups[row[:2]], row)
	}
	day := "day:"
	for _, first := range slices.Sorted(maps.Keys(groups)) {
		day += Of([]byte("group:" + strings.Join(groups[first], ""))).String()
	}
	return Sum{Rows: int64(len(rows)), Digest: Of([]byte(day))}
}

func TestATreeThatSpillsToDiskGivesTheSameSums(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for _, size := range []int{0, 1, 700, leavesInMemory, 2*leavesInMemory + 5} {
		random, rows := rand.New(rand.NewPCG(1, uint64(size))), map[days.Date][]string{}
		var tree Tree
		for range size {
			day, row := days.Date(20000+random.IntN(3)), Of(fmt.Append(nil, random.IntN(size))) // some rows repeat
			rows[day] = append(rows[day], row.String())
			check(t, tree.Add(day, row))
		}
		want := map[days.Date]Sum{}
		for day := range rows {
			want[day] = plainSum(rows[day])
		}
		got, err := tree.Sums()
		check(t, err)
		if !maps.Equal(got, want) || cap(tree.leaves) > 2*leavesInMemory {
			t.Errorf("%d rows, with room for %d in memory: got %v, want %v", size, cap(tree.leaves), got, want)
		}
		check(t, tree.Close())
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestRowsThatDifferHashDifferently(t *testing.T) {
	text := func(values ...string) func(*Row) {
		return func(r *Row) {
			for i, value := range values {
				r.Text(i, []byte(value))
			}
		}
	}
	row, seen := NewRow([]sqltext.Ident{"A", "B"}), map[Hash]int{}
	for i, set := range []func(*Row){
		text(), text(""), text("", ""), text("1"), text("a", "b"), text("b", "a"), text("ab", ""), text("a;1:B=s1:b"),
		func(r *Row) { r.Text(1, nil) }, func(r *Row) { r.Int(0, 1) }, func(r *Row) { r.JSON(0, []byte("1")) },
		func(r *Row) { r.Float(0, 1) }, func(r *Row) { r.Float(0, 1+0x1p-52) },
	} {
		set(row)
		hash := row.Sum()
		if other, ok := seen[hash]; ok {
			t.Errorf("rows %d and %d have one hash", other, i)
		}
		seen[hash] = i
	}
}

func TestANewColumnAndTheOrderOfColumnsChangeNoHash(t *testing.T) {
	narrow, wide := NewRow([]sqltext.Ident{"ID", "NAME"}), NewRow([]sqltext.Ident{"NAME", "NEW", "ID"})
	narrow.Int(0, 7)
	narrow.Text(1, []byte("zoë"))
	wide.Int(2, 7)
	wide.Text(0, []byte("zoë"))
	if want := Of([]byte("row:2:ID=n7;4:NAME=s4:zoë;")); narrow.Sum() != want || wide.Sum() != want {
		t.Error("the hashes differ from that of the format's text")
	}
}
