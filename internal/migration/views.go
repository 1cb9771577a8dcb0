package migration

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/BurntSushi/toml"

	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
	"histmig/migrations"
)

// traits names the columns that are not plain values. See Archive.
type traits struct{ Volatile, Renamed, Personal, Person, Mentions []sqltext.Ident }

// view is an entry of views.toml.
type view struct {
	traits
	Role    sqltext.Ident
	Latency latency
	Repeats bool
}

type latency time.Duration

func (l *latency) UnmarshalText(text []byte) error {
	d, err := days.ParseDuration(string(text), time.Second, 30*days.Day)
	*l = latency(d)
	return err
}

var knownViews = sync.OnceValue(func() (views map[string]view) {
	if meta, err := toml.Decode(migrations.Views, &views); err != nil || len(meta.Undecoded()) > 0 {
		panic("the embedded views.toml is damaged")
	}
	return views
})

func knownView(source sqltext.Object) view {
	if source.Schema != sqltext.AccountUsage() {
		return view{}
	}
	return knownViews()[string(source.Name)]
}

// learn adds what is known of the archive's view. A plain key or a time is never erased: the row would be copied again.
func (a *Archive) learn() {
	v := knownView(a.Source)
	a.Role, a.Latency, a.Repeats = cmp.Or(a.Role, v.Role), cmp.Or(a.Latency, time.Duration(v.Latency)), v.Repeats
	usable := func(names []sqltext.Ident) []sqltext.Ident {
		return slices.DeleteFunc(slices.Clone(names), func(n sqltext.Ident) bool { return n == a.Time || slices.Contains(a.Key, n) })
	}
	a.mark(traits{usable(v.Volatile), usable(v.Renamed), usable(v.Personal), usable(v.Person), usable(v.Mentions)})
}
