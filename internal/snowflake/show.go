package snowflake

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowflake/sqltext"
)

// Record is a row of a SHOW command. Snowflake adds and reorders those columns without notice, so they go by name.
type Record struct {
	names []string
	cells []sql.NullString
}

// Text returns a cell. It is empty for NULL, and for a column that this account does not show.
func (r Record) Text(column string) string {
	i := slices.Index(r.names, column)
	if i < 0 {
		return ""
	}
	return r.cells[i].String
}

// Time returns a cell that holds a time. It is zero where Text is empty.
func (r Record) Time(column string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, r.Text(column)) // this is how database/sql writes one
	return t
}

// Show runs a SHOW command and calls each for every row.
func (s *Session) Show(ctx context.Context, command string, each func(Record) error) error {
	return s.Query(ctx, command, func(row Row) error {
		names, err := row.Columns()
		if err != nil {
			return err
		}
		record := Record{names: names, cells: make([]sql.NullString, len(names))}
		into := make([]any, len(names))
		for i := range into {
			into[i] = &record.cells[i]
		}
		if err := row.Scan(into...); err != nil {
			return err
		}
		return each(record)
	})
}

// MostPiped keeps the result of one pipe well below the size from which it would come in chunks.
const MostPiped = 20

// ShowEach runs SHOW commands of one kind, many in a round trip, and tells each which command a row is of. It passes
// over a command whose object is gone or hidden. each is sure of only those columns, and of the rows that meet the
// condition, in no order. It needs a warehouse.
func ShowEach(
	ctx context.Context, s Reader, commands []string, columns, condition string, each func(int, Record) error,
) error {
	for first := 0; first < len(commands); first += MostPiped {
		batch := commands[first:min(first+MostPiped, len(commands))]
		selects := make([]string, len(batch))
		for i := range batch {
			selects[i] = fmt.Sprintf(`SELECT %d AS "command", %s FROM $%d WHERE %s`,
				first+i, columns, len(batch)-i, condition)
		}
		pipe := strings.Join(batch, "\n->> ") + "\n->> " + strings.Join(selects, "\n  UNION ALL ")
		answered := false
		err := s.Show(ctx, pipe, func(r Record) error {
			answered = true
			command, err := strconv.Atoi(r.Text("command"))
			if err != nil {
				return err
			}
			return each(command, r)
		})
		if !answered && errors.As(err, new(*Error)) { // one command has ended the pipe, or the pipe itself is refused
			err = showOneByOne(ctx, s, batch, func(i int, r Record) error { return each(first+i, r) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func showOneByOne(ctx context.Context, s Reader, commands []string, each func(int, Record) error) error {
	for i, command := range commands {
		err := s.Show(ctx, command, func(r Record) error { return each(i, r) })
		if err != nil && !IsHidden(err) {
			return err
		}
	}
	return nil
}

// Relation is a table or a view.
type Relation struct {
	Name    sqltext.Ident
	Kind    string // "table" or "view"
	Comment string
	Owner   sqltext.Ident
	Created time.Time
	Empty   bool // a table with no rows
}

// Relations is what a schema holds, by name.
type Relations map[sqltext.Ident]Relation

// Has reports whether a table or view of that name exists.
func (r Relations) Has(name sqltext.Ident) bool {
	_, ok := r[name]
	return ok
}

// mostShown is where SHOW cuts its list short, with no error.
const mostShown = 10_000

// Relations lists the tables and views that the role can see in a schema.
func (s *Session) Relations(ctx context.Context, schema sqltext.Schema) (Relations, error) {
	found := Relations{}
	err := s.Show(ctx, "SHOW OBJECTS IN SCHEMA "+schema.String(), func(r Record) error {
		name := sqltext.Ident(r.Text("name"))
		found[name] = Relation{
			Name:    name,
			Kind:    strings.ToLower(r.Text("kind")),
			Comment: r.Text("comment"),
			Owner:   sqltext.Ident(r.Text("owner")),
			Created: r.Time("created_on"),
			Empty:   r.Text("rows") == "0",
		}
		return nil
	})
	if len(found) >= mostShown {
		return nil, fmt.Errorf("%s holds %d tables and views or more, and SHOW lists no more\n"+
			"Give the archives a schema of their own", schema, mostShown)
	}
	return found, err
}

// ViewTexts returns the statement that made each of a schema's views. It is empty where Snowflake hides it.
func (s *Session) ViewTexts(ctx context.Context, schema sqltext.Schema) (map[sqltext.Ident]string, error) {
	texts := map[sqltext.Ident]string{}
	err := s.Show(ctx, "SHOW VIEWS IN SCHEMA "+schema.String(), func(r Record) error {
		texts[sqltext.Ident(r.Text("name"))] = r.Text("text")
		return nil
	})
	return texts, err
}

// Shapes is the columns of tables and views, by their names.
type Shapes map[sqltext.Ident]sqltext.Columns

// SchemaColumns lists the columns of all that the role can see in a schema. It is empty if SHOW cut its list short.
func (s *Session) SchemaColumns(ctx context.Context, schema sqltext.Schema) (Shapes, error) {
	return s.columns(ctx, "SHOW COLUMNS IN SCHEMA "+schema.String())
}

// ColumnsOfEach lists the columns of those of the tables that the role can see, in no order.
func (s *Session) ColumnsOfEach(ctx context.Context, schema sqltext.Schema, tables []sqltext.Ident) (Shapes, error) {
	var commands []string
	for _, table := range tables {
		commands = append(commands, "SHOW COLUMNS IN TABLE "+schema.Object(table).String())
	}
	shapes := Shapes{}
	err := ShowEach(ctx, s, commands, `"column_name", "data_type"`, "TRUE", func(i int, r Record) error {
		column, err := shownColumn(r)
		shapes[tables[i]] = append(shapes[tables[i]], column)
		return err
	})
	return shapes, err
}

// ViewColumns lists a view's columns. Unlike SELECT *, it needs no warehouse.
func (s *Session) ViewColumns(ctx context.Context, view sqltext.Object) (sqltext.Columns, error) {
	shapes, err := s.columns(ctx, "SHOW COLUMNS IN VIEW "+view.String())
	return shapes[view.Name], err
}

// TableColumns lists a table's columns.
func (s *Session) TableColumns(ctx context.Context, table sqltext.Object) (sqltext.Columns, error) {
	shapes, err := s.columns(ctx, "SHOW COLUMNS IN TABLE "+table.String())
	return shapes[table.Name], err
}

func (s *Session) columns(ctx context.Context, command string) (Shapes, error) {
	shapes := Shapes{}
	listed := 0
	err := s.Show(ctx, command, func(r Record) error {
		column, err := shownColumn(r)
		if err != nil {
			return err
		}
		table := sqltext.Ident(r.Text("table_name"))
		shapes[table] = append(shapes[table], column)
		listed++
		return nil
	})
	if listed >= mostShown {
		return nil, err
	}
	return shapes, err
}

// shownColumn reads a row of SHOW COLUMNS.
func shownColumn(r Record) (sqltext.Column, error) {
	var shown struct {
		Type      string `json:"type"`
		Precision int    `json:"precision"`
		Scale     int    `json:"scale"`
	}
	name := sqltext.Ident(r.Text("column_name"))
	if err := json.Unmarshal([]byte(r.Text("data_type")), &shown); err != nil {
		return sqltext.Column{}, fmt.Errorf("cannot read the type of column %s: %w", name, err)
	}
	arguments := []int{shown.Scale}
	if shown.Type == "FIXED" {
		arguments = []int{shown.Precision, shown.Scale}
	}
	return sqltext.Column{Name: name, Type: sqltext.ParseType(shown.Type, arguments)}, nil
}
