package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

const codeNoSuchColumn = 904

const hadRowsSQL = `(SELECT COUNT(*) FROM (SELECT 1 AS FOUND FROM %s WHERE %s >= %s AND %[2]s < %[4]s LIMIT 1))`

// noteEmptied tells the empty archives that were emptied from those of a quiet account, in one round trip.
func (l *look) noteEmptied(ctx context.Context, empty []migration.Archive) error {
	var jobs []snowflake.Job
	var queries []string
	var into []any
	had := make([]bool, len(empty))
	for i, a := range empty {
		c := l.Copy(a, settings.Settings{})
		copied := l.Archives[a.Name].History.LastSuccess.Scheduled.Add(-cmp.Or(2*a.Latency, archive.Settling))
		switch {
		case l.Archives[a.Name].ViewErr != nil || c.Check() != nil:
		case a.Mode != migration.Snapshot:
			queries = append(queries, fmt.Sprintf(hadRowsSQL, a.Source, c.Dated(""), sqltext.Timestamp(days.Earliest()),
				sqltext.Timestamp(copied)))
			into = append(into, &had[i])
		case l.Usable(c) == nil:
			jobs = append(jobs, func(ctx context.Context, s *snowflake.Session) error {
				first, err := c.OldestUncopied(ctx, s, archive.Extent{}, copied)
				had[i] = !first.IsZero()
				return err
			})
		}
	}
	if len(queries) > 0 {
		jobs = append(jobs, func(ctx context.Context, s *snowflake.Session) error {
			return s.QueryRow(ctx, "SELECT\n  "+strings.Join(queries, ",\n  "), into...)
		})
	}
	err := l.account.Together(ctx, jobs...)
	for i, a := range empty {
		found := l.Archives[a.Name]
		found.Emptied = had[i]
		l.Archives[a.Name] = found
	}
	if refusal, ok := errors.AsType[*snowflake.Error](err); ok && refusal.Code == codeNoSuchColumn {
		return nil // a view has lost its time, which its task's failure tells
	}
	return unlessHidden(err)
}
