package forget

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// erasure is the SQL that erases rows of one archive. Its Copy has the columns that the table really has.
type erasure struct {
	archive.Copy
	matcher
	values digestsql.Table
}

// applies reports whether the archive can have such rows.
func (e erasure) applies() bool {
	if e.Query != "" {
		_, hasID := e.Column(queryID)
		return hasID && e.CanBeErased()
	}
	return len(e.Person) > 0 && e.CanBeErased()
}

// named returns the condition that a row itself names the user or the query.
func (e erasure) named() string {
	if e.Query != "" {
		return fmt.Sprintf("%s IN (%s, %s)",
			queryID, sqltext.Literal(e.Query), sqltext.Literal(strings.ToLower(e.Query)))
	}
	var conditions []string
	for _, name := range e.Person {
		condition := e.names("TO_VARCHAR(" + name.String() + ")")
		if only, ok := e.PersonIf[name]; ok {
			condition += " AND " + only.String()
		}
		conditions = append(conditions, condition)
	}
	return "(" + strings.Join(conditions, "\n  OR ") + ")"
}

// takesVersions reports that every version of a named key is erased: a user who was renamed is the same person, and
// the task goes by the latest version.
func (e erasure) takesVersions() bool { return e.Query == "" && e.Mode == migration.Snapshot }

// own returns the condition that a row is the user's or the query's.
func (e erasure) own() string {
	if !e.takesVersions() {
		return e.named()
	}
	return fmt.Sprintf("%s IN (SELECT %[1]s FROM %s WHERE %s)", archive.Hash(e.Archive, e.Key), e.Table, e.named())
}

// hit returns the condition that a row has yet to be erased.
func (e erasure) hit() string { return e.own() + e.andUnerased() }

// selectedHit is hit for a select list. Snowflake promises a subquery after IN only in WHERE.
func (e erasure) selectedHit() string {
	if !e.takesVersions() {
		return e.hit()
	}
	key := sqltext.JoinIdents(e.Key, ", ")
	return fmt.Sprintf("MAX(IFF(%s, 1, 0)) OVER (PARTITION BY %s) = 1", e.named(), key) + e.andUnerased()
}

func (e erasure) andUnerased() string {
	marker := sqltext.Literal(migration.Erased)
	var kept []string
	for _, name := range e.Personal {
		if e.onlyIfNamed(name) {
			continue
		}
		if e.Marker(name) == "NULL" {
			kept = append(kept, name.String()+" IS NOT NULL")
		} else {
			kept = append(kept, fmt.Sprintf("NOT EQUAL_NULL(TO_VARCHAR(%s), %s)", name, marker))
		}
	}
	return "\n  AND (" + strings.Join(kept, "\n    OR ") + ")"
}

// onlyIfNamed reports that a column keeps its value unless that holds the name. A snapshot's task masks all or none.
func (e erasure) onlyIfNamed(name sqltext.Ident) bool {
	return slices.Contains(e.Archive.Mentions, name) && len(e.Person) > 0 && e.Mode != migration.Snapshot
}

// erased returns what a personal column becomes. It takes the name from the row, since no statement may hold it.
func (e erasure) erased(name sqltext.Ident) string {
	if !e.onlyIfNamed(name) {
		return e.Marker(name)
	}
	words := func(column sqltext.Ident) string {
		return fmt.Sprintf("REGEXP_REPLACE(' ' || UPPER(TO_VARCHAR(%s)) || ' ', '[^A-Z0-9]+', ' ')", column)
	}
	var named []string
	for _, person := range e.Person {
		named = append(named, fmt.Sprintf("CONTAINS(%s, %s)", words(name), words(person)))
	}
	return fmt.Sprintf("IFF(%s, %s, %s)", strings.Join(named, " OR "), e.Marker(name), name)
}

// keys returns the keys of the rows that are to be erased.
func (e erasure) keys() digestsql.Table {
	t := digestsql.Table{Name: e.Table, DatedBy: e.values.DatedBy}
	t.From = fmt.Sprintf("(SELECT * FROM %s WHERE %s)", e.Table, e.hit())
	t.Columns = slices.DeleteFunc(slices.Clone(e.values.Columns), func(c sqltext.Column) bool {
		return c.Name != t.DatedBy && !slices.Contains(e.Key, c.Name)
	})
	return t
}

// after returns the table as the statement will leave it.
func (e erasure) after() digestsql.Table {
	var selected []string
	for _, c := range e.values.Columns {
		if slices.Contains(e.Personal, c.Name) {
			selected = append(selected, fmt.Sprintf("IFF(HISTMIG_HIT, %s, %s) AS %[2]s", e.erased(c.Name), c.Name))
		} else {
			selected = append(selected, c.Name.String())
		}
	}
	t := e.values
	t.From = fmt.Sprintf("(SELECT %s\nFROM (SELECT *, (%s) AS HISTMIG_HIT FROM %s))",
		strings.Join(selected, ", "), e.selectedHit(), e.Table)
	t.Marked = e.IsErased("")
	return t
}

// statement changes nothing unless the days before end have as many such rows as their new seals were worked out for.
func (e erasure) statement(end days.Date, rows int64) string {
	var set []string
	for _, name := range e.Personal {
		set = append(set, name.String()+" = "+e.erased(name))
	}
	statement := fmt.Sprintf("UPDATE %s SET\n  %s\nWHERE %s", e.Table, strings.Join(set, ",\n  "), e.hit())
	if end <= digest.Undated {
		return statement
	}
	sealed := e.values.Within(days.Between(digest.Undated, end-1))
	return statement + fmt.Sprintf("\n  AND %d = (SELECT COUNT(*) FROM %s WHERE %s\n  AND %s)",
		rows, e.Table, sealed, e.hit())
}

// otherNames lists the names that the user's rows hold beside the one given, where a key stands for a person.
func (e erasure) otherNames(ctx context.Context, s snowflake.Reader) (names []string, err error) {
	if e.User == "" || e.Mode != migration.Snapshot || len(e.Hash) > 0 {
		return nil, nil
	}
	var queries []string
	for _, name := range e.Person {
		value := "TO_VARCHAR(" + name.String() + ")"
		queries = append(queries, fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %s AND NOT (%s) AND %[1]s <> %[5]s",
			value, e.Table, e.own(), e.names(value), sqltext.Literal(migration.Erased)))
	}
	err = s.Query(ctx, strings.Join(queries, "\nUNION\n")+"\nORDER BY 1 LIMIT 20", func(row snowflake.Row) error {
		names = append(names, "")
		return row.Scan(&names[len(names)-1])
	})
	return names, err
}
