package archive

import (
	"fmt"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// Hash returns the stored identity of a row: SHA-256 of the fields joined by ":", each as the hexadecimal of its
// text, "-" for NULL, a time as epoch microseconds. Archives hold these values, so this never changes.
func Hash(a migration.Archive, fields []sqltext.Ident) string {
	parts := join(fields, " || ':' ||\n      ", func(name sqltext.Ident) string {
		return "COALESCE(HEX_ENCODE(" + hashedText(a, name) + "), '-')"
	})
	return "SHA2(\n      " + parts + ",\n      256)"
}

// hashedText leaves the format of most dates in the mode append to DATE_OUTPUT_FORMAT, as stored hashes were made.
func hashedText(a migration.Archive, name sqltext.Ident) string {
	column, _ := a.Column(name)
	switch {
	case column.Type.IsInstant():
		return fmt.Sprintf("TO_VARCHAR(DATE_PART(EPOCH_MICROSECOND, %s))", name)
	case column.Type.Name == "DATE" && (a.Mode != migration.Append || name == a.Time):
		return fmt.Sprintf("TO_VARCHAR(%s, 'YYYY-MM-DD')", name)
	}
	return fmt.Sprintf("TO_VARCHAR(%s)", name)
}

// SameKey returns the condition that a row of the archive and one of the view are one.
func (c Copy) SameKey(archived, fresh string) string {
	if c.KeyMayChange() {
		return c.sameOrBlanked(archived, fresh)
	}
	return c.EqualKeys(archived, fresh)
}

// EqualKeys is NULL-safe, or every run would copy a row with no key.
func (c Copy) EqualKeys(left, right string) string {
	return join(c.Key, "\n  AND ", func(key sqltext.Ident) string {
		return fmt.Sprintf("(%s IS NOT DISTINCT FROM %s)", qualify(left, key), qualify(right, key))
	})
}

// Dated returns a row's time as a TIMESTAMP_LTZ, whose days are UTC's as the session's are. The alias may be empty.
func (c Copy) Dated(alias string) string {
	column, _ := c.Column(c.DatedBy())
	if column.Type.Name == "TIMESTAMP_LTZ" && alias != "" || c.Mode == migration.Snapshot {
		return qualify(alias, column.Name)
	}
	return qualify(alias, column.Name) + "::TIMESTAMP_LTZ" // with no alias it may be the view's, of another type
}

// At is Dated for a comparison, in which a timestamp needs no cast.
func (c Copy) At(alias string) string {
	column, _ := c.Column(c.DatedBy())
	if column.Type.IsInstant() {
		return qualify(alias, column.Name)
	}
	return c.Dated(alias)
}

func qualify(alias string, column sqltext.Ident) string {
	if alias == "" {
		return column.String()
	}
	return alias + "." + column.String()
}

func join[T any](items []T, separator string, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, separator)
}
