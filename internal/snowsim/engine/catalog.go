//go:build cgo

package engine

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
)

const (
	informationSchema = "INFORMATION_SCHEMA"
	publicSchema      = "PUBLIC"
)

// entry is a database, schema, table, view, warehouse or integration. One in the catalog never changes: put a copy.
type entry struct {
	access.Object
	id       int64
	created  time.Time
	comment  string
	lifetime dialect.Lifetime
	// creator is the role that owns a temporary table, which has no grants. schemaID says which schema it dies with.
	creator  string
	schemaID int64

	columns []translate.Column
	// rows is set for a table, and for a source in ACCOUNT_USAGE, which is a table that answers as a view.
	rows *storage
	view *dialect.CreateView
	// rowPolicy is only listed. It hides no row.
	rowPolicy dialect.Name

	// subtype is an integration's TYPE, a warehouse's size, or an external stage's URL.
	subtype string
	// properties are all that an integration was given, in order.
	properties []dialect.Property
}

// storage is a table in DuckDB. It stays the same through renames and changes of columns.
type storage struct {
	name string
	lock tableLock
	// unstaged is set on a pending table, or a source with no sample, until it is first written to. It saves looks at
	// it.
	unstaged atomic.Bool
	// sample is set on a source that has sample history.
	sample *lazySample
	// loaded holds the files that COPY has loaded into it.
	loaded sync.Map
}

func (e *entry) fullName() dialect.Name { return dialect.Name{e.Database, e.Schema, e.Name} }

func (e *entry) relation() translate.Relation {
	return translate.Relation{Name: e.fullName(), SQL: e.rows.name, Columns: e.columns}
}

// column returns the index of a column, or -1.
func (e *entry) column(name string) int {
	return slices.IndexFunc(e.columns, func(c translate.Column) bool { return c.Name == name })
}

func (e *entry) copy() *entry {
	changed := *e
	changed.columns = slices.Clone(e.columns)
	return &changed
}

// catalog holds the entries by name. It is safe for concurrent use.
type catalog struct {
	mu      sync.RWMutex
	entries map[access.Object]*entry
}

// keyOf makes tables and views share their names.
func keyOf(o access.Object) access.Object {
	if o.Kind == access.KindView {
		o.Kind = access.KindTable
	}
	return o
}

func (c *catalog) get(o access.Object) *entry {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.entries[keyOf(o)]
}

func (c *catalog) put(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[access.Object]*entry{}
	}
	c.entries[keyOf(e.Object)] = e
}

func (c *catalog) remove(o access.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.entries, keyOf(o))
}

// list returns the entries of some kinds inside an object, by database, schema and name.
func (c *catalog) list(in access.Object, kinds ...access.Kind) []*entry {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var found []*entry
	for _, e := range c.entries {
		if slices.Contains(kinds, e.Kind) && inside(e.Object, in) {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, byName)
	return found
}

func byName(a, b *entry) int {
	return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
}

// inside reports whether o is in a container, or is that very object.
func inside(o, container access.Object) bool {
	switch container.Kind {
	case access.KindAccount:
		return true
	case access.KindDatabase:
		return o == container || o.Database == container.Name
	case access.KindSchema:
		return o == container || o.Database == container.Database && o.Schema == container.Name
	}
	return o == container
}

func (a *Account) newEntry(o access.Object) *entry {
	return &entry{Object: o, id: a.ids.Add(1), created: a.clock.Now()}
}
