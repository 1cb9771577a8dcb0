package forget

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"histmig/internal/migration"
)

// usersLatency is how far behind the account Snowflake's view of the users may be.
const usersLatency = 2 * time.Hour

// user is one person. A schema that an earlier release has mixed may have two with one id.
type user struct {
	id      int64
	created time.Time
}

// version is a user as one look at Snowflake's view found them.
type version struct {
	user
	name          string
	seen, deleted time.Time
	gone          bool
}

// tenure is a time in which a name was one user's.
type tenure struct {
	user
	name        string
	from, until time.Time
	// first and last are times at which the name is known to have been theirs.
	first, last time.Time
}

// tenuresOf works out who had which name, and when. USERS shows that a name changed between two looks, and not when. So
// each name gets all the time in which it can have been its user's, but for any in which it can have been another's.
func tenuresOf(versions []version, now time.Time) []tenure {
	var looks []time.Time
	byUser := map[user][]version{}
	for _, v := range slices.SortedStableFunc(slices.Values(versions), bySeen) {
		looks = append(looks, v.seen)
		byUser[v.user] = append(byUser[v.user], v)
	}
	looks = slices.CompactFunc(looks, time.Time.Equal)
	var all []tenure
	for _, u := range slices.SortedFunc(maps.Keys(byUser), byCreation) {
		all = append(all, ownTenures(byUser[u], looks, now)...)
	}
	all = slices.DeleteFunc(all, func(t tenure) bool { return t.name == migration.Erased || t.name == "" })
	slices.SortStableFunc(all, func(a, b tenure) int { return a.first.Compare(b.first) })
	latest := map[string]*tenure{}
	for i := range all {
		next := &all[i]
		previous := latest[next.name]
		if previous != nil && previous.user != next.user {
			handOver(previous, next)
		}
		latest[next.name] = next
	}
	return all
}

func bySeen(a, b version) int { return a.seen.Compare(b.seen) }

func byCreation(a, b user) int { return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.id, b.id)) }

// ownTenures returns the widest times for one user's names, from their versions in order.
func ownTenures(versions []version, looks []time.Time, now time.Time) []tenure {
	first := versions[0]
	own := []tenure{{user: first.user, name: first.name, from: first.created, first: first.seen}}
	for _, v := range versions {
		current := &own[len(own)-1]
		if v.name == current.name {
			continue
		}
		unchanged := lookBefore(v.seen, looks).Add(-usersLatency)
		current.last = unchanged
		current.until = v.seen
		next := tenure{user: v.user, name: v.name, from: later(unchanged, v.created), first: v.seen}
		if current.name == migration.Erased { // which hides whether it changed at all
			next.from = current.from
		}
		own = append(own, next)
	}
	final, end := versions[len(versions)-1], now
	switch {
	case !final.deleted.IsZero():
		end = final.deleted
	case final.gone:
		end = final.seen
	}
	own[len(own)-1].last = end
	own[len(own)-1].until = end
	for i := range own {
		own[i].first = earlier(own[i].first, end)
		own[i].until = earlier(own[i].until, end)
	}
	return own
}

func lookBefore(look time.Time, looks []time.Time) time.Time {
	i, _ := slices.BinarySearchFunc(looks, look, time.Time.Compare)
	return looks[max(i-1, 0)]
}

// handOver parts two users' times for one name. A time that may have been either's becomes neither's.
func handOver(from, to *tenure) {
	if !from.until.After(to.from) {
		return
	}
	start, end := later(from.last, to.from), earlier(from.until, to.first)
	if start.Equal(to.created) { // the name was free when the new user was made with it
		end = start
	}
	from.until = earlier(start, end)
	to.from = later(start, end)
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// gapsIn returns the times until now that none of some tenures covers.
func gapsIn(tenures []tenure, now time.Time) []tenure {
	var gaps []tenure
	var covered time.Time
	byFrom := func(a, b tenure) int { return a.from.Compare(b.from) }
	for _, t := range append(slices.SortedFunc(slices.Values(tenures), byFrom), tenure{from: now}) {
		if t.from.After(covered) {
			gaps = append(gaps, tenure{from: covered, until: t.from})
		}
		covered = later(covered, t.until)
	}
	return gaps
}
