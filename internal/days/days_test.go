package days

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAnInstantFallsOnItsUTCDay(t *testing.T) {
	for instant, want := range map[string]string{
		"2026-03-01T00:00:00Z":           "2026-03-01",
		"2026-03-01T23:59:59.999999999Z": "2026-03-01",
		"2026-03-01T08:59:59+09:00":      "2026-02-28",
		"2024-02-28T16:00:00-08:00":      "2024-02-29",
		"1969-12-31T23:59:59Z":           "1969-12-31",
	} {
		at, err := time.Parse(time.RFC3339, instant)
		if err != nil {
			t.Fatal(err)
		}
		if got := DateOf(at).String(); got != want {
			t.Errorf("%s is on %s, want %s", instant, got, want)
		}
	}
}

func TestADayIsReadOnlyAsItIsWritten(t *testing.T) {
	var date Date
	if err := date.UnmarshalText([]byte("1970-02-01")); err != nil || date != 31 {
		t.Errorf("got day %d, %v", date, err)
	}
	if text, _ := date.MarshalText(); string(text) != "1970-02-01" {
		t.Errorf("written as %s", text)
	}
	for _, text := range []string{"", "2026-02-29", "2026-3-1", "01/03/2026", strings.Repeat("9", 1000)} {
		err := date.UnmarshalText([]byte(text))
		if err == nil || len(err.Error()) > 100 {
			t.Errorf("%.20q: got %v, want a short error", text, err)
		}
	}
}

func TestDaysWithoutAGapMakeOneRangeThatIncludesTheLast(t *testing.T) {
	midnight := func(day int) time.Time { return time.Date(1970, time.January, 1+day, 0, 0, 0, 0, time.UTC) }
	want := []Range{{midnight(1), midnight(4)}, {midnight(5), midnight(6)}, {midnight(9), midnight(11)}}
	if got := Runs([]Date{1, 2, 3, 5, 9, 10}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Runs(nil); len(got) != 0 {
		t.Errorf("no days make %v", got)
	}
}

func TestADurationIsWrittenBackInItsLargestUnit(t *testing.T) {
	for text, want := range map[string]string{
		"90s": "90s", "120s": "2m", "48h": "2d", "14D": "14d", "1d12h": "36h",
		"1500ms": "1.5s", "1s": "1s", "365d": "365d",
	} {
		d, err := ParseDuration(text, time.Second, 365*Day)
		if err != nil || FormatDuration(d) != want {
			t.Errorf("%q: got %s, %v, want %s", text, FormatDuration(d), err, want)
		}
	}
}

func TestABadDurationIsRefusedWithWhatToWrite(t *testing.T) {
	for want, texts := range map[string][]string{
		"write a number and a unit": {"", "14", "d", "1.5d", "-1d", "2w", "1d1d", "70000d"},
		"give 1s to 365d":           {"0", "999ms", "365d1s", "-5m", "2d-1h", "65535d2562047h"},
	} {
		for _, text := range texts {
			_, err := ParseDuration(text, time.Second, 365*Day)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", text, err, want)
			}
		}
	}
}
