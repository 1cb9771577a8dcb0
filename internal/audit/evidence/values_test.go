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
		trust:    Trust{Pinned: 1},
	}
}

type event func(*Day)

func edit(d *Day)   { d.Values.Digest = hash("edited") }
func forget(d *Day) { d.retained, d.compared, d.Source = false, nil, archive.SourceDay{} }
func unseal(d *Day) { d.Seal = nil }
func rename(d *Day) { edit(d); d.compared.Uncompared = hash("other names") }
func fill(d *Day)   { edit(d); d.compared.Values++ }
func alter(d *Day)  { edit(d); d.compared.Altered, d.compared.Own = 1, hash("altered") }
func byHand(d *Day) { edit(d); d.Values.Marked, d.compared.Own = 1, hash("marker") }
func revise(d *Day) { edit(d); d.mode, d.compared.Revisable = migration.Revise, hash("revised") }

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
		d.Seal, d.Expired = &chain.Sealed{DayRecord: chain.DayRecord{Sum: sum}, Sequence: 2, Kind: kind, Was: d.Seal}, kind == chain.Expire
	}
}

func restore(d *Day) {
	d.trust.Pinned, d.trust.Restored, d.Source = 0, 5, archive.SourceDay{}
	d.compared.Unsourced, d.compared.Own = 2, d.Seal.Digest
}

func TestEachHistoryOfADayGetsItsVerdict(t *testing.T) {
	type history = []event
	empty := func(d *Day) { d.Values, d.Stored = digestsql.Tally{}, archive.StoredDay{} }
	for name, c := range map[string]struct {
		history
		state   Standing
		verdict Verdict
		fails   bool
	}{
		"untouched":                        {nil, Kept, MatchesSource, false},
		"forgotten":                        {history{forget}, Kept, MatchesSeal, false},
		"forgotten and never sealed":       {history{unseal, forget}, Unsealed, Unchecked, false},
		"sealed after it was forgotten":    {history{unseal, forget, reseal}, Kept, Unchecked, false},
		"edited when forgotten":            {history{forget, edit}, Broken, Changed, true},
		"a late row":                       {history{grow}, Updated, MatchesSource, false},
		"a late row, and then forgotten":   {history{grow, forget}, Broken, Changed, true},
		"a filled column":                  {history{fill}, Updated, MatchesSource, false},
		"a revision":                       {history{revise}, Updated, MatchesSource, false},
		"a revision that the source lacks": {history{revise, func(d *Day) { d.Source.Due = 1 }}, Broken, Changed, true},
		"a stale row":                      {history{func(d *Day) { d.Source.Stale = 1 }}, Kept, Differs, false},
		"a shared key":                     {history{func(d *Day) { d.Source.Shared = 1 }}, Kept, Differs, false},
		"an altered value":                 {history{alter}, Broken, Changed, true},
		"altered beside a late row":        {history{grow, alter}, Broken, Changed, true},
		"an invented row":                  {history{invent}, Broken, Changed, true},
		"a name that is not compared":      {history{rename}, Broken, Changed, true},
		"that name beside a filled column": {history{rename, fill}, Broken, Changed, true},
		"that name in a revised archive":   {history{rename, func(d *Day) { d.mode = migration.Revise }}, Broken, Changed, true},
		"that name beside a revision":      {history{rename, revise}, Broken, Changed, true},
		"a volatile value, revised":        {history{rename, revise, func(d *Day) { d.volatile = true }}, Updated, MatchesSource, false},
		"erased by hand, and resealed so":  {history{byHand, reseal}, Broken, Changed, true},
		"that, under a later head":         {history{byHand, reseal, pin}, Kept, MatchesSource, false},
		"a name filled by --fix":           {history{func(d *Day) { d.BeforeFix = new(*d.compared) }, rename, fill}, Updated, MatchesSource, false},
		"a value set to NULL":              {history{edit, func(d *Day) { d.compared.Values-- }}, Broken, Changed, true},
		"a row that the source lost too":   {history{fill, func(d *Day) { d.Values.Rows-- }}, Broken, Changed, true},
		"erased by hand":                   {history{byHand}, Broken, Changed, true},
		"erased by hand before any seal":   {history{unseal, byHand}, Unsealed, MatchesSource, false},
		"altered before any seal":          {history{unseal, alter}, Unsealed, Changed, true},
		"altered, and sealed after a head": {history{alter, reseal}, Kept, Changed, true},
		"altered, and sealed under a head": {history{unseal, alter, reseal, pin}, Kept, Changed, false},
		"an erasure not carried out":       {history{order(chain.Erase, digest.Sum{Rows: 2})}, Unfinished, Changed, true},
		"an expiry not carried out":        {history{forget, order(chain.Expire, digest.Sum{})}, Unfinished, Changed, true},
		"expired":                          {history{forget, order(chain.Expire, digest.Sum{}), empty}, Kept, Expired, false},
		"a row on an expired day":          {history{forget, order(chain.Expire, digest.Sum{}), edit}, Broken, Changed, true},
		"restored in another account":      {history{restore}, Kept, MatchesSeal, false},
		"restored beside that one's rows":  {history{restore, grow, func(d *Day) { d.Source.Rows = 1 }}, Updated, MatchesSource, false},
		"a broken seal over keys":          {history{func(d *Day) { d.KeySeal = &ledger.Seal{Rows: 2, Digest: "2"} }}, Kept, Differs, false},
	} {
		d := sealedDay()
		for _, happen := range c.history {
			happen(&d)
		}
		if d.Standing() != c.state || d.Verdict() != c.verdict || d.FailsAudit() != c.fails {
			t.Errorf("%s: seal %s, verdict %s, fails the audit %v; want %s, %s, %v", name, d.Standing(), d.Verdict(), d.FailsAudit(), c.state, c.verdict, c.fails)
		}
	}
}

func TestNamesThatNothingCanCheckAreWarnedOf(t *testing.T) {
	drift := func(d *Day) { d.compared.drifted = 1 }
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
		mendedByRun:    {func(d *Day) { d.BeforeFix = new(*d.compared) }, rename, fill},
		besideRestored: {restore, grow},
		notCompared:    {grow, forget},
		behindSource:   {grow, func(d *Day) { d.Source.Missing = 1 }},
		lostRows:       {fill, func(d *Day) { d.Values.Rows-- }},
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
