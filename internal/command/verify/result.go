package verify

import (
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// Result is what was found. After a fix, it is what was found afterwards.
type Result struct {
	// Complete is about which rows there are, and Intact about their values and the chain.
	Complete    bool      `json:"complete"`
	Intact      bool      `json:"intact"`
	Account     string    `json:"account"`
	Schema      string    `json:"schema"`
	CheckedAt   time.Time `json:"checked_at"`
	Binary      string    `json:"binary"`
	DaysChecked int       `json:"days_checked"` // of all archives together
	// Head is the chain's end, after any new seals. It is nil if there is no chain, or a broken one.
	Head      *chain.Head `json:"head"`
	Audit     *Audit      `json:"audit,omitempty"`
	DryRun    bool        `json:"dry_run"`
	Archives  []Archive   `json:"archives"`
	Witnesses []Witness   `json:"witnesses"`
	SQL       string      `json:"sql,omitempty"`

	Chain chain.Chain `json:"-"`
}

// Archive is what was found of one archive. From and To are empty if there was no settled day to check.
type Archive struct {
	Name       sqltext.Ident `json:"name"`
	From       string        `json:"from,omitempty"`
	To         string        `json:"to,omitempty"`
	SealsAlone bool          `json:"seals_alone"` // the source was not read
	SourceRows int64         `json:"source_rows"`
	Missing    int64         `json:"missing"`
	Doubled    int64         `json:"doubled"`
	Unfilled   int64         `json:"unfilled"`
	Stale      int64         `json:"stale"`
	Shared     int64         `json:"shared"`
	Altered    int64         `json:"altered"`
	Unsourced  int64         `json:"unsourced"`
	Erased     int64         `json:"erased"`
	// DaysIntact counts the days that have their sealed values.
	DaysIntact int                 `json:"days_intact"`
	Spans      []Span              `json:"spans"`
	Damaged    []Damage            `json:"damaged"`
	Changed    []Change            `json:"changed"`
	SharedKeys []archive.SharedKey `json:"shared_keys,omitempty"`
	Present    *archive.Present    `json:"present,omitempty"` // of a snapshot
	RowsCopied int64               `json:"rows_copied"`
	RowsFilled int64               `json:"rows_filled"`
	DaysSealed int                 `json:"days_sealed"`
	Error      string              `json:"error,omitempty"`

	checked int
	// justRestored is set from a restore until the next seal. A new account's views stay empty for hours.
	justRestored bool
}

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
	Stale    int64  `json:"stale"`
	Shared   int64  `json:"shared"`
	Rows     int64  `json:"rows"`
	// SealedRows is set if the day no longer matches its seal.
	SealedRows *int64 `json:"sealed_rows,omitempty"`
}

// Change is a day whose values are not as they were sealed, or not as the source has them.
type Change struct {
	Day        days.Date `json:"day"`
	Altered    int64     `json:"altered"`
	Unsourced  int64     `json:"unsourced"`
	Erased     int64     `json:"erased"`
	Rows       int64     `json:"rows"`
	Seal       State     `json:"seal"`
	SealedRows int64     `json:"sealed_rows"`
	// Known is set if the day was already so under the head.
	Known bool `json:"known"`
}

func newArchive(b *Subject) Archive {
	return Archive{Name: b.Name, SealsAlone: !b.HasSource(), Spans: []Span{}, Damaged: []Damage{}, Changed: []Change{}}
}

func (a *Archive) isComplete() bool {
	return len(a.Damaged) == 0 && (a.Present == nil || !a.Present.Emptied() && (!a.Present.Hidden() || a.justRestored))
}

// add counts a day. Days come in order.
func (a *Archive) add(d Day) {
	date, verdict := d.Date.String(), d.verdict()
	if last := len(a.Spans) - 1; last >= 0 && a.Spans[last].Verdict == verdict && a.To == (d.Date-1).String() {
		a.Spans[last].To, a.Spans[last].Days = date, a.Spans[last].Days+1
	} else {
		a.Spans = append(a.Spans, Span{From: date, To: date, Days: 1, Verdict: verdict})
	}
	altered, unsourced := d.contradictions()
	a.From, a.To = a.Spans[0].From, date
	a.SourceRows += d.source.Rows
	a.Missing += d.source.Missing
	a.Doubled += d.stored.Doubled
	a.Unfilled += d.source.Unfilled
	a.Stale += d.source.Stale
	a.Shared += d.source.Shared
	a.Altered += altered
	a.Unsourced += unsourced
	a.Erased += d.Values.Marked
	if d.State() == Kept && !d.expired {
		a.DaysIntact++
	}
	if d.kept() || verdict != Unchecked {
		a.checked++
	}
	if verdict == Differs {
		damage := Damage{Day: date, Missing: d.source.Missing, Doubled: d.stored.Doubled, Unfilled: d.source.Unfilled,
			Stale: d.source.Stale, Shared: d.source.Shared, Rows: d.stored.Rows}
		if d.BreaksKeySeal() {
			damage.SealedRows = &d.keySeal.Rows
		}
		a.Damaged = append(a.Damaged, damage)
	}
	if d.isSuspect() {
		change := Change{Day: d.Date, Altered: altered, Unsourced: unsourced, Erased: d.Values.Marked, Rows: d.Values.Rows,
			Seal: d.State(), Known: !d.failsAudit()}
		if d.Seal != nil {
			change.SealedRows = d.Seal.Rows
		}
		a.Changed = append(a.Changed, change)
	}
}
