package chain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"histmig/internal/audit/digest"
	"histmig/internal/days"
)

// Recent is how many years of seals are held in memory at once.
const Recent = 7 * sourceYear

// Shed drops what takes most of a link's memory: its text, and its days unless one is Recent or undated. Seals that are
// made from such links know nothing of those days, except through Within.
func (l *Link) Shed(now time.Time) {
	l.Text = ""
	if len(l.Days) == 0 {
		return
	}
	byDate := func(a, b DayRecord) int { return cmp.Compare(a.Date, b.Date) }
	first, last := slices.MinFunc(l.Days, byDate).Date, slices.MaxFunc(l.Days, byDate).Date
	if first > digest.Undated && now.Sub(last.Time()) > Recent+days.Day {
		l.shed = days.Between(first, last)
		l.Days = nil
	}
}

// Within returns seals that are whole for the days of a range. It has read fetch the texts of the entries that have shed
// some of those, and holds each to its hash.
func (s *Seals) Within(r days.Range, read func(sequences []int64) ([]string, error)) (*Seals, error) {
	isNeeded := func(link *Link) bool { return link.shed.From.Before(r.To) && link.shed.To.After(r.From) }
	var sequences []int64
	for _, e := range s.entries {
		if isNeeded(e.link) {
			sequences = append(sequences, e.link.Sequence)
		}
	}
	if len(sequences) == 0 {
		return s, nil
	}
	texts, err := read(sequences)
	if err != nil {
		return nil, err
	}
	whole := &Seals{DatedBy: s.DatedBy, head: s.head}
	for _, e := range s.entries {
		if isNeeded(e.link) {
			e.link, err = e.link.filled(texts)
			if err != nil {
				return nil, err
			}
			texts = texts[1:]
		}
		whole.add(e)
	}
	return whole, nil
}

// filled returns a copy of the link that has its days again, from the first of some texts.
func (l *Link) filled(texts []string) (*Link, error) {
	if len(texts) == 0 || digest.Of([]byte(texts[0])) != l.Hash {
		return nil, fmt.Errorf("entry %d of the chain was changed while it was read\nRun this again", l.Sequence)
	}
	whole := &Link{Hash: l.Hash}
	return whole, json.Unmarshal([]byte(texts[0]), &whole.Entry)
}
