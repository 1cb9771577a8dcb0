package chain

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"histmig/internal/audit/digest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// sourceYear is how long after a day the source can still account for a change to it.
const sourceYear = 365 * days.Day

// snapshotTime dates the versions in a snapshot, whose past no source can account for.
const snapshotTime = "HISTMIG_SEEN_AT"

// Sealed is what the chain says that a day holds.
type Sealed struct {
	DayRecord
	// Sequence and Kind are of the entry that says so.
	Sequence int64
	Kind     Kind
	// Accepted is set if that entry is a seal with a reason.
	Accepted bool
	// Was is the seal that this one replaced, if any.
	Was *Sealed
}

// Find returns the latest of a day's seals that passes a test, or nil. s may be nil.
func (s *Sealed) Find(test func(*Sealed) bool) *Sealed {
	for s != nil && !test(s) {
		s = s.Was
	}
	return s
}

// AsOf returns the seal that the day had once an entry was made, or nil. s may be nil.
func (s *Sealed) AsOf(sequence int64) *Sealed {
	return s.Find(func(seal *Sealed) bool { return seal.Sequence <= sequence })
}

// ResealSince returns the latest seal of the kind Seal that has given other values to a day which was sealed as of an
// entry, or nil. s may be nil.
func (s *Sealed) ResealSince(sequence int64) *Sealed {
	if s.AsOf(sequence) == nil {
		return nil
	}
	return s.Find(func(seal *Sealed) bool {
		return seal.Sequence > sequence && seal.Kind == Seal && seal.Was.Sum != seal.Sum
	})
}

// Seals is what the chain says of one archive.
type Seals struct {
	DatedBy sqltext.Ident
	// ExpiredBefore is the first day that has not expired, or zero.
	ExpiredBefore days.Date

	head     Head
	entries  []timed
	end      days.Date
	expiries []*Link
	days     map[days.Date]*listing
	empty    []emptySpan
}

// timed is an entry, and the latest time of the chain so far: it cannot go back to when the source still had a day.
type timed struct {
	link *Link
	at   time.Time
}

// listing is a day in an entry.
type listing struct {
	*DayRecord
	link    *Link
	earlier *listing
}

type emptySpan struct {
	Span
	sequence int64
}

// Archives is the seals of each archive that the chain names.
type Archives map[sqltext.Ident]*Seals

// Of returns an archive's seals, which may be none.
func (a Archives) Of(name sqltext.Ident) *Seals { return cmp.Or(a[name], &Seals{}) }

// Seals works out what every day must hold, and takes each entry at its word.
func (c Chain) Seals() Archives { return c.SealsUnder(c.Head()) }

// SealsUnder is Seals for an audit against a head that the chain passes. Whoever owns the archive can add entries,
// so those after the head change a sealed day only where histmig itself could have.
func (c Chain) SealsUnder(head Head) Archives {
	archives := Archives{}
	var latest time.Time
	for i := range c {
		link := &c[i]
		if link.At.After(latest) {
			latest = link.At
		}
		if link.Archive == "" || link.Kind == Export || link.Kind == Restore {
			continue
		}
		if archives[link.Archive] == nil {
			archives[link.Archive] = &Seals{DatedBy: link.DatedBy, head: head}
		}
		archives[link.Archive].add(timed{link, latest})
	}
	return archives
}

func (s *Seals) add(e timed) {
	link := e.link
	if s.days == nil {
		s.days = map[days.Date]*listing{}
	}
	s.entries = append(s.entries, e)
	s.end = max(s.end, link.Before, days.DateOf(link.shed.To))
	for i, day := range link.Days {
		if link.Sequence <= s.head.Sequence || s.allows(e, day) {
			s.days[day.Date] = &listing{DayRecord: &link.Days[i], link: link, earlier: s.days[day.Date]}
		}
		s.end = max(s.end, day.Date+1)
	}
	for _, span := range link.Empty {
		s.empty = append(s.empty, emptySpan{span, link.Sequence})
		s.end = max(s.end, span.To+1)
	}
	if link.Kind == Expire && link.Before > s.ExpiredBefore {
		s.ExpiredBefore = link.Before
		s.expiries = append(s.expiries, link)
	}
}

func (s *Seals) allows(e timed, day DayRecord) bool {
	link, was := e.link, s.Day(day.Date)
	switch {
	case was == nil, link.Kind == Seal && link.IsOrder():
		return true
	case link.Kind == Erase:
		return day.Rows == was.Rows && day.Erased > 0 && day.Erased >= was.Erased
	case link.Kind == Expire:
		return day.Rows < was.Rows || day.Sum == was.Sum
	}
	sourceHadIt := day.Date == digest.Undated || e.at.Sub(day.Date.Time()) <= sourceYear
	return s.DatedBy != snapshotTime && sourceHadIt && was.AsOf(s.head.Sequence).mayHave(day.Rows)
}

// mayHave reports whether a sealed day can come to have that many rows. Only a source that revises withdraws any, and
// never all. s may be nil.
func (s *Sealed) mayHave(rows int64) bool {
	return s == nil || rows >= s.Rows || rows > 0 && s.Revisable != digest.Hash{}
}

// Day returns a day's seal, or nil if it has none. An expired day has one: with no row, unless it keeps some.
func (s *Seals) Day(date days.Date) *Sealed { return s.dayBefore(math.MaxInt64, date, s.days[date]) }

// dayBefore returns the seal that a day had before an entry, given its last listing until then.
func (s *Seals) dayBefore(sequence int64, date days.Date, listed *listing) *Sealed {
	var seal *Sealed
	empty := slices.IndexFunc(s.empty, func(e emptySpan) bool { return e.From <= date && date <= e.To })
	switch {
	case listed != nil:
		seal = &Sealed{DayRecord: *listed.DayRecord, Sequence: listed.link.Sequence, Kind: listed.link.Kind}
		seal.Accepted = seal.Kind == Seal && listed.link.IsOrder()
		seal.Was = s.dayBefore(seal.Sequence, date, listed.earlier)
	case empty >= 0 && s.empty[empty].sequence < sequence:
		span := s.empty[empty]
		seal = &Sealed{DayRecord: DayRecord{Date: date, Complete: span.Complete}, Sequence: span.sequence, Kind: Seal}
	}
	expired := slices.IndexFunc(s.expiries, func(l *Link) bool { return date < l.Before })
	if expired < 0 {
		return seal
	}
	expiry := s.expiries[expired].Sequence
	if expiry < sequence && (seal == nil || seal.Sequence < expiry) {
		return &Sealed{DayRecord: DayRecord{Date: date}, Sequence: expiry, Kind: Expire, Was: seal}
	}
	return seal
}

// Expired reports whether a day has expired.
func (s *Seals) Expired(date days.Date) bool { return date < s.ExpiredBefore }

// WithRows returns the seals of the days that hold rows, in order.
func (s *Seals) WithRows() []*Sealed {
	var seals []*Sealed
	for _, date := range slices.Sorted(maps.Keys(s.days)) {
		if seal := s.Day(date); seal.Rows > 0 {
			seals = append(seals, seal)
		}
	}
	return seals
}

// Resealed returns the days that were sealed again after a head. The chain alone cannot show that it was right.
func (s *Seals) Resealed(head Head) []days.Date {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.days)), func(date days.Date) bool {
		return s.Day(date).ResealSince(head.Sequence) == nil
	})
}

// Unvouched returns the days with rows whose seals are from after a head.
func (s *Seals) Unvouched(head Head) (dates []days.Date) {
	for _, seal := range s.WithRows() {
		if seal.Sequence > head.Sequence {
			dates = append(dates, seal.Date)
		}
	}
	return dates
}

// UnvouchedText is the line with which an audit that passes names such days. It is empty if there are none.
func UnvouchedText(archive sqltext.Ident, dates []days.Date) string {
	if len(dates) == 0 {
		return ""
	}
	return fmt.Sprintf("The head does not vouch for these days of %s, which were sealed after it: %s.\n",
		archive, days.List(dates))
}

// End returns the day after the last that is sealed, or zero.
func (s *Seals) End() days.Date { return s.end }

// ShedFrom returns the first day that an entry has shed, or latest if that is earlier.
func (s *Seals) ShedFrom(latest days.Date) days.Date {
	for _, e := range s.entries {
		if !e.link.shed.From.IsZero() {
			latest = min(latest, days.DateOf(e.link.shed.From))
		}
	}
	return latest
}
