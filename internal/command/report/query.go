package report

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// longestMessage bounds, in characters, what is fetched of an error message.
const longestMessage = 2000

const monthsQuery = `SELECT
  MONTH,
  %s
FROM %s
WHERE %s
GROUP BY MONTH`

// Of two objects with as many failures, the one with fewer files or runs has the worse rate.
const rankingQuery = `SELECT
  COUNT(*) OVER (),
  DATABASE_NAME,
  SCHEMA_NAME,
  %[4]s,
  MAX(LAST_ERROR_TIME),
  LEFT(MAX_BY(LAST_ERROR_MESSAGE, LAST_ERROR_TIME), %[5]d),
  %[1]s
FROM %[2]s
WHERE %[3]s
GROUP BY DATABASE_NAME, SCHEMA_NAME, %[4]s
HAVING SUM(FAILURES) > 0
ORDER BY SUM(FAILURES) DESC, SUM(COUNTED), DATABASE_NAME, SCHEMA_NAME, %[4]s
LIMIT %[6]d`

const matchCondition = `
  AND COALESCE(DATABASE_NAME, '') || '.' || COALESCE(SCHEMA_NAME, '') || '.' || COALESCE(%s, '') ILIKE %s ESCAPE '!'`

// source is the rows of one view that a request is about.
type source struct {
	kind
	reader snowflake.Reader
	schema sqltext.Schema
	match  string
}

func (s source) where(first, last Month) string {
	condition := fmt.Sprintf("MONTH >= %s AND MONTH <= %s", first.sql(), last.sql())
	if s.match != "" {
		pattern := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_", "*", "%").Replace(s.match) + "%"
		condition += fmt.Sprintf(matchCondition, s.nameColumn, sqltext.Literal(pattern))
	}
	return condition
}

func (s source) sums() string {
	var sums []string
	for _, m := range s.measures(new(s.newCounts())) {
		sums = append(sums, fmt.Sprintf("SUM(%s)", m.column))
	}
	return strings.Join(sums, ",\n  ")
}

// scan reads a row that ends with the sums.
func (s source) scan(row snowflake.Row, leading ...any) (Counts, error) {
	counts := s.newCounts()
	into := slices.Clone(leading)
	for _, m := range s.measures(&counts) {
		if m.sum != nil {
			into = append(into, (*string)(m.sum))
		} else {
			into = append(into, m.count)
		}
	}
	err := row.Scan(into...)
	counts.FailurePercent = percentOf(counts.Failures, counts.Counted)
	return counts, err
}

// months returns the sums of each month that has a row.
func (s source) months(ctx context.Context, first, last Month) (map[Month]Counts, error) {
	sums := map[Month]Counts{}
	query := fmt.Sprintf(monthsQuery, s.sums(), s.schema.Object(s.view), s.where(first, last))
	err := s.reader.Query(ctx, query, func(row snowflake.Row) error {
		var day time.Time
		counts, err := s.scan(row, &day)
		sums[monthOf(day)] = counts
		return err
	})
	return sums, s.explain(err)
}

func (s source) ranking(ctx context.Context, first, last Month, top int) (*Ranking, error) {
	ranking := &Ranking{Objects: []Object{}}
	query := fmt.Sprintf(rankingQuery,
		s.sums(), s.schema.Object(s.view), s.where(first, last), s.nameColumn, longestMessage, top)
	err := s.reader.Query(ctx, query, func(row snowflake.Row) error {
		var database, schema, name, message sql.NullString
		var at time.Time
		counts, err := s.scan(row, &ranking.Failing, &database, &schema, &name, &at, &message)
		ranking.Objects = append(ranking.Objects, Object{
			Database:         database.String,
			Schema:           schema.String,
			Name:             name.String,
			Counts:           counts,
			LastErrorTime:    at.UTC(),
			LastErrorMessage: message.String,
		})
		return err
	})
	return ranking, s.explain(err)
}

func (s source) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case snowflake.IsHidden(err):
		return fmt.Errorf("cannot read %s: %w\nUse a role from: histmig grants", s.schema.Object(s.view), err)
	}
	return fmt.Errorf("cannot read %s: %w", s.schema.Object(s.view), err)
}
