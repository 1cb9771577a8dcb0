package lost

import (
	"encoding/json"
	"slices"
	"strings"

	"histmig/internal/days"
)

// Times are the lost times of one archive, in order. They are told as the UTC days that they touch.
type Times []days.Range

// with adds a later time, and joins it to the last if no whole day lies between them.
func (t Times) with(r days.Range) Times {
	last := len(t) - 1
	if last < 0 || days.DateOf(r.From) > days.DateOf(t[last].To)+1 {
		return append(t, r)
	}
	t[last].To = r.To
	return t
}

// Touches reports whether any of a range is lost.
func (t Times) Touches(r days.Range) bool {
	overlaps := func(lost days.Range) bool { return lost.From.Before(r.To) && r.From.Before(lost.To) }
	return slices.ContainsFunc(t, overlaps)
}

// span is a run of days. Both are included.
type span struct {
	From days.Date `json:"from"`
	To   days.Date `json:"to"`
}

func spanOf(r days.Range) span { return span{From: days.DateOf(r.From), To: days.DateOf(r.To)} }

func (s span) String() string {
	if s.From == s.To {
		return s.From.String()
	}
	return s.From.String() + " to " + s.To.String()
}

func (t Times) String() string {
	texts := make([]string, len(t))
	for i, r := range t {
		texts[i] = spanOf(r).String()
	}
	return strings.Join(texts, ", ") + " (UTC)"
}

// MarshalJSON writes the first and the last day of each time.
func (t Times) MarshalJSON() ([]byte, error) {
	spans := make([]span, len(t))
	for i, r := range t {
		spans[i] = spanOf(r)
	}
	return json.Marshal(spans)
}

// UnmarshalJSON reads what MarshalJSON wrote, to the day.
func (t *Times) UnmarshalJSON(text []byte) error {
	var spans []span
	err := json.Unmarshal(text, &spans)
	for _, s := range spans {
		*t = append(*t, days.Range{From: s.From.Time(), To: s.To.Time()})
	}
	return err
}
