//go:build cgo

package store

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"histmig/internal/snowsim/result"
)

// question is a query, and the versions of the tables that it reads.
type question [sha256.Size]byte

// answers keeps the rows of recent queries, as Snowflake's result cache does. A Store and its copies share them, as
// long as the tables that a query reads have not changed.
type answers struct {
	mu    sync.Mutex
	rows  map[question][][]result.Value
	cells int
}

// mostCells bounds the cache, which starts afresh when it is full.
const mostCells = 500_000

func newAnswers() *answers { return &answers{rows: map[question][][]result.Value{}} }

func (a *answers) get(q question) ([][]result.Value, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	rows, ok := a.rows[q]
	return cloneRows(rows), ok
}

func (a *answers) put(q question, rows [][]result.Value) {
	cells := 1
	for _, row := range rows {
		cells += len(row)
	}
	if cells > mostCells/10 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.cells+cells > mostCells {
		clear(a.rows)
		a.cells = 0
	}
	a.rows[q] = cloneRows(rows)
	a.cells += cells
}

func cloneRows(rows [][]result.Value) [][]result.Value {
	cloned := slices.Clone(rows)
	for i, row := range cloned {
		cloned[i] = slices.Clone(row)
	}
	return cloned
}

// lastVersion numbers the contents of tables across all Stores, so that a number never means two contents.
var lastVersion atomic.Int64

// versions has the number of each table's committed contents. Its lock is held during a commit.
type versions struct {
	mu      sync.RWMutex
	ofTable map[string]int64
}

var tableName = regexp.MustCompile(`^t\d+`)

// tablesAfter returns the names, t1, t2..., that follow any of the words. Text that only looks like one does no harm.
func tablesAfter(statement string, words ...string) []string {
	var names []string
	for _, word := range words {
		for _, rest := range strings.Split(statement, word+"t")[1:] {
			if name := tableName.FindString("t" + rest[:min(len(rest), 20)]); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

func tablesWritten(statement string) []string {
	return tablesAfter(statement, "INTO ", "UPDATE ", "DELETE FROM ", "TABLE ", "EXISTS ")
}

// commit runs a commit that changes some tables.
func (v *versions) commit(tables []string, run func() error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, table := range tables {
		v.ofTable[table] = lastVersion.Add(1)
	}
	return run()
}

func (v *versions) question(query string) question {
	tables := tablesAfter(query, " ", "(")
	hash := sha256.New()
	hash.Write([]byte(query))
	v.mu.RLock()
	defer v.mu.RUnlock()
	for _, table := range tables {
		fmt.Fprint(hash, " ", v.ofTable[table])
	}
	return question(hash.Sum(nil))
}

// isRepeatable reports whether a query's answer depends on nothing but tables. The translator writes the time out.
func isRepeatable(query string) bool {
	if strings.HasPrefix(query, "COPY ") {
		return false
	}
	return !slices.ContainsFunc([]string{"uuid", "random(", "read_", "parquet"}, func(call string) bool {
		return strings.Contains(query, call)
	})
}
