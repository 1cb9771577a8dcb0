//go:build cgo

package rig

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/snowsim"
)

// RequirePreviewed runs a command with --dry-run and then without. It fails the test unless the first wrote nothing,
// and the second sent just the statements that the first printed, the lock's aside. Each must have ended before any
// that was printed after it began, unless the two are in different lanes.
func (r *Rig) RequirePreviewed(args ...string) {
	r.t.Helper()
	r.RequirePreviewedBut(`^$`, args...)
}

// RequirePreviewedBut is RequirePreviewed without the statements that match a pattern.
func (r *Rig) RequirePreviewedBut(pattern string, args ...string) {
	r.t.Helper()
	aside := regexp.MustCompile(besideThePlan + "|" + pattern)
	mark := len(r.Requests())
	printed, err := migration.Split(r.Histmig(append(args, "--dry-run")...).Stdout)
	writes := slices.DeleteFunc(r.Writes(mark), readsManifests.MatchString)
	if err != nil || len(writes) > 0 || len(printed) == 0 {
		r.t.Fatalf("the preview of %v printed %d statements and sent %d (%v)", args, len(printed), len(writes), err)
	}
	r.Histmig(args...)
	sent := slices.DeleteFunc(r.Requests()[mark:], func(request snowsim.Request) bool {
		return request.Kind != snowsim.KindStatement || request.Retry || isLook(request.SQL) ||
			readsManifests.MatchString(request.SQL) || aside.MatchString(request.SQL)
	})

	var asPrinted []snowsim.Request
	var session int64
	for n, statement := range printed {
		if aside.MatchString(statement.SQL) {
			continue
		}
		if strings.Contains(statement.SQL, "TEMPORARY TABLE") { // it is made alike in each session, for what follows
			if next := find(sent, printed[n+1].SQL, session); next >= 0 {
				session = sent[next].Session
			}
		}
		i := find(sent, statement.SQL, session)
		if i < 0 {
			r.t.Fatalf("the preview of %v printed what the run did not send:\n%s", args, statement.SQL)
		}
		asPrinted = append(asPrinted, sent[i])
		session = sent[i].Session
		sent = slices.Delete(sent, i, i+1)
	}
	if len(sent) > 0 {
		r.t.Fatalf("%v sent what its preview did not print:\n%s", args, sent[0].SQL)
	}
	if first, second, ok := outOfOrder(asPrinted); ok {
		r.t.Fatalf("%v did not wait for:\n%.150s\nbefore it sent what its preview prints later:\n%.150s", args, first,
			second)
	}
}

// RequireInTurn fails the test unless, of the statements since Requests had that length, some match each pattern, and
// all that match one had ended before any that match the next began.
func (r *Rig) RequireInTurn(since int, patterns ...string) {
	r.t.Helper()
	var before []snowsim.Request
	for _, pattern := range patterns {
		match := regexp.MustCompile(pattern)
		turn := slices.DeleteFunc(r.Requests()[since:],
			func(q snowsim.Request) bool { return !match.MatchString(q.SQL) })
		if len(turn) == 0 {
			r.t.Fatalf("no statement matched %s", pattern)
		}
		for _, earlier := range before {
			if earlier.End.After(turn[0].Start) {
				r.t.Fatalf("histmig did not wait for:\n%.150s\nbefore it sent:\n%.150s", earlier.SQL, turn[0].SQL)
			}
		}
		before = turn
	}
}

const besideThePlan = `^(UPDATE \S+HISTMIG_LOCK|ALTER SESSION SET AUTOCOMMIT|USE SCHEMA)`

// readsManifests matches a look at an export, which goes through a temporary table.
var readsManifests = regexp.MustCompile(
	`^CREATE [A-Z ]*TEMPORARY TABLE \S+ \(DOCUMENT VARIANT\)|^COPY INTO \S+HISTMIG_TRANSFER\s[^@]*@\S+/manifests/`)

// ofTheRun is what tells a run from its script: the lock's guard, who is writing, and the moment at which a range ends.
var ofTheRun = regexp.MustCompile(`\n  WHERE EXISTS \(SELECT 1 FROM \S+HISTMIG_LOCK WHERE TOKEN = '\w+'\)` +
	`|'[^']*' AS HOLDER|\d\d:\d\d\.\d{6} \+00:00|\d\d:\d\d:\d\dZ|HISTMIG_CHAIN WHERE HASH = '\w+'`)

// record matches the head of a statement that writes the chain, whose entry only the run can know.
var record = regexp.MustCompile(`^MERGE INTO \S+HISTMIG_CHAIN`)

func planned(sql string) string {
	if head := record.FindString(sql); head != "" {
		return head
	}
	return ofTheRun.ReplaceAllString(sql, "")
}

// find returns the index of the request that sent a printed statement, or -1. One on a temporary table follows the
// statement before it in the same session, if it can.
func find(sent []snowsim.Request, printed string, session int64) int {
	want := planned(printed)
	same := func(request snowsim.Request) bool { return planned(request.SQL) == want }
	inSession := slices.IndexFunc(sent, func(q snowsim.Request) bool { return q.Session == session && same(q) })
	if inSession >= 0 && strings.Contains(printed, temporaryTable) {
		return inSession
	}
	return slices.IndexFunc(sent, same)
}

const temporaryTable = ".HISTMIG_TRANSFER"

func outOfOrder(asPrinted []snowsim.Request) (first, second string, found bool) {
	lanes := make([]string, len(asPrinted))
	for j, later := range asPrinted {
		lanes[j] = lane(later)
		for i, earlier := range asPrinted[:j] {
			apart := lanes[i] != "" && lanes[j] != "" && lanes[i] != lanes[j]
			apart = apart || prepares.MatchString(earlier.SQL) && prepares.MatchString(later.SQL)
			if !apart && earlier.End.After(later.Start) {
				return earlier.SQL, later.SQL, true
			}
		}
	}
	return "", "", false
}

// The ledger's tables and the trial task are made in any order, and so are the seals of different archives.
var (
	prepares = regexp.MustCompile(`^CREATE TABLE IF NOT EXISTS \S+\.HISTMIG_|^[A-Z ]+ \S+\.HISTMIG_TRIAL\b`)
	sealsOf  = regexp.MustCompile(`^MERGE INTO \S+HISTMIG_SEALS(?s:.*?)'(\w+)' AS ARCHIVE`)
)

// subject matches the first archive, task or folder of an archive that a statement names, or a table of the ledger.
var subject = regexp.MustCompile(
	`(?:AUDIT\.HISTORY\.(?:BACKUP_)?|'@[^']*?/)([A-Z_]+?)(?:_BEFORE_HISTMIG)?(?:[\s;'/]|$)`)

// lane names what a statement works on: an archive, the settings, or a session's temporary table. It is "" for a
// statement that nothing may pass, such as a write of the log or the chain.
func lane(request snowsim.Request) string {
	if strings.Contains(request.SQL, temporaryTable) {
		return fmt.Sprint("session ", request.Session)
	}
	if named := sealsOf.FindStringSubmatch(request.SQL); named != nil {
		return named[1]
	}
	named := subject.FindStringSubmatch(request.SQL)
	if named == nil || strings.HasPrefix(named[1], "HISTMIG_") && named[1] != "HISTMIG_SETTINGS" {
		return ""
	}
	return named[1]
}
