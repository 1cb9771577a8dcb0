//go:build cgo

package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

func (x *execution) createTable(s *dialect.CreateTable) (*result.Result, error) {
	o, err := x.locateNew(s.Object, s.Lifetime)
	if err != nil {
		return nil, err
	}
	if o.Database == sharedDatabase {
		o.Kind = access.KindView
	}
	if answer, err := x.existing(s.Creation, o); answer != nil || err != nil {
		return answer, err
	}
	e := x.newMember(o, s.Lifetime)
	e.comment = s.Comment
	fill, err := x.layOut(e, s)
	if err != nil {
		return nil, err
	}
	if err := x.allocate(x.ctx, e, fill); err != nil {
		return nil, err
	}
	x.defining.Lock()
	defer x.defining.Unlock()
	answer, err := x.publish(s.Creation, e, s.CopyGrants)
	if x.catalogOf(e.lifetime).get(o) != e {
		x.dropped = append(x.dropped, droppedTable{entry: e})
	}
	return answer, err
}

// layOut gives a new table its columns, and returns the INSERT that fills it, if it has a query or is a clone.
func (x *execution) layOut(e *entry, s *dialect.CreateTable) (fill string, err error) {
	definitions := slices.Clone(s.Columns)
	var source translate.Relation
	switch {
	case s.Like != nil:
		like, err := x.findWith(tableNamed(s.Like), access.Select)
		if err != nil {
			return "", err
		}
		if s.Clone {
			if err := checkClone(like, e); err != nil {
				return "", err
			}
			source, e.comment = like.relation(), cmp.Or(e.comment, like.comment)
		}
		for _, c := range like.columns {
			definitions = append(definitions, c.ColumnDefinition)
		}
	case s.Query != nil:
		source, err = x.env().Query(s.Query)
		if err != nil {
			return "", err
		}
		definitions, err = columnsFrom(source, definitions)
		if err != nil {
			return "", err
		}
	}
	e.rows = &storage{name: fmt.Sprintf("t%d", e.id)}
	for _, d := range definitions {
		e.columns = append(e.columns, x.storedColumn(d))
	}
	if err := translate.CheckUnique(e.columns); err != nil || source.SQL == "" {
		return "", err
	}
	x.needsWarehouse = !s.Clone
	if err := x.checkWarehouse(); err != nil {
		return "", err
	}
	return x.env().Fill(e.relation(), source)
}

func checkClone(source, clone *entry) error {
	switch {
	case source.Kind != access.KindTable:
		return wrongKind(source.Kind, access.KindTable)
	case source.lifetime != dialect.Permanent && clone.lifetime == dialect.Permanent:
		return compileError(2120, "0A000", "A transient or temporary table cannot be cloned to a permanent table.")
	}
	return nil
}

// columnsFrom completes a list of columns, which may be empty or lack types, from the query that fills them.
func columnsFrom(source translate.Relation, declared []dialect.ColumnDefinition) ([]dialect.ColumnDefinition, error) {
	if declared == nil {
		declared = make([]dialect.ColumnDefinition, len(source.Columns))
	}
	if len(declared) != len(source.Columns) {
		return nil, compileError(2026, "42601", "Invalid column definition list")
	}
	for i, c := range source.Columns {
		if declared[i].Name == "" && c.Unnamed {
			return nil, compileError(2022, "42601", "Missing column specification")
		}
		declared[i].Name, declared[i].Type = cmp.Or(declared[i].Name, c.Name),
			cmp.Or(declared[i].Type, concrete(c.Type))
	}
	return declared, nil
}

func (a *Account) storedColumn(d dialect.ColumnDefinition) translate.Column {
	return translate.Column{ColumnDefinition: d, Stored: fmt.Sprintf("c%d", a.ids.Add(1))}
}

// allocate creates a table in DuckDB and runs fill, which may be "": both or neither.
func (a *Account) allocate(ctx context.Context, e *entry, fill string) error {
	statements := []string{e.createStatement()}
	if fill != "" {
		statements = append(statements, fill)
	}
	return a.store.Apply(ctx, statements...)
}

func (e *entry) createStatement() string {
	var columns []string
	for _, c := range e.columns {
		columns = append(columns, c.Stored+" "+translate.Storage(c.Type))
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", e.rows.name, strings.Join(columns, ", "))
}
