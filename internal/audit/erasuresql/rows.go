// Package erasuresql finds the rows that the chain's erasures cover, and writes the SQL that erases them. No statement
// here holds a user's name, since statements are archived.
package erasuresql

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// The columns by which Snowflake's views say whose a row is, and since when.
const (
	queryID   sqltext.Ident = "QUERY_ID"
	userID    sqltext.Ident = "USER_ID"
	loginName sqltext.Ident = "LOGIN_NAME"
	createdOn sqltext.Ident = "CREATED_ON"
	deletedOn sqltext.Ident = "DELETED_ON"
)

// UsersView returns the view that says who had which name.
func UsersView() sqltext.Object { return sqltext.AccountUsage().Object("USERS") }

// Table is rows of one archive. Its Copy has only the columns that the table really has.
type Table struct {
	archive.Copy
	values digestsql.Table
}

// NewTable takes an archive, and its rows, which may lie in another table or be a query.
func NewTable(c archive.Copy, values digestsql.Table) Table {
	lacks := func(name sqltext.Ident) bool {
		_, ok := values.Columns.Find(name)
		return !ok
	}
	namesNobody := func(name sqltext.Ident) bool {
		return lacks(name) || c.Source == UsersView() && name == loginName // which may be another user's name
	}
	c.Columns = slices.DeleteFunc(slices.Clone(c.Columns), func(c migration.Column) bool { return lacks(c.Name) })
	c.Personal = slices.DeleteFunc(slices.Clone(c.Personal), lacks)
	c.Person = slices.DeleteFunc(slices.Clone(c.Person), namesNobody)
	return Table{Copy: c, values: values}
}

func (t Table) has(name sqltext.Ident) bool {
	_, ok := t.Column(name)
	return ok
}

// Concerns reports whether the table can have rows that an order covers.
func (t Table) Concerns(order chain.Whom) bool {
	switch {
	case !t.CanBeErased():
		return false
	case order.Query != "":
		return t.has(queryID)
	}
	return len(t.Person) > 0 || t.knowsID(order)
}

// knowsID reports whether the table has the number that USERS gives the user.
func (t Table) knowsID(order chain.Whom) bool {
	return order.UserID != 0 && t.has(userID) && t.Source.Schema == sqltext.AccountUsage()
}

// Find returns the erasure of the rows that some orders cover. It reads which names the table has, so that a statement
// holds only the orders that are still to do there, and no letter's case is left for Snowflake to judge.
func (t Table) Find(ctx context.Context, s snowflake.Reader, orders []chain.Whom) (Erasure, error) {
	e := Erasure{Table: t}
	orders = slices.DeleteFunc(slices.Clone(orders), func(order chain.Whom) bool { return !t.Concerns(order) })
	var byName []chain.Whom
	for _, order := range orders {
		if order.Query != "" {
			spellings := sqltext.Literal(order.Query) + ", " + sqltext.Literal(strings.ToLower(order.Query))
			e.covered = append(e.covered, fmt.Sprintf("%s IN (%s)", queryID, spellings))
			continue
		}
		if t.knowsID(order) {
			e.covered = append(e.covered, t.hasID(order))
		}
		if !t.knowsID(order) || t.Source != UsersView() {
			byName = append(byName, order)
		}
	}
	if len(byName) == 0 {
		return e, nil
	}
	for _, column := range t.Person {
		names, err := NamesIn(ctx, s, t.values.Relation(), column)
		if err != nil {
			return e, err
		}
		for _, condition := range Named(column, names, byName, t.whileCalled) {
			if only, ok := t.PersonIf[column]; ok {
				condition += " AND " + only.String()
			}
			e.covered = append(e.covered, condition)
		}
	}
	return e, nil
}

// NamesIn returns the different values of a column, in order.
func NamesIn(ctx context.Context, s snowflake.Reader, relation string, column sqltext.Ident) ([]string, error) {
	var names []string
	query := fmt.Sprintf("SELECT DISTINCT TO_VARCHAR(%s) FROM %s WHERE %[1]s IS NOT NULL", column, relation)
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		names = append(names, "")
		return row.Scan(&names[len(names)-1])
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", relation, err)
	}
	slices.Sort(names)
	return names, nil
}

// Named returns a condition for each of a column's values that some order covers, and for each time in which it does.
// The conditions hold only salted hashes of the values.
func Named(
	column sqltext.Ident, values []string, orders []chain.Whom, when func(chain.Whom, chain.Name) string,
) []string {
	var conditions []string
	for _, value := range values {
		for _, order := range orders {
			for _, name := range order.Called(value) {
				conditions = append(conditions, fmt.Sprintf("SHA2(%s || TO_VARCHAR(%s), 256) = '%s'\n    AND %s",
					sqltext.Literal(order.Salt), column, digest.Of([]byte(order.Salt+value)), when(order, name)))
			}
		}
	}
	return conditions
}

// During returns the condition that a time is one at which the user had a name.
func During(at string, name chain.Name) string {
	until := at + " < " + sqltext.Timestamp(name.Until)
	if name.From.IsZero() {
		return until
	}
	return at + " >= " + sqltext.Timestamp(name.From) + " AND " + until
}

// hasID goes by the user's creation too: a schema that an earlier release has mixed may have two users with one id.
func (t Table) hasID(order chain.Whom) string {
	same := fmt.Sprintf("%s = %d", userID, order.UserID)
	switch {
	case t.Source != UsersView():
		return same + " AND " + t.happened() + " < " + sqltext.Timestamp(order.At)
	case order.Created.IsZero() || !t.has(createdOn):
		return same
	}
	return fmt.Sprintf("%s AND COALESCE(%s = %s, TRUE)", same, createdOn, sqltext.Timestamp(order.Created))
}

// happened returns the time at which a row's name was the user's. A query is of whoever started it. A row with no time
// counts as old.
func (t Table) happened() string {
	var times []string
	for _, start := range []sqltext.Ident{"START_TIME", "QUERY_START_TIME"} {
		if column, _ := t.Column(start); column.Type.IsInstant() && start != t.DatedBy() {
			times = append(times, start.String())
		}
	}
	times = append(times, t.At(""), sqltext.Timestamp(time.Unix(0, 0)))
	return "COALESCE(" + strings.Join(times, ", ") + ")"
}

// whileCalled returns the condition that a row with the name is of the time when it was the user's.
//
// A snapshot shows a grant under the name that its user has now, long after it was made. So a grant is the user's if it
// was made in their time, and was seen or revoked while they had the name.
func (t Table) whileCalled(order chain.Whom, name chain.Name) string {
	if t.Mode != migration.Snapshot {
		return During(t.happened(), name)
	}
	present := fmt.Sprintf("NOT COALESCE(%s, FALSE)", migration.Gone)
	if !t.has(createdOn) {
		return present + " AND " + During(migration.SeenAt.String(), name)
	}
	made := chain.Name{From: order.Created, Until: name.Until}
	if order.UserID == 0 {
		made.From = name.From
	}
	seen := During(migration.SeenAt.String(), name)
	if !name.Until.Before(order.At) { // the user still had it then
		seen = migration.SeenAt.String() + " >= " + sqltext.Timestamp(name.From)
	}
	if t.has(deletedOn) {
		name.Until = name.Until.Add(revoking)
		seen += " OR " + During(deletedOn.String(), name)
	}
	return fmt.Sprintf("%s AND COALESCE(%s, TRUE)\n    AND (%s)", present, During(createdOn.String(), made), seen)
}

// revoking is how long after a user was dropped their grants may be dated as revoked.
const revoking = time.Minute
