//go:build cgo

package walk

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"histmig/internal/scenario/rig"
)

const (
	readUsers  = "SELECT DATABASE_ID, NAME, EMAIL, NULL, NULL, NULL, NULL, FALSE FROM USERS"
	readEvents = `SELECT ID, USER_NAME, ADDRESS, COALESCE(%s, HISTMIG_EXTRA:DEVICE::VARCHAR), AMOUNT, PLACE, CLIENT,
		%[1]s IS NOT NULL FROM %s`
)

// found is a row of an archive.
type found struct {
	values
	filled bool
}

// read returns the copies of each row, by its id.
func (w *walk) read(r *rig.Rig) map[int][]found {
	lines := r.Rows(readUsers)
	for _, a := range w.events() {
		deviceColumn := "NULL::VARCHAR"
		if slices.Contains(r.Columns(a.name), "DEVICE") {
			deviceColumn = "DEVICE"
		}
		lines = append(lines, r.Rows(readEvents, deviceColumn, a.name)...)
	}
	copies := map[int][]found{}
	for _, line := range lines {
		cells := strings.Split(line, "|")
		id, err := strconv.Atoi(cells[0])
		w.must(err)
		copies[id] = append(copies[id], found{values(cells[1:]), cells[1+columns] == "true"})
	}
	return copies
}

// checkRows requires that no row is lost or doubled, and that no erased value returns. The model then takes note of
// what was left to histmig, such as whether a late row is there yet.
func (w *walk) checkRows() {
	w.t.Helper()
	copies := w.read(w.r)
	for _, r := range w.rows {
		if fault := w.faultOf(r, copies[r.id]); fault != "" {
			w.t.Fatalf("row %d of %s, of %s, %s", r.id, r.archive.name, r.date(), fault)
		}
	}
	for _, r := range w.rows {
		w.note(r, copies[r.id])
	}
}

func (w *walk) faultOf(r *row, copies []found) string {
	switch {
	case len(copies) == 0 && r.owed && !r.expired && !r.withdrawn:
		return "is lost"
	case len(copies) > 1+r.spareCopies:
		return "is doubled"
	case len(copies) > 0 && r.expired:
		return "has expired, and is there"
	case len(copies) > 0 && r.withdrawn && r.current:
		return "was withdrawn, and still counts"
	}
	for _, got := range copies {
		for c := range columns {
			if allowed := w.allowed(r, c); !slices.Contains(allowed, got.values[c]) {
				return fmt.Sprintf("holds %q, where column %d must be one of %q", got.values, c, allowed)
			}
		}
	}
	return ""
}

func (w *walk) note(r *row, copies []found) {
	before := r.held
	r.held = nil
	r.beforeLoss = nil
	r.current = false
	r.erased = false
	if len(copies) == 0 {
		return
	}
	r.held = &copies[0].values
	r.filled = copies[0].filled
	r.owed = true
	if before == nil {
		r.heldSince = w.r.Now()
	}
	if r.held.isErased() && !before.isErased() {
		w.approval = max(w.approval, perhapsDue)
		w.exported = false
	}
}

// checkRestored requires another account's schema to hold each sealed row as the archive does.
func (w *walk) checkRestored(other *rig.Rig) {
	w.t.Helper()
	copies := w.read(other)
	for _, r := range w.rows {
		got := copies[r.id]
		isRight := len(got) == 0 && r.sealed == nil
		if len(got) > 0 && len(got) <= 1+r.spareCopies {
			isRight = r.held != nil && got[0].values == *r.held
		}
		if !isRight {
			w.t.Fatalf("row %d of %s is restored as %v, and archived as %v", r.id, r.archive.name, got, r.held)
		}
	}
}

// verdict is what the walk reads of an audit's result.
type verdict struct {
	Intact bool
	Audit  struct {
		Passed bool
		Fault  string
	}
	Archives []archiveVerdict
}

type archiveVerdict struct {
	Name             string
	Damaged, Changed []struct {
		Day   string
		Known bool // only the view has changed
	}
}

func (w *walk) audit(r *rig.Rig) (verdict, rig.Outcome) {
	out := r.Start("verify", "--head", "head.json", "--json").Wait()
	var document struct{ Result verdict }
	w.must(json.Unmarshal([]byte(out.Stdout), &document))
	return document.Result, out
}

// checkAudit requires that nothing honest fails the audit. Rows that wait, and orders that nobody has approved, exit 3
// as the manual says, and are still no sign of a forgery.
func (w *walk) checkAudit() {
	w.t.Helper()
	got, out := w.audit(w.r)
	isComplete := !slices.ContainsFunc(w.rowsWhere(w.waits), func(r *row) bool { return w.isKeptUp(r.archive) })
	mustPass := got.Intact && isComplete && w.approval == approved
	switch {
	case w.approval == due && (out.Code != 3 || got.Audit.Passed):
		w.t.Fatalf("the audit passes an order that nobody approved, and exits %d\n%s", out.Code, out.Stderr)
	case mustPass && out.Code != 0, !got.Intact && !w.blamesOnlyHalfChangedDays(got):
		text := w.r.Start("verify", "--head", "head.json").Wait()
		w.t.Fatalf("an honest archive fails the audit, which exits %d\n%s%s", out.Code, text.Stdout, text.Stderr)
	}
}

// blamesOnlyHalfChangedDays excuses a sealed day that has one late change and lacks another. It looks just like a day
// from which a row was deleted, until --fix has completed it.
func (w *walk) blamesOnlyHalfChangedDays(got verdict) bool {
	blamed := 0
	for _, a := range got.Archives {
		for _, change := range a.Changed {
			isToCome := func(r *row) bool {
				return r.archive.name == a.Name && r.date() == change.Day && (w.waits(r) || r.awaitsErasure())
			}
			if change.Known {
				continue
			}
			if !slices.ContainsFunc(w.rows, isToCome) {
				return false
			}
			blamed++
		}
	}
	return blamed > 0 && got.Audit.Fault == ""
}

// forgeries take a table and the condition that picks a row of it.
func forgeries(r *row) []string {
	all := []string{"DELETE FROM %s WHERE %s", "INSERT INTO %s SELECT * FROM %[1]s WHERE %s"}
	if r.archive.name == "USERS" {
		return append(all, "UPDATE %s SET EMAIL = 'forged' WHERE %s", "UPDATE %s SET NAME = 'forged' WHERE %s")
	}
	all = append(all,
		"UPDATE %s SET AMOUNT = -1 WHERE %s",
		"UPDATE %s SET AMOUNT = NULL WHERE %s",
		"UPDATE %s SET USER_NAME = 'forged' WHERE %s",
		"UPDATE %s SET ADDRESS = IFF(ADDRESS IS NULL, 'forged', NULL) WHERE %s",
		"UPDATE %s SET HAPPENED = DATEADD(MINUTE, 1, HAPPENED) WHERE %s",
		"INSERT INTO %s (ID, HAPPENED, USER_NAME) SELECT -ID, HAPPENED, 'forged' FROM %[1]s WHERE %s")
	if !r.held.isErased() {
		all = append(all, "UPDATE %s SET USER_NAME = '[erased]', ADDRESS = '[erased]' WHERE %s")
	}
	return all
}

// forge changes a sealed row in a copy of the account, and then tries to have a command cover that up. Unless the
// command has put the row right, the audit must fail, and blame that archive.
func (w *walk) forge() bool {
	sealed := w.rowsWhere(func(r *row) bool { return r.sealed != nil && r.held != nil && !r.withdrawn })
	r := pick(w, sealed)
	which := fmt.Sprint("ID = ", r.id)
	if r.archive == w.users {
		which = fmt.Sprint("DATABASE_ID = ", r.id)
	}
	forgery := fmt.Sprintf(pick(w, forgeries(r)), r.archive.name, which)
	cover := pick(w, [][]string{
		{"status"},
		{"verify", "--seal"},
		{"verify", "--fix", "--seal"},
		{"erase", "--user", r.shown[userName], "--user-id", strconv.Itoa(r.person.id),
			"--reason", "cover", "--drop-data", "--yes"},
	})
	w.tell("in a copy: %s; histmig %s", forgery, strings.Join(cover, " "))

	forged := w.r.Copy(w.t)
	defer func() { w.must(forged.Close()) }()
	forged.Rows(forgery)
	forged.Start(cover...).Wait()
	if w.isPutRight(forged, r) {
		return true
	}
	got, out := w.audit(forged)
	isBlamed := slices.ContainsFunc(got.Archives, func(a archiveVerdict) bool {
		return a.Name == r.archive.name && len(a.Damaged)+len(a.Changed) > 0
	})
	if out.Code != 3 || !isBlamed {
		w.t.Fatalf("the audit misses a forgery, and exits %d\n%s", out.Code, out.Stderr)
	}
	return true
}

// isPutRight reports that the row is there once, as it was or as the view has it, or erased on order.
func (w *walk) isPutRight(forged *rig.Rig, r *row) bool {
	copies := w.read(forged)
	if len(copies[r.id]) == 0 || len(copies[r.id]) > 1+r.spareCopies || len(copies[-r.id]) > 0 {
		return false
	}
	got := copies[r.id][0].values
	if slices.Contains(got[:], "forged") {
		return false
	}
	isOrdered := r.ordered || forged.Count("SELECT COUNT(*) FROM HISTMIG_CHAIN WHERE CONTAINS(ENTRY, 'cover')") > 0
	for c := range columns {
		isErased := c.isPersonal() && isOrdered && got.isErased()
		isCopiedAnew := r.archive == w.charges && r.inView && got[c] == r.shown[c] // as a relabelled line is
		if !isErased && !isCopiedAnew && got[c] != r.held[c] && got[c] != w.copied(r, c) {
			return false
		}
	}
	const inPlace = "SELECT COUNT(*) FROM %s WHERE ID = %d AND HAPPENED = %s"
	return r.archive == w.users || forged.Count(inPlace, r.archive.name, r.id, literal(r.at)) == 1
}
