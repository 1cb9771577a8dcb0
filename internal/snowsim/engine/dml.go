//go:build cgo

package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// writable returns the table that DML names.
func (x *execution) writable(name dialect.Name, privileges ...access.Privilege) (*entry, error) {
	x.needsWarehouse = true
	e, err := x.findWith(tableNamed(name), privileges...)
	if err != nil {
		return nil, err
	}
	e.rows.unstaged.Store(false)
	return e, x.catchUp(e)
}

// write runs DML under a table's lock: in the session's transaction, or committed at once.
func (x *execution) write(e *entry, mode lockMode, run func() error) error {
	s := x.session
	if err := x.checkWarehouse(); err != nil {
		return err
	}
	if !s.begun && !x.settings.Bool(params.Autocommit) {
		if s.kind == taskSession {
			return result.Errorf(91089, "22000",
				"A task that runs DML must set AUTOCOMMIT = TRUE when the account has it FALSE.")
		}
		s.begun = true
	}
	if err := x.lock(e, mode); err != nil {
		return err
	}
	if !s.begun {
		defer e.rows.lock.release(s)
		return run()
	}
	// DuckDB's transaction, and so its snapshot, begins only now that the lock's last holder has committed.
	if err := s.client.Begin(x.ctx); err != nil {
		return err
	}
	return run()
}

// rowCounts answers DML. Each count is the number of the rows that its name describes.
func rowCounts(kind result.Kind, names []string, counts ...int64) *result.Result {
	r := &result.Result{Kind: kind, Rows: make([][]result.Value, 1)}
	for i, name := range names {
		r.Columns = append(r.Columns, result.Column{Name: "number of " + name, Type: result.Fixed, Precision: 19})
		r.Rows[0] = append(r.Rows[0], result.Int(counts[i]))
	}
	return r
}

func (x *execution) exec(e *entry, mode lockMode, sql string) (changed int64, err error) {
	err = x.write(e, mode, func() error {
		changed, err = x.session.client.Exec(x.ctx, sql)
		return err
	})
	return changed, err
}

func (x *execution) insert(s *dialect.Insert) (*result.Result, error) {
	if s.Overwrite {
		return x.overwrite(s)
	}
	e, err := x.writable(s.Table, access.Insert)
	if err != nil {
		return nil, err
	}
	sql, err := x.env().Insert(s, e.relation())
	if err != nil {
		return nil, err
	}
	inserted, err := x.exec(e, appending, sql)
	return rowCounts(result.Insert, []string{"rows inserted"}, inserted), err
}

// overwrite stages the new rows before it deletes the old, since its query may read them.
func (x *execution) overwrite(s *dialect.Insert) (*result.Result, error) {
	e, err := x.writable(s.Table, access.Insert, access.Delete)
	if err != nil {
		return nil, err
	}
	staged := e.relation()
	staged.SQL = fmt.Sprintf("t%d", x.ids.Add(1))
	fill, err := x.env().Insert(s, staged)
	if err != nil {
		return nil, err
	}
	var inserted int64
	err = x.write(e, changing, func() error {
		inserted, err = x.session.client.Exec(x.ctx, fmt.Sprintf(
			"CREATE TABLE %[1]s AS FROM %[2]s LIMIT 0; %[3]s; DELETE FROM %[2]s; INSERT INTO %[2]s FROM %[1]s",
			staged.SQL, e.rows.name, fill))
		if err == nil { // the rows are in, so it is too late to cancel
			_, err = x.session.client.Exec(context.WithoutCancel(x.ctx), "DROP TABLE "+staged.SQL)
		}
		return err
	})
	return rowCounts(result.Insert, []string{"rows inserted"}, inserted), err
}

func (x *execution) count(sql string) (int64, error) {
	counts, err := x.session.client.Counts(x.ctx, sql)
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// change runs an UPDATE or a DELETE. One that changes no row neither waits for the table's lock nor keeps it.
func (x *execution) change(e *entry, c translate.Change) (int64, error) {
	if err := x.checkWarehouse(); err != nil {
		return 0, err
	}
	alreadyHeld := x.session.locks[&e.rows.lock]
	if !x.tryLock(e, changing) {
		if matches, err := x.count(c.Matches); matches == 0 {
			return 0, err
		}
	}
	changed, err := x.exec(e, changing, c.SQL)
	if changed == 0 && !alreadyHeld {
		e.rows.lock.release(x.session)
	}
	return changed, err
}

func (x *execution) update(s *dialect.Update) (*result.Result, error) {
	e, err := x.writable(s.Table.Name, access.Update)
	if err != nil {
		return nil, err
	}
	c, err := x.env().Update(s, e.relation())
	if err != nil {
		return nil, err
	}
	var repeated int64
	if c.Repeated != "" {
		repeated, err = x.count(c.Repeated)
		if err != nil {
			return nil, err
		}
	}
	updated, err := x.change(e, c)
	return rowCounts(result.Update, []string{"rows updated", "multi-joined rows updated"}, updated, repeated), err
}

func (x *execution) delete(s *dialect.Delete) (*result.Result, error) {
	e, err := x.writable(s.Table.Name, access.Delete)
	if err != nil {
		return nil, err
	}
	c, err := x.env().Delete(s, e.relation())
	if err != nil {
		return nil, err
	}
	deleted, err := x.change(e, c)
	return rowCounts(result.Delete, []string{"rows deleted"}, deleted), err
}

func (x *execution) truncate(s *dialect.Truncate) (*result.Result, error) {
	e, err := x.findTarget(dialect.Target{Object: tableNamed(s.Table), IfExists: s.IfExists}, access.Truncate)
	if e == nil {
		return done(err)
	}
	if err := x.catchUp(e); err != nil {
		return nil, err
	}
	_, err = x.exec(e, changing, "DELETE FROM "+e.rows.name)
	return done(err)
}

func (x *execution) merge(s *dialect.Merge) (*result.Result, error) {
	var actions []access.Privilege
	var names []string
	for _, action := range []access.Privilege{access.Insert, access.Update, access.Delete} {
		if slices.ContainsFunc(s.Clauses, func(c dialect.MergeClause) bool { return c.Action == string(action) }) {
			actions = append(actions, action)
			names = append(names, "rows "+strings.TrimSuffix(strings.ToLower(string(action)), "e")+"ed")
		}
	}
	e, err := x.writable(s.Table.Name, actions...)
	if err != nil {
		return nil, err
	}
	merged, err := x.env().Merge(s, e.relation())
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(actions))
	err = x.write(e, changing, func() (err error) {
		if merged.Sources != "" {
			if sources, err := x.count(merged.Sources); sources == 0 {
				return err
			}
		}
		if len(actions) == 1 { // spares DuckDB from returning a row for each one changed
			counts[0], err = x.session.client.Exec(x.ctx, merged.SQL)
			return err
		}
		byAction, err := x.session.client.Merge(x.ctx, merged.SQL)
		for i, action := range actions {
			counts[i] = byAction[string(action)]
		}
		return err
	})
	return rowCounts(result.Merge, names, counts...), err
}
