//go:build live

package live_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"histmig/internal/account/task"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

const summaryHeading = `
The rest holds no name or value of your account. You can paste it into a bug report.

histmig %s, live tests, %s
%s`

var (
	verbs = regexp.MustCompile(`%[-+.\[\]\d]*[a-z]`)
	// errorMarks finds the code of one of Snowflake's errors, and its place in histmig's SQL.
	errorMarks = regexp.MustCompile(`\((error \d{1,6})[,)]|\b(line \d{1,4} at position \d{1,4})\b`)
)

// summary is safe to publish because of what it is made of, not because anything is struck out of it.
func summary(version string, took time.Duration, outcomes []outcome) string {
	var rows [][]string
	for _, o := range outcomes {
		rows = append(rows, []string{string(o.verdict), string(o.name), o.publicReason()})
	}
	table := terminal.Table([]string{"VERDICT", "OF", "WHY"}, rows)
	return fmt.Sprintf(summaryHeading, version, took.Round(time.Second), table)
}

// publicReason gives the wording with no values, and the marks of any error.
func (f finding) publicReason() string {
	if f.verdict == passed || f.verdict == confirmed {
		return ""
	}
	parts := []string{verbs.ReplaceAllString(string(f.format), "_")}
	for _, mark := range errorMarks.FindAllStringSubmatch(f.why, 3) {
		parts = append(parts, mark[1]+mark[2])
	}
	return strings.Join(parts, "; ")
}

func TestTheSummaryHoldsNoNameOrValueOfTheAccount(t *testing.T) {
	refusal := &snowflake.Error{Code: 904, QueryID: "PRIVATE-ID", Message: "line 3 at position 14: no 'PRIVATE_DB.T'"}
	run := &task.Run{State: "PRIVATE", ErrorCode: "100038", ErrorMessage: "'private@example.com' (error 7777777)"}
	got := summary("v1", time.Minute, []outcome{
		{"first", failed.because("a statement failed: %v", refusal)},
		{"second", failedRun(run)},
		{"third", untold.because("%[1]s sees %[2]d rows of %.30[1]q", "PRIVATE_ROLE", 7777)},
		{"fourth", confirmed.because("%s copied %d logins", "PRIVATE_USER", 7777)},
	})
	if leak := regexp.MustCompile(`(?i)private|7777|%`).FindString(got); leak != "" {
		t.Errorf("the summary holds %q:\n%s", leak, got)
	}
	for _, want := range []string{
		"a statement failed: _; line 3 at position 14; error 000904", "error 100038", "_ sees _ rows of _", "fourth",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the summary lacks %q:\n%s", want, got)
		}
	}
}
