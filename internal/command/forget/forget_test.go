package forget

import (
	"testing"
	"time"
)

func TestKeepCountsByTheCalendarAndNeverKeepsLess(t *testing.T) {
	for _, c := range []struct{ keep, now, first string }{
		{"7y", "2030-06-15", "2023-06-15"},
		{"1y", "2028-02-29", "2027-02-28"},
		{"13mo", "2027-03-31", "2026-02-28"},
		{" 400D ", "2027-02-05", "2026-01-01"},
		{"99999y", "2027-01-01", "1970-01-02"},
	} {
		cut, err := ParseKeep(c.keep)
		if err != nil {
			t.Fatal(err)
		}
		now, _ := time.Parse(time.DateOnly, c.now)
		if got := cut(now).String(); got != c.first {
			t.Errorf("%s on %s keeps from %s, want %s", c.keep, c.now, got, c.first)
		}
	}
	for _, text := range []string{"", "7", "7m", "-1y", "1.5y", "100000d"} {
		if _, err := ParseKeep(text); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}

func TestAReasonMentionsANameOnlyAsWholeWords(t *testing.T) {
	for reason, want := range map[string]bool{
		"asked by Jane Doe":    true,
		"JANE.DOE@example.com": true,
		"mary-jane doer":       false,
		"request 4711":         false,
	} {
		if got := (Whom{User: "jane_doe"}).Mentions(reason); got != want {
			t.Errorf("%q: got %v", reason, got)
		}
	}
}
