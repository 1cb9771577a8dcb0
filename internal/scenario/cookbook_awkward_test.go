//go:build cgo

package scenario_test

import (
	"regexp"
	"slices"
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

func TestTheCookbookIsRightAboutAwkwardPeopleAndRows(t *testing.T) {
	t.Parallel()
	want := map[string]answer{
		firstOnTracks: {part: "USER_ID, USER_NAME", rows: []string{"117|MIDDLE", "4|BYPASSER"}},
		"What one person ran, under all their names": {
			part: "QUERY_ID", rows: []string{"as first", "as last", "as last, before the run", "as middle"}},
		"Who granted admin rights, and when": {
			part: "GRANTEE_NAME, BY_USER", rows: []string{"BYPASSER|NULL", "MIDDLE|BOSS", "SLEEPER|NULL"}},
		"Leavers and dormant users": {
			part: "NAME, IDLE_DAYS, CUT_OFF_AT IS NULL", rows: []string{"LINGERER|150|false", "SLEEPER|120|true"}},
		"Who could sign in without MFA": {
			part: "NAME", rows: []string{"BYPASSER", "LAST"}},
		"Who did sign in without MFA, and with which client": {
			part: "*", rows: []string{"MIDDLE|JDBC|1", "SLEEPER|NULL|1"}},
		"Who read or changed a table": {
			part: "ACCESS, USER_NAME, QUERIES", rows: []string{"DDL|BOSS|1", "READ|LAST|1"}},
		"Who read a column": {part: "*", rows: []string{"LAST|1"}},
		"Data that left for another region or cloud": {
			part: "TARGET_CLOUD, BYTES::NUMBER", rows: []string{"NULL|4", "gcp|2"}},
		"Who unloaded data, and where to": {part: "*", rows: []string{"LAST|s3://example/out|1"}},
		"Credits and storage against last year's": {
			part: "CREDITS::NUMBER, CREDITS_A_YEAR_BEFORE::NUMBER, TERABYTES",
			rows: []string{"5|NULL|NULL", "7|NULL|NULL", "9|5|NULL"}},
		"Who spent the credits, and how much was idle": {
			part: "KIND, SPENDER, CREDITS::NUMBER", rows: []string{"idle|WH|3", "queries|LAST|3", "queries|etl|4"}},
	}
	r := rig.New(t, snowsim.Options{})
	r.Histmig("up", "--with", "security,cost", "--no-start")
	daysAgo := regexp.MustCompile(`@(\d+)`)
	r.Script(daysAgo.ReplaceAllString(fixture("testdata/cookbook_awkward.sql"),
		"DATEADD(DAY, -$1, DATE_TRUNC('DAY', CURRENT_TIMESTAMP()))"))
	_, queries := cookbook(t)
	for _, q := range queries {
		a, known := want[q.title]
		if !known {
			t.Fatalf("no answer is expected of %q", q.title)
		}
		got := r.Rows("WITH ANSWER AS (%s) SELECT %s FROM ANSWER", q.sql, a.part)
		slices.Sort(got)
		if !slices.Equal(got, a.rows) {
			t.Errorf("%s\n got %q\nwant %q", q.title, got, a.rows)
		}
	}
}
