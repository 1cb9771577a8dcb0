//go:build cgo

package decade

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// noteRun is the whole model of a task. A row is kept as the first run saw it. In the mode revise a later value
// replaces an earlier one, and nothing else does. A late row is copied by some run.
func (v *view) noteRun() {
	for _, r := range v.rows {
		switch {
		case r.shown == nil:
		case len(r.acceptable) == 0:
			r.acceptable = []values{maps.Clone(r.shown)}
		case r.late && !maps.Equal(r.shown, r.acceptable[len(r.acceptable)-1]):
			r.acceptable = append(r.acceptable, maps.Clone(r.shown))
		case !r.late && v.revised:
			maps.Copy(r.acceptable[0], r.shown)
		}
	}
}

// archivedSQL selects a row's number, and for each changing column its own value and that in HISTMIG_EXTRA.
// Of a snapshot's versions of one state it takes the first, and any that repeats an earlier one.
func (v *view) archivedSQL() string {
	selected := []string{v.fixed[0]}
	for i, c := range v.columns {
		own := "NULL"
		if i < 2 {
			own = c.name
		}
		selected = append(selected, own, fmt.Sprintf("GET(HISTMIG_EXTRA, '%s')::VARCHAR", c.name))
	}
	query := "SELECT " + strings.Join(selected, ", ") + " FROM " + v.name
	if !v.snapshot {
		return query
	}
	return query + fmt.Sprintf(` WHERE NOT HISTMIG_GONE
		QUALIFY ROW_NUMBER() OVER (PARTITION BY NAME ORDER BY HISTMIG_SEEN_AT) = 1
		OR ROW_NUMBER() OVER (PARTITION BY NAME, %s, %s ORDER BY HISTMIG_SEEN_AT) > 1`,
		v.columns[0].name, v.columns[1].name)
}

func (v *view) tally(archived []string) Tally {
	copies := map[string][][]string{}
	for _, line := range archived {
		cells := strings.Split(line, "|")
		copies[cells[0]] = append(copies[cells[0]], cells[1:])
	}
	t := Tally{Archive: v.name}
	for _, r := range v.rows {
		if len(r.acceptable) == 0 { // a state that came and went while no task could run
			continue
		}
		t.Rows++
		found := copies[fmt.Sprint(r.number)]
		if len(found) == 0 {
			t.Lost++
			continue
		}
		t.Doubled += len(found) - 1
		if !slices.ContainsFunc(r.acceptable, func(want values) bool { return v.holds(found[0], want) }) {
			wrong := fmt.Sprintf("row %d holds %q, and the view showed %q", r.number, found[0], r.acceptable)
			t.Wrong = append(t.Wrong, wrong)
		}
	}
	return t
}

var trailingZeros = regexp.MustCompile(`\.0+$|(\.\d*[1-9])0+$`)

// holds reports whether each value is in its column or in HISTMIG_EXTRA, and both are NULL where there was none.
func (v *view) holds(cells []string, want values) bool {
	for i, c := range v.columns {
		own := trailingZeros.ReplaceAllString(cells[2*i], "$1")
		extra := trailingZeros.ReplaceAllString(cells[2*i+1], "$1")
		value, shown := want[c.name]
		if shown && own != value && extra != value {
			return false
		}
		if !shown && (own != "NULL" || extra != "NULL") {
			return false
		}
	}
	return true
}
