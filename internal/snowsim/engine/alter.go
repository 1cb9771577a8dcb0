//go:build cgo

package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// edit applies a change to a copy of an entry that the role owns, and keeps it if the change succeeds.
func (x *execution) edit(t dialect.Target, change func(*entry) error) (*result.Result, error) {
	e, err := x.findTarget(t, access.Ownership)
	if e == nil {
		return done(err)
	}
	e = e.copy()
	if err := change(e); err != nil {
		return nil, err
	}
	x.catalogOf(e.lifetime).put(e)
	return done(nil)
}

func (x *execution) alter(s *dialect.Alter) (*result.Result, error) {
	switch s.Kind {
	case dialect.AccountKind:
		return x.alterAccount(s)
	case dialect.TaskKind:
		return x.setTaskProperties(s)
	case dialect.AlertKind:
		return x.setAlertProperties(s)
	case dialect.UserKind:
		return x.alterUser(s)
	}
	return x.edit(s.Target, func(e *entry) error { return e.setProperties(changedProperties(s)) })
}

// changedProperties returns what a statement sets, with an empty value for what it unsets.
func changedProperties(s *dialect.Alter) []dialect.Property {
	properties := slices.Clone(s.Set)
	for _, name := range s.Unset {
		properties = append(properties, dialect.Property{Name: name})
	}
	return properties
}

func columnExists(name string) error {
	return compileError(1430, "42601", "column '%s' already exists", name)
}

// reshape is edit for a change that alters the table in DuckDB too, and so waits for its writers.
func (x *execution) reshape(t dialect.Target, change func(*entry) error) (*result.Result, error) {
	locked, err := x.findTarget(t, access.Ownership)
	if locked == nil {
		return done(err)
	}
	if err := x.loadSample(locked); err != nil {
		return nil, err
	}
	if err := x.lock(locked, altering); err != nil {
		return nil, err
	}
	defer locked.rows.lock.release(x.session)
	x.defining.Lock()
	defer x.defining.Unlock()
	return x.edit(t, change)
}

func (x *execution) addColumns(s *dialect.AddColumns) (*result.Result, error) {
	return x.reshape(s.Target, func(e *entry) error {
		var statements []string
		for _, d := range s.Columns {
			if e.column(d.Name) >= 0 && d.IfNotExists {
				continue
			}
			added, err := x.addColumn(e, x.storedColumn(d))
			if err != nil {
				return err
			}
			statements = append(statements, added...)
		}
		return x.store.Apply(x.ctx, statements...)
	})
}

// addColumn adds a column to an entry, and returns the statements that add it in DuckDB.
func (x *execution) addColumn(e *entry, c translate.Column) ([]string, error) {
	if e.column(c.Name) >= 0 {
		return nil, columnExists(c.Name)
	}
	e.columns = append(e.columns, c)
	add := fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", e.rows.name, c.Stored, translate.Storage(c.Type))
	if c.Default == nil && !c.NotNull {
		return []string{add}, nil
	}
	value, err := x.env().Default(e.relation(), c)
	return []string{add, fmt.Sprintf("UPDATE %s SET %s = %s", e.rows.name, c.Stored, value)}, err
}

func (x *execution) retypeColumns(s *dialect.RetypeColumns) (*result.Result, error) {
	return x.reshape(s.Target, func(e *entry) error {
		var statements []string
		for _, change := range s.Columns {
			i := e.column(change.Column.Column)
			if i < 0 {
				return change.Column.Invalid()
			}
			c := &e.columns[i]
			if err := x.checkRetype(e, *c, change.Type); err != nil {
				return err
			}
			if stored := translate.Storage(change.Type); stored != translate.Storage(c.Type) {
				statements = append(statements,
					fmt.Sprintf("ALTER TABLE %s ALTER %s TYPE %s", e.rows.name, c.Stored, stored))
			}
			c.Type = change.Type
		}
		return x.store.Apply(x.ctx, statements...)
	})
}

// checkRetype allows longer text, and any precision that holds a number column's values.
func (x *execution) checkRetype(e *entry, c translate.Column, to dialect.Type) error {
	refusal := func(reason string) error {
		return compileError(2108, "22000", "cannot change column %s from type %s to %s%s", c.Name, c.Type, to, reason)
	}
	switch {
	case to.Kind != c.Type.Kind, to.Kind != result.Fixed && to.Kind != result.Text:
		return refusal("")
	case to.Length < c.Type.Length:
		return refusal(" because reducing the byte-length of a varchar is not supported.")
	case to.Scale != c.Type.Scale:
		return refusal(" because changing the scale of a number is not supported.")
	case to.Precision >= c.Type.Precision:
		return nil
	}
	bound := "1" + strings.Repeat("0", to.Precision-to.Scale)
	n, err := x.count(fmt.Sprintf("SELECT count(*) FROM %s WHERE %s >= %s OR %[2]s <= -%[3]s", e.rows.name, c.Stored,
		bound))
	if n > 0 {
		return refusal(" because some existing values cannot be represented using precision " +
			strconv.Itoa(to.Precision) + ".")
	}
	return err
}

func (x *execution) dropColumns(s *dialect.DropColumns) (*result.Result, error) {
	return x.edit(s.Target, func(e *entry) error {
		for n, ref := range s.Columns {
			switch i := e.column(ref.Column); {
			case i >= 0:
				e.columns = slices.Delete(e.columns, i, i+1)
			case n > 0 || !s.FirstIfExists:
				return ref.Invalid()
			}
		}
		if len(e.columns) == 0 {
			return compileError(1432, "42601", "cannot drop all columns of table '%s'", e.Name)
		}
		return nil
	})
}

func (x *execution) editColumn(t dialect.Target, ref *dialect.ColumnRef,
	change func(*entry, *translate.Column) error) (*result.Result, error) {
	return x.edit(t, func(e *entry) error {
		i := e.column(ref.Column)
		if i < 0 {
			return ref.Invalid()
		}
		return change(e, &e.columns[i])
	})
}

func (x *execution) renameColumn(s *dialect.RenameColumn) (*result.Result, error) {
	return x.editColumn(s.Target, s.Column, func(e *entry, c *translate.Column) error {
		if e.column(s.To) >= 0 {
			return columnExists(s.To)
		}
		c.Name = s.To
		return nil
	})
}

func (x *execution) commentOnColumn(s *dialect.CommentOnColumn) (*result.Result, error) {
	return x.editColumn(s.Target, s.Column, func(_ *entry, c *translate.Column) error {
		c.Comment = s.Comment
		return nil
	})
}

// rename takes an unqualified new name to be in the session's schema, not the table's, as Snowflake does.
func (x *execution) rename(s *dialect.Rename) (*result.Result, error) {
	return x.edit(s.Target, func(e *entry) error {
		to, err := x.locateNew(dialect.Object{Kind: s.Kind, Name: s.To}, e.lifetime)
		if err != nil {
			return err
		}
		if x.lookUp(to) != nil {
			return alreadyExists(to)
		}
		to.Kind = e.Kind
		x.catalogOf(e.lifetime).remove(e.Object)
		if e.Database != sharedDatabase && e.lifetime != dialect.Temporary {
			x.access.Rename(e.Object, to)
		}
		e.Object, e.schemaID = to, x.catalog.get(access.Schema(to.Database, to.Schema)).id
		return nil
	})
}
