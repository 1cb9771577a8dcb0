package verify

import (
	"time"

	"histmig/internal/archive"
	"histmig/internal/config"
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
	archive archive.ArchiveDay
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

// evidence is what the account said of a range.
type evidence struct {
	checked archive.Range
	// asked is set if the range's start was given, so that its empty first days matter too.
	asked   bool
	now     time.Time
	source  map[time.Time]archive.SourceDay
	archive map[time.Time]archive.ArchiveDay
	seals   map[time.Time]ledger.Seal
}

// days returns every day of the range, from the first that was asked for or that anything is known of.
func (e evidence) days() []day {
	// A day to spare, since the source's edge moves while the queries run.
	firstWhole := e.now.Add(config.Day - archive.Retention)
	var days []day
	for date := e.checked.From; date.Before(e.checked.To); date = date.Add(config.Day) {
		d := day{date: date, source: e.source[date], archive: e.archive[date], whole: !date.Before(firstWhole)}
		if seal, ok := e.seals[date]; ok {
			d.seal = &seal
		}
		if e.asked || len(days) > 0 || d.source.Rows > 0 || d.archive.Rows > 0 || d.seal != nil {
			days = append(days, d)
		}
	}
	return days
}

func spans(days []day) []Span {
	spans := []Span{}
	for _, d := range days {
		date, verdict := d.date.Format(time.DateOnly), d.verdict()
		if last := len(spans) - 1; last >= 0 && spans[last].Verdict == verdict {
			spans[last].To, spans[last].Days = date, spans[last].Days+1
		} else {
			spans = append(spans, Span{From: date, To: date, Days: 1, Verdict: verdict})
		}
	}
	return spans
}

// ranges joins the neighbours among the days that match.
func ranges(days []day, match func(day) bool) []archive.Range {
	var ranges []archive.Range
	for _, d := range days {
		switch last, end := len(ranges)-1, d.date.Add(config.Day); {
		case !match(d):
		case last >= 0 && ranges[last].To.Equal(d.date):
			ranges[last].To = end
		default:
			ranges = append(ranges, archive.Range{From: d.date, To: end})
		}
	}
	return ranges
}
