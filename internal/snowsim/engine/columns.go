//go:build cgo

package engine

import (
	"fmt"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/tasks"
)

// column is a column together with its table.
type column struct {
	translate.Column
	table    *entry
	position int64
}

func columnsOf(entries []*entry) []column {
	var columns []column
	for _, e := range entries {
		for i, c := range e.columns {
			columns = append(columns, column{c, e, int64(i + 1)})
		}
	}
	return columns
}

func columnName(c column) string     { return c.Name }
func columnComment(c column) string  { return c.Comment }
func columnDefault(c column) string  { return c.DefaultText }
func columnTable(c column) string    { return c.table.Name }
func columnSchema(c column) string   { return c.table.Schema }
func columnDatabase(c column) string { return c.table.Database }

func (x *execution) describe(o dialect.Object) (*result.Result, error) {
	if o.Kind == dialect.TaskKind {
		task, err := x.findTask(o.Name)
		if err != nil {
			return nil, err
		}
		return tasks.Show([]tasks.Task{task}), nil
	}
	e, err := x.find(o)
	if err != nil {
		return nil, err
	}
	return listing[column]{
		text("name", columnName), text("type", func(c column) string { return c.Type.String() }),
		constant[column]("kind", "COLUMN"),
		text("null?", func(c column) string { return either(c.NotNull, "N", "Y") }), optional("default", columnDefault),
		text("primary key", func(c column) string { return either(c.PrimaryKey, "Y", "N") }),
		constant[column]("unique key", "N"),
		constant[column]("check", ""), constant[column]("expression", ""), optional("comment", columnComment),
		constant[column]("policy name", ""), constant[column]("privacy domain", ""),
		constant[column]("write default", ""),
	}.show(columnsOf([]*entry{e})), nil
}

func showColumns() listing[column] {
	empty := func(column) string { return "" }
	return listing[column]{
		text("table_name", columnTable), text("schema_name", columnSchema), text("column_name", columnName),
		text("data_type", typeJSON),
		text("null?", func(c column) string { return either(c.NotNull, "NOT_NULL", "true") }),
		text("default", columnDefault),
		constant[column]("kind", "COLUMN"), text("expression", empty), text("comment", columnComment),
		text("database_name", columnDatabase), text("autoincrement", empty),
		constant[column]("schema_evolution_record", ""),
	}
}

func typeJSON(c column) string {
	var before, after string
	switch t := c.Type; {
	case t.Kind == result.Text:
		before, after = fmt.Sprintf(`"length":%d,"byteLength":%d,`, t.Length, min(4*t.Length, dialect.MaxLength)),
			`,"fixed":false`
	case t.Kind == result.Binary:
		before = fmt.Sprintf(`"length":%d,"byteLength":%[1]d,`, t.Length)
		after = `,"fixed":true`
	case t.Structured:
		after = `,"elementType":{"type":"TEXT","length":16777216,"byteLength":67108864,"nullable":true,"fixed":false}`
	case t.Kind == result.Fixed, t.HasSeconds():
		before = fmt.Sprintf(`"precision":%d,"scale":%d,`, t.Precision, t.Scale)
	}
	return fmt.Sprintf(`{"type":"%s",%s"nullable":%t%s}`, strings.ToUpper(string(c.Type.Kind)), before, !c.NotNull,
		after)
}

// informationView returns INFORMATION_SCHEMA.TABLES, VIEWS, COLUMNS or SCHEMATA of a database.
func (x *execution) informationView(o access.Object) (r translate.Relation, err error) {
	entries := x.visible(access.Database(o.Database), access.KindTable, access.KindView)
	switch o.Name {
	case "TABLES":
		rows, err := x.rowCounter(entries)
		if err != nil {
			return r, err
		}
		r = translate.Rows(listing[*entry]{
			text("TABLE_CATALOG", databaseOf), text("TABLE_SCHEMA", schemaOf), text("TABLE_NAME", nameOf),
			optional("TABLE_OWNER", x.owner),
			text("TABLE_TYPE", tableType), text("IS_TRANSIENT", isTransient),
			number("ROW_COUNT", rows), number("BYTES", unknownNumber), timestamp("CREATED", createdOn),
			optional("COMMENT", commentOf),
		}.fill(entries))
	case "VIEWS":
		r = translate.Rows(listing[*entry]{
			text("TABLE_CATALOG", databaseOf), text("TABLE_SCHEMA", schemaOf), text("TABLE_NAME", nameOf),
			optional("TABLE_OWNER", x.owner),
			optional("VIEW_DEFINITION", viewText), constant[*entry]("IS_SECURE", "NO"), timestamp("CREATED", createdOn),
			optional("COMMENT", commentOf),
		}.fill(x.visible(access.Database(o.Database), access.KindView)))
	case "SCHEMATA":
		r = translate.Rows(listing[*entry]{
			text("CATALOG_NAME", databaseOf), text("SCHEMA_NAME", nameOf), optional("SCHEMA_OWNER", x.owner),
			text("IS_TRANSIENT", isTransient), timestamp("CREATED", createdOn), optional("COMMENT", commentOf),
		}.fill(x.visible(access.Database(o.Database), access.KindSchema)))
	case "COLUMNS":
		r = translate.Rows(informationColumns().fill(columnsOf(entries)))
	default:
		return r, objectNotFound(o)
	}
	r.Name = dialect.Name{o.Database, o.Schema, o.Name}
	return r, nil
}

func tableType(e *entry) string {
	if e.Kind == access.KindView {
		return "VIEW"
	}
	return either(e.lifetime == dialect.Temporary, "TEMPORARY TABLE", "BASE TABLE")
}

func isTransient(e *entry) string { return either(e.lifetime == dialect.Transient, "YES", "NO") }

func informationColumns() listing[column] {
	return listing[column]{
		text("TABLE_CATALOG", columnDatabase), text("TABLE_SCHEMA", columnSchema), text("TABLE_NAME", columnTable),
		text("COLUMN_NAME", columnName),
		number("ORDINAL_POSITION", func(c column) (int64, bool) { return c.position, true }),
		optional("COLUMN_DEFAULT", columnDefault),
		text("IS_NULLABLE", func(c column) string { return either(c.NotNull, "NO", "YES") }),
		text("DATA_TYPE", func(c column) string {
			name, _, _ := strings.Cut(c.Type.String(), "(")
			return either(c.Type.Kind == result.Text, "TEXT", name)
		}),
		number("CHARACTER_MAXIMUM_LENGTH",
			func(c column) (int64, bool) { return int64(c.Type.Length), c.Type.Kind == result.Text }),
		number("NUMERIC_PRECISION",
			func(c column) (int64, bool) { return int64(c.Type.Precision), c.Type.Kind == result.Fixed }),
		number("NUMERIC_SCALE",
			func(c column) (int64, bool) { return int64(c.Type.Scale), c.Type.Kind == result.Fixed }),
		number("DATETIME_PRECISION", func(c column) (int64, bool) { return int64(c.Type.Scale), c.Type.HasSeconds() }),
		optional("COMMENT", columnComment),
	}
}
