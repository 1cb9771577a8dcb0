package verify

import (
	"slices"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/account/inspect"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/evidence"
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
	// Only names the archives that were asked for, if the check was not of all.
	Only []sqltext.Ident `json:"only,omitempty"`
	// Head is the chain's end, after any new seals. It is nil if there is no chain, or a broken one.
	Head      *chain.Head     `json:"head"`
	Audit     *AuditResult    `json:"audit,omitempty"`
	DryRun    bool            `json:"dry_run"`
	Archives  []ArchiveResult `json:"archives"`
	Witnesses []Witness       `json:"witnesses"`
	SQL       string          `json:"sql,omitempty"`

	Chain chain.Chain `json:"-"`

	scope      inspect.Scope
	stored     int64 // how many entries the chain had before this run
	isBlind    bool  // no day was checked, where one had to be
	chainFault error
	unapproved error
	warnings   []string
}

// Added reports whether this run put an entry in the chain.
func (r *Result) Added(link chain.Link) bool {
	isNew := link.Sequence > r.stored && link.Sequence <= int64(len(r.Chain))
	return isNew && r.Chain[link.Sequence-1].Hash == link.Hash
}

// ArchiveResult is what was found of one archive. From and To are empty if there was no settled day to check.
type ArchiveResult struct {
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
	DaysIntact int `json:"days_intact"`
	// DaysLost counts the lost days that nobody has accepted yet.
	DaysLost int      `json:"days_lost"`
	Spans    []Span   `json:"spans"`
	Damaged  []Damage `json:"damaged"`
	Changed  []Change `json:"changed"`
	// Unvouched are the days that were sealed after the head, and not compared with the view. Resealed are those
	// of them that had other values under the head.
	Unvouched  []days.Date         `json:"unvouched,omitempty"`
	Resealed   []days.Date         `json:"resealed,omitempty"`
	SharedKeys []archive.SharedKey `json:"shared_keys,omitempty"`
	Present    *archive.Present    `json:"present,omitempty"` // of a snapshot
	RowsCopied int64               `json:"rows_copied"`
	RowsFilled int64               `json:"rows_filled"`
	DaysSealed int                 `json:"days_sealed"`
	Error      string              `json:"error,omitempty"`

	checked int
}

// Span is a run of days with one verdict.
type Span struct {
	From    string           `json:"from"`
	To      string           `json:"to"` // the last day, included
	Days    int              `json:"days"`
	Verdict evidence.Verdict `json:"verdict"`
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
	Day        days.Date         `json:"day"`
	Altered    int64             `json:"altered"`
	Unsourced  int64             `json:"unsourced"`
	Erased     int64             `json:"erased"`
	Rows       int64             `json:"rows"`
	Seal       evidence.Standing `json:"seal"`
	SealedRows int64             `json:"sealed_rows"`
	// Columns are those in which the view has other values. The seal alone cannot name any.
	Columns []sqltext.Ident `json:"columns,omitempty"`
	// Known is set if the day is as it was sealed, and only the view differs. Such a day is intact.
	Known bool `json:"known"`

	mendable bool
}

func newArchiveResult(subject *evidence.Subject) ArchiveResult {
	return ArchiveResult{
		Name:       subject.Name,
		SealsAlone: !subject.HasSource(),
		Spans:      []Span{},
		Damaged:    []Damage{},
		Changed:    []Change{},
	}
}

func (a ArchiveResult) isComplete() bool {
	return len(a.Damaged)+a.DaysLost == 0 && (a.Present == nil || !a.Present.Emptied() && !a.Present.Hidden())
}

func (a ArchiveResult) failing() []Change {
	return slices.DeleteFunc(slices.Clone(a.Changed), func(c Change) bool { return c.Known })
}

// add counts a day. Days come in order.
func (a *ArchiveResult) add(d evidence.Day) {
	a.count(d)
	if d.IsChanged() || d.DiffersFromView() && !d.HasAgedOut() {
		a.Changed = append(a.Changed, changeOf(d))
	}
}

// count adds what a day has and lacks, and does not judge its values.
func (a *ArchiveResult) count(d evidence.Day) {
	verdict := d.Verdict()
	a.addToSpans(d.Date, verdict)
	altered, unsourced := d.Contradictions()
	a.SourceRows += d.Source.Rows
	a.Missing += d.Source.Missing
	a.Doubled += d.Stored.Doubled
	a.Unfilled += d.Source.Unfilled
	a.Stale += d.Source.Stale
	a.Shared += d.Source.Shared
	a.Altered += altered
	a.Unsourced += unsourced
	a.Erased += d.Values.Marked
	if d.Standing() == evidence.Kept && !d.Expired {
		a.DaysIntact++
	}
	if d.IsLostUnaccepted() {
		a.DaysLost++
	}
	if d.EqualsSeal() || verdict != evidence.Unchecked {
		a.checked++
	}
	if verdict == evidence.Differs {
		a.Damaged = append(a.Damaged, damageOf(d))
	}
}

func (a *ArchiveResult) addToSpans(date days.Date, verdict evidence.Verdict) {
	goesOn := a.To == (date-1).String() && a.Spans[len(a.Spans)-1].Verdict == verdict
	if !goesOn {
		a.Spans = append(a.Spans, Span{From: date.String(), Verdict: verdict})
	}
	last := &a.Spans[len(a.Spans)-1]
	last.To = date.String()
	last.Days++
	a.From = a.Spans[0].From
	a.To = last.To
}

func damageOf(d evidence.Day) Damage {
	return Damage{
		Day:        d.Date.String(),
		Missing:    d.Source.Missing,
		Doubled:    d.Stored.Doubled,
		Unfilled:   d.Source.Unfilled,
		Stale:      d.Source.Stale,
		Shared:     d.Source.Shared,
		Rows:       d.Stored.Rows,
		SealedRows: d.SealedRows(),
	}
}

func changeOf(d evidence.Day) Change {
	change := Change{
		Day:      d.Date,
		Erased:   d.Values.Marked,
		Rows:     d.Values.Rows,
		Seal:     d.Standing(),
		Known:    !d.IsChanged(),
		mendable: d.IsMendable(),
	}
	change.Altered, change.Unsourced = d.Contradictions()
	if d.Seal != nil {
		change.SealedRows = d.Seal.Rows
	}
	return change
}
