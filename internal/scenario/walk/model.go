//go:build cgo

package walk

import (
	"reflect"
	"slices"
	"time"
)

// The model is what the manual promises, and knows nothing of histmig's code.

const (
	day       = 24 * time.Hour
	retention = 365 * day
	// overlap and settling are the manual's 14 and 3 days, each with a day to spare.
	overlap  = 13 * day
	settling = 4 * day

	null   = "NULL"
	marker = "[erased]"
)

// column is a place in a row's values. The first three are personal.
type column int

const (
	userName column = iota
	address         // may be excluded
	device          // the views gain it, and later a migration does
	amount          // is revised
	place           // follows a rename
	client          // the view VISITS loses it
	columns
)

func (c column) isPersonal() bool { return c <= device }

type values [columns]string

func noValues() values { return values{null, null, null, null, null, null} }

func (v *values) isErased() bool { return v != nil && v[userName] == marker }

type taskState int

const (
	running taskState = iota
	paused
	stopped
)

type archive struct {
	name string
	// version is that of the migration which installs it.
	version int
	state   taskState
	lastRun time.Time
}

// person is a user. Each change of theirs is a row of USERS.
type person struct {
	id       int
	versions []*row
	left     time.Time // zero while they work here
	erased   bool
	erasedAt time.Time
}

func (p *person) latest() *row { return p.versions[len(p.versions)-1] }

// nameAt returns "" for a time before or after theirs.
func (p *person) nameAt(at time.Time) string {
	name := ""
	for _, version := range p.versions {
		if !version.at.After(at) && (p.left.IsZero() || at.Before(p.left)) {
			name = version.shown[userName]
		}
	}
	return name
}

// row is an event, or a version of a user.
type row struct {
	id      int
	archive *archive
	person  *person
	at      time.Time

	// shown is what the view has, or had last. changedAt is when it came or was revised.
	shown     values
	changedAt time.Time
	inView    bool
	withdrawn bool

	// held is what the archive had at the last check, and sealed what the head covers. Both may be nil.
	held, sealed *values
	heldSince    time.Time
	// beforeLoss is what a lost schema held. An export may have that too.
	beforeLoss *values
	// spareCopies counts the schemas that began anew with this version of a user.
	spareCopies int

	owed    bool // the archive must have it
	current bool // and with what the view has now
	ordered bool // an erasure covers it
	erased  bool // and must have been carried out
	expired bool
	filled  bool // its DEVICE is in the column of that name
}

type approval int

const (
	approved approval = iota
	// perhapsDue follows an erasure that was repeated, which needs an entry only if it changes a sealed day.
	perhapsDue
	due
)

type model struct {
	users, visits, charges *archive
	people                 []*person
	rows                   []*row

	version       int
	excluded      bool
	viewHasDevice bool
	viewHasClient bool
	placeName     string
	approval      approval
	// exported is true while the export has all that the head covers, and every order.
	exported bool
}

func newModel() model {
	return model{
		users:         &archive{name: "USERS", version: 1},
		visits:        &archive{name: "VISITS", version: 2},
		charges:       &archive{name: "CHARGES", version: 3},
		version:       3,
		viewHasClient: true,
		placeName:     "PLACE",
	}
}

func (m *model) archives() []*archive { return []*archive{m.users, m.visits, m.charges} }
func (m *model) events() []*archive   { return []*archive{m.visits, m.charges} }

func (m *model) isInstalled(a *archive) bool { return a.version <= m.version }
func (m *model) isKeptUp(a *archive) bool    { return m.isInstalled(a) && a.state != stopped }

func (m *model) rowsWhere(wanted func(*row) bool) []*row {
	return slices.DeleteFunc(slices.Clone(m.rows), func(r *row) bool { return !wanted(r) })
}

// taskRuns owes what came within the overlap. Anything later may wait for a second look, or for --fix.
func (m *model) taskRuns(a *archive, at time.Time) {
	if !m.isInstalled(a) || a.state != running {
		return
	}
	a.lastRun = at
	for _, r := range m.rows {
		if r.archive == a && (a == m.users || r.changedAt.Sub(r.at) < overlap) {
			r.owed = r.owed || r.inView
			r.current = a == m.charges && r.changedAt.After(at.Add(-7*day))
		}
	}
}

// oweAll is a first load, or --fix.
func (m *model) oweAll(now time.Time) {
	for _, r := range m.rows {
		if r.archive != m.users && m.isKeptUp(r.archive) && now.Sub(r.at) < retention-3*day {
			r.owed = r.owed || r.inView
			r.current = true
		}
	}
}

// erasuresRepeated follows each command that the manual says carries the standing orders out.
func (m *model) erasuresRepeated() {
	for _, r := range m.rows {
		r.erased = r.ordered
	}
}

// erase covers the person's rows under every name that USERS knows.
func (m *model) erase(p *person, now time.Time) {
	p.erased = true
	p.erasedAt = now
	for _, r := range m.rows {
		if r.person == p && m.isKnownName(p, r.shown[userName]) {
			r.ordered = true
			r.erased = true
		}
	}
}

func (m *model) isKnownName(p *person, name string) bool {
	return slices.ContainsFunc(p.versions, func(version *row) bool {
		return version.shown[userName] == name && (version.held != nil || version.inView)
	})
}

// expire returns whether it deletes a row. USERS has no version of over a year.
func (m *model) expire(before time.Time) bool {
	deletes := false
	for _, r := range m.rows {
		if r.archive != m.users && r.at.Before(before) {
			deletes = deletes || r.held != nil
			r.expired = true
		}
	}
	return deletes
}

// seal covers the rows of the days that have settled.
func (m *model) seal(now time.Time) {
	for _, r := range m.rows {
		settled := r.archive.lastRun.Sub(r.at) > settling
		if r.archive == m.users {
			settled = now.Sub(r.heldSince) > settling
		}
		if r.sealed != nil || settled && m.isKeptUp(r.archive) {
			r.sealed = r.held
		}
	}
}

// loseSchema leaves what was exported, and what the views still have.
func (m *model) loseSchema() {
	for _, r := range m.rows {
		r.beforeLoss = r.held
		r.held = r.sealed
		r.owed = r.sealed != nil || r.inView
		if r.archive == m.users && r.inView {
			r.spareCopies++
		}
	}
	for _, a := range m.archives() {
		a.state = running
	}
}

// copied returns what a column holds once the row has been copied, or mended. No value gives way to a NULL, and no
// name to a later one.
func (m *model) copied(r *row, c column) string {
	value := r.shown[c]
	if c == address && m.excluded && r.archive != m.users {
		value = null
	}
	if r.held != nil && (value == null || c == place) {
		return r.held[c]
	}
	return value
}

// allowed returns what a column of the archive may hold.
func (m *model) allowed(r *row, c column) []string {
	var allowed []string
	if c.isPersonal() && r.ordered {
		allowed = []string{marker, null}
		if r.erased || r.held.isErased() {
			return allowed
		}
	}
	allowed = append(allowed, m.copied(r, c))
	if r.held != nil && !r.current {
		allowed = append(allowed, r.held[c])
	}
	if r.beforeLoss != nil {
		allowed = append(allowed, r.beforeLoss[c])
	}
	return allowed
}

// awaitsErasure reports that an erasure covers a row which is, or will be, copied in clear.
func (r *row) awaitsErasure() bool {
	return r.ordered && !r.held.isErased() && (r.inView || r.held != nil)
}

// isHalfChanged reports that a day has changed since the last seal, and has a further change to come.
func (m *model) isHalfChanged(r *row) bool {
	rows := m.rowsWhere(func(other *row) bool { return other.archive == r.archive && other.date() == r.date() })
	hasChanged := func(r *row) bool { return !reflect.DeepEqual(r.held, r.sealed) }
	return m.waits(r) && slices.ContainsFunc(rows, hasChanged)
}

func (r *row) date() string { return r.at.UTC().Format(time.DateOnly) }

// waits reports that the view has something which the archive lacks.
func (m *model) waits(r *row) bool {
	switch {
	case r.archive == m.users:
		return false
	case !r.inView:
		return r.withdrawn && r.held != nil
	case r.held == nil:
		return true
	case r.held[amount] != r.shown[amount]:
		return true
	case r.held.isErased():
		return false
	}
	return r.held[address] != m.copied(r, address) || r.shown[device] != null && m.version == 4 && !r.filled
}
