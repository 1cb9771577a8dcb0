package scaffold

import (
	"maps"
	"slices"
	"time"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// proposal is one way to archive a view. Its Columns and its Key are the view's: draft adds what is histmig's own.
type proposal struct {
	migration.Archive
	comments []string
	guesses  map[string]string // the reason for each guess, under the word of its header line
	// onlyIfDistinct is set if the next proposal is better as soon as two rows have one key, even equal rows.
	onlyIfDistinct bool
}

func (p proposal) guessed() []string {
	return append([]string{}, slices.Sorted(maps.Keys(p.guesses))...)
}

func (p proposal) viewColumns() sqltext.Columns {
	var columns sqltext.Columns
	for _, column := range p.Columns {
		columns = append(columns, sqltext.Column{Name: column.Name, Type: column.Type})
	}
	return columns
}

func (p proposal) draft() migration.Draft {
	d := migration.Draft{Archive: p.Archive, Comments: p.comments, Notes: map[string]string{}}
	for word, reason := range p.guesses {
		d.Notes[word] = "Guessed: " + reason
	}
	d.Latency = p.latency()
	d.Volatile = slices.DeleteFunc(slices.Clone(p.Volatile), p.IsEssential)
	d.Renamed = slices.DeleteFunc(slices.Clone(p.Renamed), p.IsEssential)
	d.Columns = nil
	if slices.ContainsFunc(p.Key, p.isPersonal) {
		d.Hash = p.Key
		d.Key = []sqltext.Ident{p.hashColumn()}
		d.Notes["hash"] = "The key is a hash, so that a row is still known once its personal columns are erased."
		d.Columns = append(d.Columns, ownColumn(d.Key[0], "VARCHAR"))
	}
	for _, column := range p.Columns {
		if column.Type.Name == "NUMBER" {
			column.Type.Precision = 38 // a view's can grow, and a wide column takes no more storage
		}
		d.Columns = append(d.Columns, column)
	}
	if p.Mode == migration.Snapshot {
		d.Columns = append(d.Columns, ownColumn(migration.SeenAt, "TIMESTAMP_LTZ", 6))
		d.Columns = append(d.Columns, ownColumn(migration.Gone, "BOOLEAN"))
	}
	d.Columns = append(d.Columns, ownColumn(migration.Extra, "OBJECT"))
	return d
}

func ownColumn(name sqltext.Ident, typeName string, sizes ...int) migration.Column {
	return migration.Column{Name: name, From: name, Type: sqltext.ParseType(typeName, sizes)}
}

func (p proposal) isPersonal(name sqltext.Ident) bool { return slices.Contains(p.Personal, name) }

// hashColumn returns a name that none of the view's columns has.
func (p proposal) hashColumn() sqltext.Ident {
	name := p.Name + "_ID"
	for p.has(name) {
		name += "_HASH"
	}
	return name
}

func (p proposal) has(name sqltext.Ident) bool {
	_, found := p.Column(name)
	return found
}

// latency counts from a row's time. Snowflake counts from the end of the hour or the day that the row sums up.
func (p proposal) latency() time.Duration {
	column, _ := p.Column(p.Time)
	switch {
	case p.Latency == 0 || p.Mode != migration.Revise:
		return p.Latency
	case column.Type.Name == "DATE" || p.Time == "USAGE_DATE":
		return p.Latency + days.Day
	}
	return p.Latency + time.Hour
}
