package archive

import (
	"fmt"
	"slices"

	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// This file serves revise.sql.tmpl, which says what a line is.

// edge is how near to the end of Retention a view may have begun to forget a day.
const edge = 2 * days.Day

func (s statement) FieldNames() string {
	return join(s.Fields, ", ", func(f Field) string { return f.Name.String() })
}

// LineGroup lists the columns that lines share if only their values tell them apart.
func (s statement) LineGroup() string {
	if slices.Contains(s.Key, s.Time) {
		return s.KeyList()
	}
	return s.KeyList() + ", " + s.Time.String()
}

// LineHash returns what tells lines of one key and time apart. The alias may be empty.
func (s statement) LineHash(alias string) string {
	return "HASH(" + join(s.LineValues(), ", ", func(name sqltext.Ident) string { return qualify(alias, name) }) + ")"
}

// LineHash leaves out a column that the view has lost, or each line would be replaced by one without its value.
func (b block) LineHash(alias string) string {
	list := "line_list"
	if alias != "" {
		list = alias + "_" + list
	}
	return "HASH(" + qualify(alias, b.Time) + variable(list) + ")"
}

// OutsideLines lists the declared columns that a block's list for LineHash leaves out.
func (b block) OutsideLines() string {
	inLine := b.LineValues()
	outside := slices.DeleteFunc(b.declared(), func(column migration.Column) bool {
		return column.Name != b.Time && slices.Contains(inLine, column.Name)
	})
	return join(outside, ", ", func(column migration.Column) string { return column.Name.Literal() })
}

// LineValues returns the columns that tell lines of one key and time apart. A personal one does not: an erased line is
// still the same line.
func (c Copy) LineValues() []sqltext.Ident {
	names := []sqltext.Ident{c.Time}
	for _, f := range c.Fields {
		if c.IsCompared(f.Name) && !c.IsEssential(f.Name) && !c.IsPersonal(f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

// Remembered returns the condition that the view would still show a row of that time, unless it had withdrawn it.
// Nothing says how long a view outside ACCOUNT_USAGE keeps its rows, so there its oldest row marks the edge.
func (s statement) Remembered() string {
	oldest := fmt.Sprintf("DATEADD(DAY, -%d, CURRENT_TIMESTAMP())", (Retention-edge)/days.Day)
	if s.Source.Schema != sqltext.AccountUsage() {
		oldest = fmt.Sprintf("(SELECT MIN(%s) FROM %s)", s.At(""), s.Source)
	}
	condition := s.At("") + " >= " + oldest
	if !s.MixedUntil.IsZero() {
		condition += " AND " + s.At("") + " >= " + sqltext.Timestamp(s.MixedUntil)
	}
	return condition
}
