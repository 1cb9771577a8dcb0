package trial

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// How much of the view a message shows.
const (
	shownRows    = 6
	shownColumns = 7
	shownLength  = 40
)

// cell is a value of the view. Its hash tells it from another, where its text is cut short or withheld.
type cell struct {
	text sql.NullString
	hash int64
}

type row map[sqltext.Ident]*cell

// sample reads the first rows that the clauses select. A personal value never leaves Snowflake.
func (t Trial) sample(ctx context.Context, s snowflake.Reader, clauses string) ([]row, error) {
	names := t.compared()
	var items []string
	for _, name := range names {
		value := name.String()
		if column, _ := t.View.Find(name); column.Type.MayBeStructured() {
			value += "::VARIANT"
		}
		text := fmt.Sprintf("LEFT(TO_VARCHAR(%s), %d)", value, shownLength)
		if t.withholds(name) {
			text = fmt.Sprintf("IFF(%s IS NULL, NULL, '(not shown)')", name)
		}
		items = append(items, fmt.Sprintf("%s, HASH(%s)", text, name))
	}
	selected := strings.Join(items, ",\n  ")
	query := fmt.Sprintf("SELECT\n  %s\nFROM %s\n%s\nLIMIT %d", selected, t.Source, clauses, shownRows)
	var rows []row
	err := s.Query(ctx, query, func(found snowflake.Row) error {
		cells := row{}
		var into []any
		for _, name := range names {
			cells[name] = &cell{}
			into = append(into, &cells[name].text, &cells[name].hash)
		}
		rows = append(rows, cells)
		return found.Scan(into...)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot show the rows of %s that would be lost: %w", t.Source, err)
	}
	return rows, nil
}

func (t Trial) withholds(inView sqltext.Ident) bool {
	for _, column := range t.Columns {
		if column.From == inView && slices.Contains(t.Personal, column.Name) {
			return true
		}
	}
	return false
}

// differing returns the columns in which neighbouring rows of one key differ.
func (t Trial) differing(rows []row) []sqltext.Ident {
	return slices.DeleteFunc(t.compared(), func(name sqltext.Ident) bool {
		for i := 1; i < len(rows); i++ {
			if rows[i].agrees(rows[i-1], t.Identity()...) && !rows[i].agrees(rows[i-1], name) {
				return false
			}
		}
		return true
	})
}

func (r row) agrees(other row, names ...sqltext.Ident) bool {
	return !slices.ContainsFunc(names, func(name sqltext.Ident) bool { return r[name].hash != other[name].hash })
}

// table shows the first few of those columns, or as many more as it takes to get past the key.
func (t Trial) table(rows []row, names []sqltext.Ident) string {
	var headings []string
	cells := make([][]string, len(rows))
	for _, name := range names {
		if len(headings) == max(shownColumns, len(t.Identity())+2) || slices.Contains(headings, name.String()) {
			continue
		}
		headings = append(headings, name.String())
		for i, r := range rows {
			text := r[name].text.String
			if !r[name].text.Valid {
				text = "NULL"
			}
			cells[i] = append(cells[i], text)
		}
	}
	return "  " + strings.ReplaceAll(strings.TrimSuffix(terminal.Table(headings, cells), "\n"), "\n", "\n  ")
}
