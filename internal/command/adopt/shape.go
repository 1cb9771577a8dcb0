package adopt

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// fields returns how an old table's columns fill the archive's. It fails unless the table has all of the recipe's
// columns, and nothing that the archive could not hold.
func (k kind) fields(set *migration.Set, table sqltext.Object, columns sqltext.Columns) ([]archive.Field, error) {
	first, _ := set.Catalog(migration.Versions{migration.Embedded: k.version}).Archive(k.name)
	latest, _ := set.Catalog(set.Latest()).Archive(k.name)
	var fields []archive.Field
	var differences []string
	for _, column := range first.Columns {
		if _, found := columns.Find(column.Name); !found && !slices.Contains(k.without, column.Name) {
			differences = append(differences, fmt.Sprintf("%s is missing", column.Name))
		}
	}
	for _, column := range columns {
		declared, known := latest.Column(column.Name)
		value := converted(column, declared.Type)
		switch {
		case known && value != "":
			fields = append(fields, archive.Field{Name: column.Name, Value: value})
		case known:
			differences = append(differences,
				fmt.Sprintf("%s is a %s, where the archive has a %s", column.Name, column.Type, declared.Type))
		case !slices.Contains(k.leftBehind, column.Name):
			differences = append(differences, fmt.Sprintf("%s is not a column of the archive", column.Name))
		}
	}
	if len(differences) > 0 {
		return nil, fmt.Errorf("table %s is not of a shape that adopt knows:\n  %s\n"+
			"Rename it to leave it out, or put a copy with the expected columns in its place",
			table, strings.Join(differences, "\n  "))
	}
	return fields, nil
}

// converted returns an old column's value as the archive's type, or "" if that would be a guess.
func converted(column sqltext.Column, to sqltext.Type) string {
	name, from := column.Name.String(), column.Type
	switch {
	case from.IsInstant() && from.Scale < 3: // twins are matched to the millisecond
		return ""
	case to.Holds(from):
		return to.Taking(name, from)
	case from.Name != "NUMBER":
		return ""
	case to.Name == "VARCHAR" && column.Name == "ERROR_CODE": // the views write six digits
		return "IFF(ERROR_CODE BETWEEN 0 AND 99999, LPAD(TO_VARCHAR(ERROR_CODE), 6, '0'), TO_VARCHAR(ERROR_CODE))"
	case to.Name == "VARCHAR":
		return "TO_VARCHAR(" + name + ")"
	case to.Name == "FLOAT":
		return name + "::FLOAT"
	}
	return ""
}
