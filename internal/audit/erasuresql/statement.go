package erasuresql

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// Erasure is the SQL that erases some rows of one table.
type Erasure struct {
	Table
	// covered are conditions, any of which makes a row one of them.
	covered []string
}

// IsEmpty reports that the orders can cover no row.
func (e Erasure) IsEmpty() bool { return len(e.covered) == 0 }

// named returns the condition that a row itself names a user or a query.
func (e Erasure) named() string { return "(" + strings.Join(e.covered, "\n  OR ") + ")" }

// takesVersions reports that every version of a named key is erased, since the task goes by the latest.
func (e Erasure) takesVersions() bool { return e.Mode == migration.Snapshot }

// versionsOf returns the columns that a thing's versions share.
func (e Erasure) versionsOf() []sqltext.Ident {
	if e.Source == UsersView() && e.has(createdOn) {
		return append(slices.Clone(e.Key), createdOn)
	}
	return e.Key
}

// hit returns the condition that a row has yet to be erased.
func (e Erasure) hit() string {
	if !e.takesVersions() {
		return e.named() + e.andUnerased()
	}
	key := archive.Hash(e.Archive, e.versionsOf())
	return fmt.Sprintf("%s IN (SELECT %[1]s FROM %s WHERE %s)", key, e.values.Relation(), e.named()) + e.andUnerased()
}

// selectedHit is hit for a select list. Snowflake promises a subquery after IN only in WHERE.
func (e Erasure) selectedHit() string {
	if !e.takesVersions() {
		return e.hit()
	}
	key := sqltext.JoinIdents(e.versionsOf(), ", ")
	return fmt.Sprintf("MAX(IFF(%s, 1, 0)) OVER (PARTITION BY %s) = 1", e.named(), key) + e.andUnerased()
}

func (e Erasure) andUnerased() string {
	marker := sqltext.Literal(migration.Erased)
	var kept []string
	for _, name := range e.Personal {
		switch {
		case e.onlyIfNamed(name):
		case e.Marker(name) == "NULL":
			kept = append(kept, name.String()+" IS NOT NULL")
		default:
			kept = append(kept, fmt.Sprintf("NOT EQUAL_NULL(TO_VARCHAR(%s), %s)", name, marker))
		}
	}
	return "\n  AND (" + strings.Join(kept, "\n    OR ") + ")"
}

// onlyIfNamed reports that a column keeps its value unless that holds the name. A snapshot's task masks all or none.
func (e Erasure) onlyIfNamed(name sqltext.Ident) bool {
	return slices.Contains(e.Mentions, name) && len(e.Person) > 0 && e.Mode != migration.Snapshot
}

// wordsSQL sets a text's words between single spaces. Only spaces and punctuation part words, in any script.
const wordsSQL = `REGEXP_REPLACE(' ' || UPPER(TO_VARCHAR(%s)) || ' ', '[[:space:][:punct:]]+', ' ')`

// erased returns what a personal column becomes. It takes the name from the row, since no statement may hold it.
func (e Erasure) erased(name sqltext.Ident) string {
	if !e.onlyIfNamed(name) {
		return e.Marker(name)
	}
	var named []string
	for _, person := range e.Person {
		text, words := fmt.Sprintf(wordsSQL, name), fmt.Sprintf(wordsSQL, person)
		named = append(named, fmt.Sprintf("CONTAINS(%s, NULLIF(%s, ' '))", text, words))
	}
	return fmt.Sprintf("IFF(%s, %s, %s)", strings.Join(named, " OR "), e.Marker(name), name)
}

// Hits returns the rows that are to be erased.
func (e Erasure) Hits() digestsql.Table {
	t := e.values
	t.From = fmt.Sprintf("(SELECT * FROM %s WHERE %s)", t.Relation(), e.hit())
	return t
}

// After returns the table as the statement will leave it.
func (e Erasure) After() digestsql.Table {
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
		strings.Join(selected, ", "), e.selectedHit(), t.Relation())
	t.Marked = e.IsErased("")
	return t
}

// Statement returns the UPDATE. More conditions may be appended to it.
func (e Erasure) Statement() string {
	var set []string
	for _, name := range e.Personal {
		set = append(set, name.String()+" = "+e.erased(name))
	}
	return fmt.Sprintf("UPDATE %s SET\n  %s\nWHERE %s", e.values.Relation(), strings.Join(set, ",\n  "), e.hit())
}

// UnlessOn has the statement leave some days alone.
func (e Erasure) UnlessOn(dates []days.Date) string {
	if len(dates) == 0 {
		return ""
	}
	return fmt.Sprintf("\n  AND NOT COALESCE(%s, FALSE)", e.values.Within(days.Runs(dates)...))
}

// WhileSealedRowsAre has the statement change nothing unless the days before end have as many rows to erase as their
// new seals were worked out for.
func (e Erasure) WhileSealedRowsAre(rows int64, end days.Date) string {
	if end <= digest.Undated {
		return ""
	}
	sealed := e.values.Within(days.Between(digest.Undated, end-1))
	return fmt.Sprintf("\n  AND %d = (SELECT COUNT(*) FROM %s WHERE %s\n  AND %s)",
		rows, e.values.Relation(), sealed, e.hit())
}
