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

func (t traits) names() []sqltext.Ident {
	return slices.Concat(t.Volatile, t.Renamed, t.Personal, t.Person, t.Mentions)
}

func (t traits) namesAny(columns []Column) bool {
	names := t.names()
	return slices.ContainsFunc(columns, func(c Column) bool { return slices.Contains(names, c.Name) })
}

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
	meta, err := toml.Decode(migrations.Views, &views)
	if err != nil || len(meta.Undecoded()) > 0 {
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

// applyKnownView adds what views.toml says of the archive's view. A plain key or a time is never erased: the row
// would be copied again.
func (a *Archive) applyKnownView() {
	v := knownView(a.Source)
	a.Role = cmp.Or(a.Role, v.Role)
	a.Latency = cmp.Or(a.Latency, time.Duration(v.Latency))
	a.Repeats = v.Repeats
	keyAndTime := append(slices.Clone(a.Key), a.Time)
	a.mark(traits{
		Volatile: without(v.Volatile, keyAndTime),
		Renamed:  without(v.Renamed, keyAndTime),
		Personal: without(v.Personal, keyAndTime),
		Person:   without(v.Person, keyAndTime),
		Mentions: without(v.Mentions, keyAndTime),
	})
}
