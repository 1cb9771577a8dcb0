//go:build cgo

package engine

import (
	"errors"
	"time"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/result"
)

// PaceTasks makes each MERGE of a task take that long, by the account's clock, for each row that it changes.
func (a *Account) PaceTasks(perRow time.Duration) { a.pace.Store(int64(perRow)) }

// paced runs a MERGE, and commits it only once its time has passed. So a timeout undoes it, as in Snowflake.
func (x *execution) paced(s *dialect.Merge) (*result.Result, error) {
	perRow := time.Duration(x.pace.Load())
	if perRow == 0 || x.session.kind != taskSession || x.session.begun {
		return x.merge(s)
	}
	x.session.begun = true
	answer, err := x.merge(s)
	if err == nil {
		err = x.clock.Sleep(x.ctx, perRow*time.Duration(rowCountOf(answer).Value.Fixed.Int64()))
	}
	return answer, errors.Join(err, x.session.endTransaction(err == nil))
}
