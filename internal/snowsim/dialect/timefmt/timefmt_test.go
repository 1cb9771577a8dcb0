package timefmt_test

import (
	"testing"
	"time"

	"histmig/internal/snowsim/dialect/timefmt"
)

func TestParseReadsWhatSnowflakeReads(t *testing.T) {
	for _, c := range []struct{ text, format, want string }{
		{"2024-02-29", "", "2024-02-29T00:00:00+09:00"},
		{" 2024-1-2T3:04Z ", "", "2024-01-02T03:04:00Z"},
		{"2024-01-02 03:04:05.123456789 -0130", "AUTO", "2024-01-02T03:04:05.123456789-01:30"},
		{"17-dec-1980", "", "1980-12-17T00:00:00+09:00"},
		{"12/17/1980 05:06:07", "", "1980-12-17T05:06:07+09:00"},
		{"86400", "", "1970-01-02T09:00:00+09:00"},
		{"March 5 69 at 12:30 am", `MMMM DD YY "at" HH12:MI AM`, "2069-03-05T00:30:00+09:00"},
		{"20240102", "yyyymmdd", "2024-01-02T00:00:00+09:00"},
		{"2023-02-29", "", ""},
		{"2024-01-02 24:00", "", ""},
		{"2024-01-02 03:04 PST", "", ""},
		{"2024-01-02 03:04", "YYYY-MM-DD", ""},
		{"", "", ""},
	} {
		got := ""
		if parsed, ok := timefmt.Parse(c.text, c.format, time.FixedZone("", 9*3600)); ok {
			got = parsed.Format(time.RFC3339Nano)
		}
		if got != c.want {
			t.Errorf("%q in format %q: got %q, want %q", c.text, c.format, got, c.want)
		}
	}
}
