package sample

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/BurntSushi/toml"
)

//go:embed views/*.toml
var viewFiles embed.FS

// View is the name of a view in SNOWFLAKE.ACCOUNT_USAGE. Each has a file in views/, and its sample in sql/.
type View string

// The views that the hand-made recipe reads. Copy and Task also name a function in INFORMATION_SCHEMA.
const (
	Login View = "LOGIN_HISTORY"
	Query View = "QUERY_HISTORY"
	Copy  View = "COPY_HISTORY"
	Task  View = "TASK_HISTORY"
)

// Facts is what a view's file says of it.
type Facts struct {
	Time    string        `toml:"time"`    // the column that dates a row
	Latency time.Duration `toml:"latency"` // the longest that Snowflake documents
	// counted from KeptFrom, by default Time; a NULL there, or 0, keeps the row
	KeptDays   int      `toml:"kept_days"`
	KeptFrom   string   `toml:"kept_from"`
	Roles      []string `toml:"roles"`      // the database roles that can read it
	Enterprise bool     `toml:"enterprise"` // it stays empty on Standard Edition
	Preloaded  bool     `toml:"preloaded"`  // its sample is made at the start, not at first use

	Columns         columns `toml:"columns"`
	FunctionColumns columns `toml:"function_columns"`
}

// Column is a column of a view or a table function.
type Column struct {
	Name string
	Type string // as DESCRIBE VIEW spells it: NUMBER(38,0), VARCHAR(3), TIMESTAMP_LTZ(6), FLOAT, VARIANT...
}

type columns []Column

// UnmarshalText reads a name and a type from each line.
func (list *columns) UnmarshalText(text []byte) error {
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if len(words) != 2 {
			return fmt.Errorf("%q is not a column and its type", line)
		}
		*list = append(*list, Column{Name: words[0], Type: words[1]})
	}
	return nil
}

var facts = sync.OnceValue(func() map[View]Facts {
	all := map[View]Facts{}
	files, _ := fs.Glob(viewFiles, "views/*.toml") // fails only for a malformed pattern
	for _, file := range files {
		var f Facts
		if read, err := toml.DecodeFS(viewFiles, file, &f); err != nil || len(read.Undecoded()) > 0 {
			panic(fmt.Sprintf("%s: %v; unknown keys: %v", file, err, read.Undecoded()))
		}
		f.KeptFrom = cmp.Or(f.KeptFrom, f.Time)
		all[View(strings.ToUpper(strings.TrimSuffix(path.Base(file), ".toml")))] = f
	}
	return all
})

// Views returns every view, by name.
func Views() []View { return slices.Sorted(maps.Keys(facts())) }

// Facts returns what is known of the view: nothing, for a name that is not among Views.
func (v View) Facts() Facts { return facts()[v] }

// Columns returns the view's columns, in order.
func (v View) Columns() []Column { return slices.Clone(v.Facts().Columns) }

// FunctionColumns returns the columns of the INFORMATION_SCHEMA function of the same name, if there is one.
func (v View) FunctionColumns() []Column { return slices.Clone(v.Facts().FunctionColumns) }

// TimeColumn returns the column that dates the view's rows.
func (v View) TimeColumn() string { return v.Facts().Time }
