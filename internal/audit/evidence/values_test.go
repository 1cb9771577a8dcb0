package evidence

import (
	"testing"

	"histmig/internal/account/archive"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/migration"
)

func hash(text string) digest.Hash { return digest.Of([]byte(text)) }

// sealedDay has two rows that the source has too, and a seal that a head pins.
func sealedDay() Day {
	sum := digest.Sum{Rows: 2, Digest: hash("sealed")}
	compared := chain.Comparison{Values: 10, Uncompared: hash("names")}
	record := chain.DayRecord{Date: 20000, Sum: sum, Complete: true, Comparison: compared}
	return Day{
		Date:     record.Date,
		Values:   digestsql.Tally{Sum: sum},
		Source:   archive.SourceDay{Rows: 2, Vouched: 2},
		Stored:   archive.StoredDay{Rows: 2, Digest: "1"},
		Seal:     &chain.Sealed{DayRecord: record, Sequence: 1, Kind: chain.Seal},
		mode:     migration.Append,
		retained: true,
		compared: &Comparison{Comparison: compared},
		trust:    trust{Pinned: 1},
	}
}

type event func(*Day)

func edit(d *Day)   { d.Values.Digest = hash("edited") }
func forget(d *Day) { d.retained, d.compared, d.Source = false, nil, archive.SourceDay{} }
func unseal(d *Day) { d.Seal = nil }
func rename(d *Day) { edit(d); d.compared.Uncompared = hash("other names") }
func fill(d *Day)   { edit(d); d.compared.Values++ }
func alter(d *Day)  { edit(d); d.compared.Altered, d.compared.Own = 1, hash("altered") }
func byHand(d *Day) {
	edit(d)
	d.Values.Marked, d.compared.ownOtherwise, d.compared.Own = 1, 1, hash("marker")
}
func revise(d *Day) { edit(d); d.mode, d.compared.Revisable = migration.Revise, hash("revised") }

func fillExtra(d *Day)  { fill(d); d.compared.Extra = hash("extra") }
func declare(d *Day)    { d.compared.drifted, d.compared.driftedExtra = 1, 1 }
func forgeExtra(d *Day) { fillExtra(d); declare(d); d.compared.foreignExtra = 1 }
func hadExtra(d *Day)   { d.Seal.Extra = hash("older extra") }

func excluded(d *Day) { d.partial = true }

func replaceLine(d *Day) {
	revise(d)
	d.Seal.Lines, d.compared.Lines = hash("lines"), hash("other lines")
}

func grow(d *Day) {
	rename(d)
	d.Values.Rows, d.Stored.Rows, d.compared.Values = d.Values.Rows+1, d.Stored.Rows+1, d.compared.Values+5
}

func invent(d *Day) { grow(d); d.compared.Unsourced, d.compared.Own = 1, hash("invented") }

func reseal(d *Day) {
	d.Seal = &chain.Sealed{DayRecord: d.Record(), Sequence: 2, Kind: chain.Seal, Was: d.Seal}
}

func pin(d *Day) { d.trust.Pinned = d.Seal.Sequence }

func order(kind chain.Kind, sum digest.Sum) event {
	return func(d *Day) {
		d.Seal = &chain.Sealed{DayRecord: chain.DayRecord{Sum: sum}, Sequence: 2, Kind: kind, Was: d.Seal}
		d.Expired = kind == chain.Expire
	}
}

func restore(d *Day) {
	d.trust.Pinned, d.trust.Restored, d.Source = 0, 5, archive.SourceDay{}
	d.compared.Unsourced, d.compared.Own = 2, d.Seal.Digest
}

func rewrite(d *Day)     { d.compared.Altered, d.compared.Own = 1, hash("rewritten") }
func drift(d *Day)       { d.compared.drifted = 1 }
func adopt(d *Day)       { d.adopted = true }
func dropHead(d *Day)    { d.trust.Pinned = 0 }
func accept(d *Day)      { reseal(d); d.Seal.Accepted = true }
func empty(d *Day)       { d.Values, d.Stored = digestsql.Tally{}, archive.StoredDay{} }
func revisable(d *Day)   { d.mode = migration.Revise }
func volatile(d *Day)    { d.volatile = true }
func startFix(d *Day)    { d.BeforeFix = new(*d.compared) }
func loseRow(d *Day)     { d.Values.Rows-- }
func loseValue(d *Day)   { edit(d); d.compared.Values-- }
func viewRevises(d *Day) { d.Source.Due = 1 }
func viewHasRows(d *Day) { d.Source.Rows = 1 }
func stale(d *Day)       { d.Source.Stale = 1 }
func shareKey(d *Day)    { d.Source.Shared = 1 }
func erase(d *Day)       { byHand(d); d.trust.ErasedUntil = d.Date }
func sealOthers(d *Day)  { d.KeySeal = &ledger.Seal{Rows: 2, Digest: "2"} }

// eraseStopped seals as an erasure does when the view cannot be asked.
func eraseStopped(d *Day) {
	erase(d)
	d.Values.Digest = hash("erased")
	record := chain.DayRecord{Sum: d.Values.Sum, Erased: 1}
	d.Seal = &chain.Sealed{DayRecord: record, Sequence: 2, Kind: chain.Erase, Was: d.Seal}
}

// erased seals as an erasure of so many lines of a revised archive does.
func erased(lines int64) event {
	return func(d *Day) {
		revisable(d)
		erase(d)
		d.Values.Digest = hash("erased")
		d.Values.Marked, d.compared.ownOtherwise = lines, lines
		reseal(d)
		d.Seal.Kind = chain.Erase
		pin(d)
	}
}

func ordered(d *Day) { d.compared.erasedAsOrdered = true }

func moveMarker(d *Day) { byHand(d); d.compared.Own = hash("another marker") }

func loseMarker(d *Day) {
	revise(d)
	d.Values.Marked--
	d.compared.ownOtherwise--
	d.compared.Own = hash("fewer markers")
}

func TestEachHistoryOfADayGetsItsVerdict(t *testing.T) {
	type h = []event
	expire := order(chain.Expire, digest.Sum{})
	for _, c := range []struct {
		name     string
		history  h
		standing Standing
		verdict  Verdict
		fails    bool
	}{
		{"untouched", nil, Kept, MatchesSource, false},
		{"forgotten", h{forget}, Kept, MatchesSeal, false},
		{"forgotten and never sealed", h{unseal, forget}, Unsealed, Unchecked, false},
		{"sealed after it was forgotten", h{unseal, forget, reseal}, Kept, Unchecked, false},
		{"edited when forgotten", h{forget, edit}, Broken, Changed, true},
		{"a late row", h{grow}, Updated, MatchesSource, false},
		{"a late row, and then forgotten", h{grow, forget}, Broken, Differs, true},
		{"a filled column", h{fill}, Updated, MatchesSource, false},
		{"a revision", h{revise}, Updated, MatchesSource, false},
		{"a revision that the source lacks", h{revise, viewRevises}, Broken, Changed, true},
		{"a stale row", h{stale}, Kept, Differs, false},
		{"a shared key", h{shareKey}, Kept, Differs, false},
		{"an altered value", h{alter}, Broken, Changed, true},
		{"that, with no head", h{alter, dropHead}, Broken, Changed, true},
		{"altered beside a late row", h{grow, alter}, Broken, Differs, true},
		{"an invented row", h{invent}, Broken, Differs, true},
		{"a name that is not compared", h{rename}, Broken, Changed, true},
		{"that name beside a filled column", h{rename, fill}, Broken, Changed, true},
		{"that name in a revised archive", h{rename, revisable}, Broken, Changed, true},
		{"that name beside a revision", h{rename, drift, revise}, Broken, Changed, true},
		{"that, and a filled column", h{rename, drift, revise, fill}, Broken, Changed, true},
		{"a line relabelled as in the source", h{rename, revise}, Updated, MatchesSource, false},
		{"a volatile value, revised", h{rename, revise, volatile}, Updated, MatchesSource, false},
		{"HISTMIG_EXTRA, revised after a rename", h{revisable, drift, fillExtra}, Updated, MatchesSource, false},
		{"HISTMIG_EXTRA, not as in the source", h{revisable, forgeExtra}, Broken, Changed, true},
		{"HISTMIG_EXTRA, and then its column", h{revisable, fillExtra, declare}, Updated, MatchesSource, false},
		{"that, in the place of sealed values", h{revisable, hadExtra, fillExtra, declare}, Broken, Changed, true},
		{"HISTMIG_EXTRA in final rows", h{fillExtra}, Broken, Changed, true},
		{"a name filled by --fix", h{startFix, rename, fill}, Updated, MatchesSource, false},
		{"a value set to NULL", h{loseValue}, Broken, Changed, true},
		{"an excluded one, beside a revision", h{excluded, revise, loseValue}, Broken, Changed, true},
		{"a line replaced after an exclusion", h{excluded, replaceLine, loseValue}, Updated, MatchesSource, false},
		{"a line replaced after a rename", h{drift, rename, replaceLine}, Updated, MatchesSource, false},
		{"a row that the source lost too", h{fill, loseRow}, Broken, Differs, true},
		{"erased by hand", h{byHand}, Broken, Changed, true},
		{"erased by hand, and resealed so", h{byHand, reseal}, Broken, Changed, true},
		{"that, under a later head", h{byHand, reseal, pin}, Kept, MatchesSeal, false},
		{"erased by hand before any seal", h{unseal, byHand}, Unsealed, Changed, true},
		{"erased on order before any seal", h{unseal, erase}, Unsealed, MatchesSource, false},
		{"erased while stopped, then a late row", h{eraseStopped, grow}, Updated, MatchesSource, false},
		{"that, and an altered value", h{eraseStopped, grow, alter}, Broken, Differs, true},
		{"the only erased line, withdrawn", h{erased(1), loseMarker, loseRow}, Updated, MatchesSource, false},
		{"that line, deleted by hand", h{erased(1), loseMarker, loseRow, stale}, Broken, Differs, true},
		{"that line, put in clear by hand", h{erased(1), loseMarker}, Broken, Changed, true},
		{"withdrawn beside an altered value", h{erased(1), loseMarker, loseRow, alter}, Broken, Differs, true},
		{"withdrawn beside a marker by hand", h{erased(1), loseMarker, loseRow, moveMarker}, Broken, Differs, true},
		{"one of two, withdrawn by --fix", h{erased(2), startFix, loseMarker, loseRow}, Updated, MatchesSource, false},
		{"one of two, and the other as ordered", h{erased(2), loseMarker, loseRow, ordered}, Updated, MatchesSource, false},
		{"one of two, and the other unproved", h{erased(2), loseMarker, loseRow}, Broken, Differs, true},
		{"altered before any seal", h{unseal, alter, dropHead}, Unsealed, Changed, true},
		{"altered, and sealed after a head", h{alter, reseal}, Kept, Changed, true},
		{"another name, sealed after a head", h{rename, reseal}, Kept, Changed, true},
		{"a name filled by --fix, and sealed", h{startFix, rename, fill, reseal}, Kept, MatchesSource, false},
		{"altered, and accepted after a head", h{alter, accept}, Kept, MatchesSeal, false},
		{"rewritten in the view", h{rewrite}, Kept, MatchesSeal, false},
		{"rewritten, and that noted", h{rewrite, reseal}, Kept, MatchesSeal, false},
		{"that, and then a late row", h{rewrite, reseal, pin, grow}, Updated, MatchesSeal, false},
		{"rewritten, and a row from --fix", h{rewrite, startFix, grow}, Updated, MatchesSeal, false},
		{"rewritten, under a seal after the head", h{grow, reseal, rewrite}, Kept, Changed, true},
		{"that, with no head", h{grow, reseal, rewrite, dropHead}, Kept, MatchesSeal, false},
		{"an erasure not carried out", h{order(chain.Erase, digest.Sum{Rows: 2})}, Unfinished, Changed, true},
		{"an expiry not carried out", h{forget, expire}, Unfinished, Changed, true},
		{"expired", h{forget, expire, empty}, Kept, Expired, false},
		{"a row on an expired day", h{forget, expire, edit}, Broken, Differs, true},
		{"restored in another account", h{restore}, Kept, MatchesSeal, false},
		{"restored beside that one's rows", h{restore, grow, viewHasRows}, Updated, MatchesSource, false},
		{"a row that adopt carried over", h{unseal, invent, adopt, dropHead}, Unsealed, MatchesSource, false},
		{"that, unsealed under a head", h{unseal, invent, adopt}, Unsealed, Changed, true},
		{"altered after an adopt", h{unseal, alter, adopt, dropHead}, Unsealed, Changed, true},
		{"invented on an adopted, sealed day", h{invent, adopt}, Broken, Differs, true},
		{"a broken seal of the first release", h{unseal, sealOthers}, Unsealed, Differs, false},
	} {
		d := sealedDay()
		for _, happen := range c.history {
			happen(&d)
		}
		if d.Standing() != c.standing || d.Verdict() != c.verdict || d.IsChanged() != c.fails {
			t.Errorf("%s: got %s, %s, %v; want %s, %s, %v",
				c.name, d.Standing(), d.Verdict(), d.IsChanged(), c.standing, c.verdict, c.fails)
		}
	}
}

func TestNamesThatNothingCanCheckAreWarnedOf(t *testing.T) {
	for name, c := range map[string]struct {
		history []event
		warns   bool
	}{
		"a rename in the source":         {[]event{drift}, false},
		"a late row":                     {[]event{grow}, false},
		"a rename and a revision":        {[]event{drift, revise, reseal}, false},
		"another name and a late row":    {[]event{drift, grow}, true},
		"another name, resealed by hand": {[]event{drift, rename, reseal}, true},
		"the same, under a later head":   {[]event{drift, rename, reseal, pin}, false},
	} {
		d := sealedDay()
		for _, happen := range c.history {
			happen(&d)
		}
		if d.HasUnprovedNames() != c.warns {
			t.Errorf("%s: warns: %v", name, !c.warns)
		}
	}
}

func TestEachChangeToASealedDayHasItsName(t *testing.T) {
	for want, history := range map[change][]event{
		lateRows:       {grow},
		filledValues:   {fill},
		revisedValues:  {revise},
		mendedByRun:    {startFix, rename, fill},
		besideRestored: {restore, grow},
		notCompared:    {grow, forget},
		behindSource:   {grow, func(d *Day) { d.Source.Missing = 1 }},
		lostRows:       {fill, loseRow},
		foreignValues:  {grow, alter},
		changedNames:   {rename, fill},
		unexplained:    {edit},
	} {
		d := sealedDay()
		for _, happen := range history {
			happen(&d)
		}
		if got := d.change(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
