package settings

import (
	"testing"
	"time"

	"histmig/internal/days"
)

func TestTheNextTickFollowsTheLineInItsZone(t *testing.T) {
	friday := time.Date(2026, time.March, 6, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		line, zone, next string
		gap              int
	}{
		{"0 6 * * MON", "Asia/Tokyo", "2026-03-08T21:00:00Z", 7},
		{"0 6 * * mon", "America/New_York", "2026-03-09T10:00:00Z", 7}, // the day after the clocks change
		{"0 12 * * *", "UTC", "2026-03-07T12:00:00Z", 1},
		{"5/20 9-17/3 * * 1-5", "UTC", "2026-03-06T12:05:00Z", 3},
		{"0 0 L * *", "UTC", "2026-03-31T00:00:00Z", 31},
		{"0 0 * * FRIL", "UTC", "2026-03-27T00:00:00Z", 35},
		{"0 0 20 * SUN", "UTC", "2026-03-08T00:00:00Z", 7}, // either day field is enough
		{"0 0 29 FEB *", "UTC", "2028-02-29T00:00:00Z", 1461},
	} {
		cron, err := ParseCron(c.line)
		zone, _ := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		next := cron.Next(friday, zone).UTC().Format(time.RFC3339)
		if next != c.next || cron.LongestGap() != time.Duration(c.gap)*days.Day {
			t.Errorf("%s: next %s and gap %v, want %s and %d days", c.line, next, cron.LongestGap(), c.next, c.gap)
		}
	}
}

func TestAChangeOfTheClockSkipsOrRepeatsATick(t *testing.T) {
	for _, c := range []struct{ line, zone, after, want string }{
		{"0 2 * * *", "America/New_York", "2027-03-13T07:00:00Z", "2027-03-15T06:00:00Z"},
		{"30 1 * * *", "America/New_York", "2027-11-07T00:00:00Z", "2027-11-07T05:30:00Z"},
		{"30 1 * * *", "America/New_York", "2027-11-07T05:30:00Z", "2027-11-07T06:30:00Z"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", "2027-10-31T00:30:00Z"},
		{"15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z", "2027-10-03T15:15:00Z"}, // by half an hour
		{"0 0 * * SUN", "America/Havana", "2027-03-08T00:00:00Z", "2027-03-21T04:00:00Z"},     // at midnight
	} {
		cron, _ := ParseCron(c.line)
		zone, _ := time.LoadLocation(c.zone)
		after, _ := time.Parse(time.RFC3339, c.after)
		if got := cron.Next(after, zone).UTC().Format(time.RFC3339); got != c.want {
			t.Errorf("%s in %s, after %s: got %s, want %s", c.line, c.zone, c.after, got, c.want)
		}
	}
}

func TestALineThatSnowflakeRefusesIsRefused(t *testing.T) {
	for _, line := range []string{
		"", "@weekly", "0 6 * * MON UTC", "0 0 6 * * *", "60 * * * *", "0 24 * * *", "0 0 0 * *", "0 0 * 13 *",
		"0 0 * * 7", "0 0 ? * MON",
		"0 0 * * 1#2", "0 0 1W * *", "0 0 L-3 * *", "0 0 * * L", "*/0 * * * *", "0 0 * * FRI-MON", "0 0 30 2 *",
		"0, 0 * * *", "+1 0 * * *", "0 0 * * *'",
	} {
		if _, err := ParseCron(line); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}

func FuzzAnAcceptedCronLineTicks(f *testing.F) {
	for _, seed := range []string{"0 6 * * MON", "*/15 1,2-4 L JAN-MAR 5L", "30 2 8-14 3 *"} {
		f.Add(seed, int32(1_800_000_000))
	}
	zone, _ := time.LoadLocation("America/New_York")
	f.Fuzz(func(t *testing.T, line string, seconds int32) {
		cron, err := ParseCron(line)
		if err != nil {
			return
		}
		if again, err := ParseCron(cron.String()); err != nil || again != cron {
			t.Fatalf("%q is stored as %q, which reads as %v (%v)", line, cron, again, err)
		}
		if now := time.Unix(int64(seconds), 0); !cron.Next(now, zone).After(now) {
			t.Fatalf("%q has no tick after %v", line, now)
		}
	})
}
