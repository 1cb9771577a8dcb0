package tasks

import (
	"strings"
	"testing"
	"time"
)

func TestSchedulesTickWhenSnowflakeWould(t *testing.T) {
	for _, c := range []struct{ schedule, after, want string }{
		{"USING CRON 0 6 * * MON Asia/Tokyo", "2026-01-01 00:00", "01-04 21:00, 01-11 21:00"},
		{"using cron */20 9-10 * * * utc", "2026-01-01 10:20", "01-01 10:40, 01-02 09:00"},
		{"USING CRON 10/25,1 0 * * * Asia/Kolkata", "2026-01-01 00:00", "01-01 18:31, 01-01 18:40, 01-01 19:05"},
		{"USING CRON 0 0 L jan-MAR/1 * UTC", "2028-02-01 00:00", "02-29 00:00, 03-31 00:00, 01-31 00:00"},
		{"USING CRON 0 0 * * FRIL UTC", "2026-01-01 00:00", "01-30 00:00, 02-27 00:00"},
		{"USING CRON 0 0 * * 5L Etc/GMT+5", "2026-01-01 00:00", "01-30 05:00"},
		{"USING CRON 0 0 6 * SUN UTC", "2026-01-01 00:00", "01-04 00:00, 01-06 00:00, 01-11 00:00"},
		{"USING CRON 0 2 * * * America/Los_Angeles", "2026-03-07 00:00", "03-07 10:00, 03-09 09:00"},
		{"USING CRON 0 1 * * * America/Los_Angeles", "2026-11-01 00:00", "11-01 08:00, 11-01 09:00, 11-02 09:00"},
		{"90 minutes", "2026-01-01 00:07", "01-01 01:37, 01-01 03:07"},
		{"192 H", "2026-01-01 00:00", "01-09 00:00"},
	} {
		s, err := parseSchedule(c.schedule)
		if err != nil {
			t.Fatalf("%s: %v", c.schedule, err)
		}
		at, _ := time.Parse("2006-01-02 15:04", c.after)
		var got []string
		for range strings.SplitSeq(c.want, ",") {
			at = s.next(at, at)
			got = append(got, at.Format("01-02 15:04"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %v, want %s", c.schedule, got, c.want)
		}
	}
}

func TestBadSchedulesAreRefused(t *testing.T) {
	refused := map[string]string{
		"9 SECONDS":                   "less than 10 seconds",
		"11521 MINUTES":               "greater than 11,520",
		"4000000000 HOURS":            "greater than 11,520",
		"USING CRON 0 0 * * * PST":    `"PST" is not a recognized`,
		"USING CRON 0 0 * * * +01:00": "not a recognized",
	}
	for _, text := range []string{"", "1 DAY", "5  MINUTES", "5MINUTES", "-5 M", "USING CRON 0 0 * * *"} {
		refused[text] = invalidSchedule
	}
	for _, fields := range []string{"0 0 * * 7", "0 0 ? * 1", "0 0 * * 1#2", "0 0 1W * *", "0 0 L-3 * *", "*/0 * * * *",
		"5-1 * * * *",
		"0 0 0 * * *", "0 0 * * L", "60 * * * *", "0 24 * * *", "0 0 0 * *", "0 0 * 13 *", "1,,2 * * * *",
		"0 0 30 FEB *"} {
		refused["USING CRON "+fields+" UTC"] = invalidSchedule
	}
	for text, want := range refused {
		if _, err := parseSchedule(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
