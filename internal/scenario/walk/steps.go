//go:build cgo

package walk

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim"
)

// step is something that can happen. take returns false, and does nothing, if it cannot happen now.
type step struct {
	take   func(*walk) bool
	weight int
	// audited steps can change what an audit says, and end with none of their own.
	audited bool
}

func steps() []step {
	return []step{
		{(*walk).wait, 8, true},
		{(*walk).newRows, 4, false},
		{(*walk).lateRow, 7, false},
		{(*walk).revise, 3, false},
		{(*walk).withdraw, 2, false},
		{(*walk).changeColumn, 2, true},
		{(*walk).renamePlace, 1, true},
		{(*walk).renameUser, 2, false},
		{(*walk).replaceUser, 1, false},
		{(*walk).migrate, 3, true},
		{(*walk).suspendOrStart, 3, true},
		{(*walk).excludeOrInclude, 2, true},
		{(*walk).monthly, 4, false},
		{(*walk).export, 2, false},
		{(*walk).erasePerson, 3, true},
		{(*walk).expireDays, 2, true},
		{(*walk).rebuild, 2, true},
		{(*walk).forge, 4, false},
	}
}

// What happens in Snowflake.

func (w *walk) wait() bool {
	days := pick(w, []int{2, 7, 7, 12})
	w.tell("%d days pass", days)
	w.pass(time.Duration(days) * day)
	return true
}

func (w *walk) newRow(a *archive, p *person, at time.Time) *row {
	r := &row{id: len(w.rows) + 1, archive: a, person: p, at: at, changedAt: w.r.Now(), inView: true}
	r.shown = noValues()
	r.shown[address] = fmt.Sprint("address-", r.id)
	w.rows = append(w.rows, r)
	return r
}

// happen adds an event of someone who was a user then. An erased person is so only until the erasure.
func (w *walk) happen(a *archive, at time.Time) {
	p := pick(w, slices.DeleteFunc(slices.Clone(w.people), func(p *person) bool {
		return p.nameAt(at) == "" || p.erased && at.After(p.erasedAt)
	}))
	r := w.newRow(a, p, at)
	r.shown[userName] = p.nameAt(at)
	r.shown[amount] = strconv.Itoa(r.id)
	r.shown[place] = w.placeName
	r.ordered = p.erased && w.isKnownName(p, r.shown[userName])
	names := "USER_NAME, ADDRESS, PLACE"
	texts := []string{r.shown[userName], r.shown[address], r.shown[place]}
	if w.viewHasClient || a == w.charges {
		r.shown[client] = "JDBC"
		names += ", CLIENT"
		texts = append(texts, r.shown[client])
	}
	if w.viewHasDevice {
		r.shown[device] = fmt.Sprint("device-", r.id)
		names += ", DEVICE"
		texts = append(texts, r.shown[device])
	}
	w.sql("INSERT INTO %s%s (ID, HAPPENED, AMOUNT, %s) VALUES (%d, %s, %[4]d, '%[6]s')",
		views, a.name, names, r.id, literal(at), strings.Join(texts, "', '"))
}

func (w *walk) newRows() bool {
	for _, a := range w.events() {
		w.happen(a, w.r.Now().Add(-10*time.Minute))
	}
	return true
}

// isRecent leaves time to seal a change again before Snowflake forgets its day.
func (w *walk) isRecent(r *row) bool {
	return r.archive != w.users && r.inView && w.r.Now().Sub(r.at) < 150*day
}

// lateRow mostly comes to a day that has rows.
func (w *walk) lateRow() bool {
	age := pick(w, []time.Duration{5 * day, 9 * day, 30 * day, 66 * day})
	at := w.r.Now().Add(-age).Add(-10 * time.Minute)
	if recent := w.rowsWhere(w.isRecent); len(recent) > 0 && !w.oneIn(4) {
		at = pick(w, recent).at
	}
	w.happen(pick(w, w.events()), at)
	return true
}

func (w *walk) recentCharges() []*row {
	return w.rowsWhere(func(r *row) bool { return r.archive == w.charges && w.isRecent(r) })
}

func (w *walk) revise() bool {
	charges := w.recentCharges()
	if len(charges) == 0 {
		return false
	}
	r := pick(w, charges)
	r.shown[amount] += "1"
	r.changedAt = w.r.Now()
	w.sql("UPDATE %sCHARGES SET AMOUNT = %s WHERE ID = %d", views, r.shown[amount], r.id)
	return true
}

// withdraw takes a charge from a day that has another: a view that shows nothing of a day removes nothing.
func (w *walk) withdraw() bool {
	charges := w.recentCharges()
	for _, i := range w.random.Perm(len(charges)) {
		r := charges[i]
		if slices.ContainsFunc(charges, func(other *row) bool { return other != r && other.at.Equal(r.at) }) {
			r.inView = false
			r.withdrawn = true
			r.changedAt = w.r.Now()
			w.sql("DELETE FROM %sCHARGES WHERE ID = %d", views, r.id)
			return true
		}
	}
	return false
}

// changeColumn drops no column of CHARGES. Until the next seal, a revision would look like a forgery of it.
func (w *walk) changeColumn() bool {
	switch {
	case !w.viewHasDevice:
		w.viewHasDevice = true
		for _, a := range w.events() {
			w.sql("ALTER TABLE %s%s ADD COLUMN DEVICE VARCHAR", views, a.name)
		}
	case w.viewHasClient:
		w.viewHasClient = false
		w.sql("ALTER TABLE %sVISITS DROP COLUMN CLIENT", views)
		for _, r := range w.rowsWhere(func(r *row) bool { return r.archive == w.visits }) {
			r.shown[client] = null
		}
	default:
		return false
	}
	return true
}

func (w *walk) renamePlace() bool {
	w.placeName += "_2"
	for _, r := range w.rowsWhere(func(r *row) bool { return r.archive != w.users }) {
		r.shown[place] = w.placeName
	}
	for _, a := range w.events() {
		w.sql("UPDATE %s%s SET PLACE = '%s'", views, a.name, w.placeName)
	}
	return true
}

func (w *walk) hire(name string, at time.Time) {
	p := &person{id: len(w.people) + 1}
	w.people = append(w.people, p)
	w.sql("INSERT INTO %sUSERS (USER_ID, CREATED_ON) VALUES (%d, %s)", views, p.id, literal(at))
	w.changeUser(p, name, at)
}

// changeUser puts the version's id in DATABASE_ID, which no erasure touches.
func (w *walk) changeUser(p *person, name string, at time.Time) {
	if len(p.versions) > 0 {
		p.latest().inView = false
	}
	r := w.newRow(w.users, p, at)
	r.shown[userName] = name
	p.versions = append(p.versions, r)
	w.sql("UPDATE %sUSERS SET NAME = '%s', EMAIL = '%s', DATABASE_ID = %d WHERE USER_ID = %d",
		views, name, r.shown[address], r.id, p.id)
}

func (w *walk) staff() []*person {
	return slices.DeleteFunc(slices.Clone(w.people), func(p *person) bool { return p.erased || !p.left.IsZero() })
}

func (w *walk) renameUser() bool {
	p := pick(w, w.staff())
	w.changeUser(p, fmt.Sprint("NAME_", len(w.rows)), w.r.Now())
	return true
}

// replaceUser drops a user, and gives their name to a new one.
func (w *walk) replaceUser() bool {
	p := pick(w, w.staff())
	name := p.latest().shown[userName]
	p.left = w.r.Now()
	w.changeUser(p, name, p.left)
	w.sql("UPDATE %sUSERS SET DELETED_ON = %s WHERE USER_ID = %d", views, literal(p.left), p.id)
	w.pass(time.Hour)
	w.hire(name, w.r.Now())
	return true
}

// What an operator does.

func (w *walk) up(flags ...string) {
	w.histmig(append([]string{"up", "--local", "--to", strconv.Itoa(w.version)}, flags...)...)
}

// loaded follows the first up of a schema.
func (w *walk) loaded() {
	for _, a := range w.archives() {
		w.taskRuns(a, w.r.Now())
	}
	w.oweAll(w.r.Now())
}

func (w *walk) migrate() bool {
	from := w.version
	w.version = pick(w, []int{1, 2, 3, 3, 4, 4, 4})
	switch {
	case w.version == from:
		return false
	case w.version < from:
		w.histmig("down", "--local", "--to", strconv.Itoa(w.version))
		return true
	}
	w.up()
	for _, a := range w.archives() {
		if a.version > from {
			w.taskRuns(a, w.r.Now())
		}
	}
	return true
}

func (w *walk) suspendOrStart() bool {
	a := pick(w, w.archives())
	switch {
	case !w.isInstalled(a):
		return false
	case a.state == paused:
		a.state = running
		w.histmig("resume", a.name)
	case a.state == stopped:
		a.state = running
		w.up("--with", a.name)
	case w.oneIn(2):
		a.state = paused
		w.histmig("pause", a.name, "--for", "300d", "--reason", "works")
	default:
		a.state = stopped
		w.up("--without", a.name)
	}
	w.taskRuns(a, w.r.Now())
	return true
}

const addresses = "VISITS.ADDRESS,CHARGES.ADDRESS"

func (w *walk) excludeOrInclude() bool {
	w.excluded = !w.excluded
	w.up(w.exclusion()...)
	return true
}

func (w *walk) exclusion() []string {
	if w.excluded {
		return []string{"--exclude", addresses}
	}
	return []string{"--include", addresses}
}

func keepHead(args ...string) []string {
	return append(args, "--head", "head.json", "--write-head", "head.json")
}

// monthly is the manual's monthly job. Approval is a run of its own, since --accept with --seal would accept anything.
func (w *walk) monthly() bool {
	job := keepHead("verify", "--fix", "--seal")
	switch {
	case w.approval != approved:
		w.histmig("verify", "--fix", "--seal")
		w.histmig(keepHead("verify", "--accept", "ordered")...)
	case slices.ContainsFunc(w.rows, (*row).awaitsErasure):
		// The job approves an erasure that it repeats, but not one that a killed run has repeated.
		w.tell("histmig %s", strings.Join(job, " "))
		w.r.Histmig(job...)
	default:
		w.histmig(job...)
	}
	w.oweAll(w.r.Now())
	w.erasuresRepeated()
	w.checkRows()
	w.seal(w.r.Now())
	w.approval = approved
	w.exported = false
	return true
}

// export also removes the files that are no longer needed, and checks what is left.
func (w *walk) export() bool {
	w.monthly()
	var document struct{ Result struct{ Replaced []string } }
	w.must(json.Unmarshal([]byte(w.histmig("export", "--json").Stdout), &document))
	folder := filepath.Join(w.bucket, stage)
	for _, path := range document.Result.Replaced {
		w.must(os.Remove(filepath.Join(folder, path)))
	}
	w.exported = true
	w.histmig("verify", "--export", folder, "--head", "head.json")
	if w.other != nil || w.oneIn(4) {
		w.restoreElsewhere()
	}
	return true
}

func (w *walk) restoreElsewhere() {
	if w.other == nil {
		w.other = w.newAccount(snowsim.Options{Account: "OTHER"})
	}
	w.other.Pass(max(0, w.r.Now().Sub(w.other.Now())))
	head := filepath.Join(w.r.Dir, "head.json")
	w.tell("another account restores the export, and audits it")
	w.other.Histmig("restore", "--head", head)
	w.other.Histmig("verify", "--head", head)
	w.checkRestored(w.other)
}

// order runs erase or expire, which the keeper of the head approves at once or later. While a day is half changed
// the audit fails, so it must be later.
func (w *walk) order(args ...string) {
	args = append(args, "--reason", fmt.Sprint("ticket ", len(w.story)), "--drop-data", "--yes")
	w.exported = false
	if w.approval == approved && w.oneIn(2) && !slices.ContainsFunc(w.rows, w.isHalfChanged) {
		w.histmig(keepHead(args...)...)
		w.checkRows()
		w.approval = approved
		return
	}
	w.histmig(args...)
	w.approval = due
}

// erasePerson gives any name that USERS knows of theirs. It leaves someone to make further rows.
func (w *walk) erasePerson() bool {
	p := pick(w, w.people)
	name := pick(w, p.versions).shown[userName]
	if p.erased || len(w.staff()) < 2 || !w.isKeptUp(w.users) || !w.isKnownName(p, name) {
		return false
	}
	w.erase(p, w.r.Now())
	w.order("erase", "--user", name, "--user-id", strconv.Itoa(p.id))
	return true
}

func (w *walk) expireDays() bool {
	before := w.r.Now().Add(-retention - time.Duration(w.random.IntN(3))*day).Truncate(day)
	if !w.expire(before) {
		return false
	}
	w.order("expire", "--before", before.UTC().Format(time.DateOnly))
	return true
}

// rebuild loses the schema, and brings it back. A scheduled job may run up before anyone thinks of restore.
func (w *walk) rebuild() bool {
	if !w.exported {
		w.export()
	}
	w.sql("DROP SCHEMA AUDIT.HISTORY")
	w.sql("CREATE SCHEMA AUDIT.HISTORY")
	w.loseSchema()
	w.version = 4
	restore := []string{"restore", "--head", "head.json"}
	if w.oneIn(2) {
		w.up(w.exclusion()...)
		w.histmig(restore...)
	} else {
		w.histmig(restore...)
		w.up(w.exclusion()...)
	}
	w.erasuresRepeated()
	for _, a := range w.archives() {
		w.taskRuns(a, w.r.Now())
	}
	return true
}
