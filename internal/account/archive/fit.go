package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// This file fits the archive's columns to a view whose columns a command has read. fit.sql.tmpl does the same in
// Snowflake, for the statements that add rows.

// neverRescued may hold secrets. It is copied only into a column of its own, and only on request.
const neverRescued sqltext.Ident = "BIND_VALUES"

// declared returns the columns that are filled from one of the view's.
func (c Copy) declared() []migration.Column {
	return slices.DeleteFunc(slices.Clone(c.Columns), c.passesOver)
}

func (c Copy) passesOver(column migration.Column) bool {
	return c.IsOwn(column.Name) || column.Name == migration.Extra || c.Excludes(column.Name)
}

// withheld returns the view's columns that stay out of HISTMIG_EXTRA.
func (c Copy) withheld() []sqltext.Ident {
	names := []sqltext.Ident{neverRescued}
	for _, excluded := range c.excluded {
		if excluded.Archive != c.Name {
			continue
		}
		column, _ := c.Column(excluded.Column)
		names = append(names, excluded.Column, cmp.Or(column.From, excluded.Column))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// withRescuedLengths returns the columns, with a Length only where longer text can go into HISTMIG_EXTRA. Elsewhere it
// goes to its column and fails the run, which loses nothing.
func (c Copy) withRescuedLengths() []migration.Column {
	columns := slices.Clone(c.Columns)
	keepsExtra := c.KeepsExtra()
	withheld := c.withheld()
	for i, column := range columns {
		if !keepsExtra || slices.Contains(withheld, column.From) || slices.Contains(c.Key, column.Name) {
			columns[i].Length = 0
		}
	}
	return columns
}

func (c Copy) hashField() Field { return Field{c.Key[0], Hash(c.Archive, c.Hash)} }

func (c Copy) fitted() []Field {
	var fields []Field
	if len(c.Hash) > 0 {
		fields = append(fields, c.hashField())
	}
	for _, column := range c.declared() {
		if c.view == nil {
			fields = append(fields, Field{column.Name, column.From.String()})
		} else if shown, ok := c.view.Find(column.From); ok {
			fields = append(fields, Field{column.Name, of(ruleFor(column, shown).Converted, shown.Name)})
		}
	}
	if c.KeepsExtra() {
		fields = append(fields, Field{migration.Extra, extraOf(c.rescues())})
	}
	return fields
}

func ruleFor(column migration.Column, shown sqltext.Column) rule {
	return firstMatch(rulesFor(column), column.Type, shown.Type)
}

// rescue is a key that HISTMIG_EXTRA may get from the view as it is now.
type rescue struct {
	key   sqltext.Ident
	value string
	// column gets the values that fit it. It is empty if no migration declares the view's column.
	column sqltext.Ident
}

func (c Copy) rescues() []rescue {
	var rescues []rescue
	withheld := c.withheld()
	for _, shown := range c.view {
		column, exact := c.placeOf(shown)
		if exact == always || slices.Contains(withheld, shown.Name) {
			continue
		}
		form := firstMatch(rescuedForms, shown.Type, shown.Type).Converted
		value := of(fmt.Sprintf("IFF(%s, NULL, %s)", exact, form), shown.Name)
		rescues = append(rescues, rescue{key: shown.Name, value: value, column: column})
	}
	return rescues
}

// placeOf returns the archive's column for one of the view's, and the condition that a value arrives there whole.
// Of several, it is one that takes every value, or else the first by name.
func (c Copy) placeOf(shown sqltext.Column) (place sqltext.Ident, exact string) {
	exact = "FALSE"
	for _, column := range c.Columns {
		if column.From != shown.Name || c.passesOver(column) {
			continue
		}
		r := ruleFor(column, shown)
		if r.Exact == always {
			return column.Name, always
		}
		if place == "" || column.Name < place {
			place, exact = column.Name, r.isExact()
		}
	}
	return place, exact
}

// ExtraBeyondColumns returns the archived HISTMIG_EXTRA without the values that the view's row has in their own
// columns. A task keeps such a value while the migration of its column is not applied.
func (c Copy) ExtraBeyondColumns() string {
	keys := []string{"archived.HISTMIG_EXTRA"}
	for _, column := range c.declared() {
		if _, isShown := c.view.Find(column.From); !isShown || !c.IsCompared(column.Name) {
			continue
		}
		form := firstMatch(rescuedForms, column.Type, column.Type).Converted
		value := strings.ReplaceAll(form, "@", qualify("fresh", column.Name))
		key := column.From.Literal()
		keys = append(keys, fmt.Sprintf("IFF(GET(archived.HISTMIG_EXTRA, %s) = (%s)::VARIANT, %[1]s, '')", key, value))
	}
	return fmt.Sprintf("NULLIF(OBJECT_DELETE(%s), OBJECT_CONSTRUCT())", strings.Join(keys, ",\n      "))
}

func extraOf(rescues []rescue) string {
	if len(rescues) == 0 {
		return "NULL::OBJECT"
	}
	pairs := join(rescues, ", ", func(r rescue) string { return r.key.Literal() + ", " + r.value })
	return "NULLIF(OBJECT_CONSTRUCT(" + pairs + "), OBJECT_CONSTRUCT())"
}

// revisedExtra returns the archived HISTMIG_EXTRA with the view's fresh values, less those that now fit their columns.
func revisedExtra(rescues []rescue) string {
	if len(rescues) == 0 {
		return "archived.HISTMIG_EXTRA"
	}
	revised := "COALESCE(archived.HISTMIG_EXTRA, OBJECT_CONSTRUCT())"
	for _, r := range rescues {
		key := r.key.Literal()
		kept := fmt.Sprintf("GET(archived.HISTMIG_EXTRA, %s)", key)
		if r.column != "" {
			kept = onlyIf(qualify("fresh", r.column)+" IS NULL", kept)
		}
		value := fmt.Sprintf("COALESCE(GET(fresh.HISTMIG_EXTRA, %s), %s)", key, kept)
		revised = fmt.Sprintf("OBJECT_INSERT(OBJECT_DELETE(%s, %s), %[2]s, %s)", revised, key, value)
	}
	return "NULLIF(" + revised + ", OBJECT_CONSTRUCT())"
}
