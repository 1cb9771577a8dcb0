package verify

import (
	"time"

	"histmig/internal/archive"
	"histmig/internal/ledger"
)

// Verdict is what can be said of one UTC day of an archive.
type Verdict string

// The verdicts.
const (
	MatchesSource Verdict = "matches_source"
	MatchesSeal   Verdict = "matches_seal"
	Differs       Verdict = "differs"
	Unchecked     Verdict = "cannot_be_checked"
)

// Span is a run of days with one verdict.
type Span struct {
	From    string  `json:"from"`
	To      string  `json:"to"` // the last day, included
	Days    int     `json:"days"`
	Verdict Verdict `json:"verdict"`
}

// Damage is what is wrong with a day that differs.
type Damage struct {
	Day      string `json:"day"`
	Missing  int64  `json:"missing"`
	Doubled  int64  `json:"doubled"`
	Unfilled int64  `json:"unfilled"`
	Rows     int64  `json:"rows"`
	// SealedRows is set if the day no longer matches its seal.
	SealedRows *int64 `json:"sealed_rows,omitempty"`
}

// day is all the evidence on one UTC day.
type day struct {
	date    time.Time
	source  archive.SourceDay
	archive archive.StoredDay
	seal    *ledger.Seal
	// whole is set if Snowflake still has all of the day.
	whole bool
}

const emptyDigest = "0"

func (d day) current() ledger.Seal {
	if d.archive.Rows == 0 {
		return ledger.Seal{Day: d.date, Digest: emptyDigest}
	}
	return ledger.Seal{Day: d.date, Rows: d.archive.Rows, OwnRows: d.archive.Rows - d.source.Vouched, Digest: d.archive.Digest}
}

func (d day) matchesSeal() bool {
	return d.seal != nil && d.seal.Rows == d.archive.Rows && d.seal.Digest == d.current().Digest
}

// inSource reports that the source can speak for the day. A view that shows none of its rows vouches for nothing.
func (d day) inSource() bool {
	return d.whole && (d.archive.Rows == 0 || d.source.Rows+d.source.Vouched > 0)
}

// complete reports whether the archive has every row of the day, once.
func (d day) complete() bool { return d.source.Missing == 0 && d.archive.Doubled == 0 }

// outgrewSeal reports that rows came late to a sealed day, and that the source vouches for each of them.
func (d day) outgrewSeal() bool {
	return d.seal != nil && d.whole && d.archive.Rows > d.seal.Rows && d.current().OwnRows == d.seal.OwnRows
}

func (d day) breaksSeal() bool { return d.seal != nil && !d.matchesSeal() && !d.outgrewSeal() }

func (d day) verdict() Verdict {
	switch {
	case !d.complete() || d.source.Unfilled > 0 || d.breaksSeal():
		return Differs
	case d.inSource():
		return MatchesSource
	case d.matchesSeal():
		return MatchesSeal
	}
	return Unchecked
}

func (d day) damage() Damage {
	damage := Damage{Day: d.date.Format(time.DateOnly), Missing: d.source.Missing, Doubled: d.archive.Doubled, Unfilled: d.source.Unfilled, Rows: d.archive.Rows}
	if d.breaksSeal() {
		damage.SealedRows = &d.seal.Rows
	}
	return damage
}

// add counts a day. Days come in order, with none left out.
func (a *Archive) add(d day) {
	date, verdict := d.date.Format(time.DateOnly), d.verdict()
	if last := len(a.Spans) - 1; last >= 0 && a.Spans[last].Verdict == verdict {
		a.Spans[last].To, a.Spans[last].Days = date, a.Spans[last].Days+1
	} else {
		a.Spans = append(a.Spans, Span{From: date, To: date, Days: 1, Verdict: verdict})
	}
	a.From, a.To = a.Spans[0].From, date
	a.SourceRows += d.source.Rows
	a.Missing += d.source.Missing
	a.Doubled += d.archive.Doubled
	a.Unfilled += d.source.Unfilled
	if verdict == Differs {
		a.Damaged = append(a.Damaged, d.damage())
	}
}
