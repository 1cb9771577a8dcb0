//go:build cgo

package scenario_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

func instantInMillis(t time.Time) string { return t.UTC().Format("'2006-01-02 15:04:05.000 +00:00'") }

// startOnly starts those tasks and suspends the rest, which would take time and show nothing.
func startOnly(r *rig.Rig, archives ...string) {
	for _, task := range r.Show("SHOW TASKS", "name") {
		if slices.Contains(archives, strings.TrimPrefix(task, "BACKUP_")) {
			r.Rows("ALTER TASK %s RESUME", task)
		} else {
			r.Rows("ALTER TASK %s SUSPEND", task)
		}
	}
}

func requireRows(t *testing.T, r *rig.Rig, query string, want []string) {
	t.Helper()
	if got := r.Rows(query); !slices.Equal(got, want) {
		t.Fatalf("%s\n got %q\nwant %q", query, got, want)
	}
}

// revisedViews is a view of credits and a view of grants, and what their archives should hold.
type revisedViews struct {
	credits, archived map[string]int64 // by day, in billionths
	grants, seen      map[int]string   // by number: held or revoked
	versions          map[int][]string
}

// change lives through the week up to today. It revises days within the overlap, and now and then an older one.
func (m *revisedViews) change(random *rand.Rand, today time.Time) {
	revise := func(age int) { m.credits[today.AddDate(0, 0, -age).Format(time.DateOnly)] = random.Int64N(1e12) }
	for age := range 8 { // the eighth was a partial day
		revise(age)
	}
	revise(8 + random.IntN(12))
	if past := slices.Sorted(maps.Keys(m.credits)); random.IntN(5) == 0 {
		m.credits[past[random.IntN(len(past))]]++
	}
	for range 4 {
		if number, state := 1+random.IntN(30), []string{"held", "revoked", ""}[random.IntN(3)]; state == "" {
			delete(m.grants, number)
		} else {
			m.grants[number] = state
		}
	}
}

func (m *revisedViews) run() {
	from := ""
	if len(m.archived) > 0 {
		newest, _ := time.Parse(time.DateOnly, slices.Max(slices.Collect(maps.Keys(m.archived))))
		from = newest.AddDate(0, 0, -14).Format(time.DateOnly)
	}
	for day, credits := range m.credits {
		if day >= from {
			m.archived[day] = credits
		}
	}
	for number := range 31 {
		if state := m.grants[number]; state != m.seen[number] {
			m.versions[number] = append(m.versions[number], map[bool]string{true: "gone", false: state}[state == ""])
		}
	}
	m.seen = maps.Clone(m.grants)
}

// allowSecondLook takes over the older days that a second look has brought up to date, and returns how many.
func (m *revisedViews) allowSecondLook(archived []string) (updated int) {
	for day, credits := range m.credits {
		current := creditRows(map[string]int64{day: credits}, "%s|%d.%09d")[0]
		if m.archived[day] != credits && slices.Contains(archived, current) {
			m.archived[day] = credits
			updated++
		}
	}
	return updated
}

func creditRows(credits map[string]int64, format string) (rows []string) {
	for _, day := range slices.Sorted(maps.Keys(credits)) {
		rows = append(rows, fmt.Sprintf(format, day, credits[day]/1e9, credits[day]%1e9))
	}
	return rows
}

func (m *revisedViews) stage(r *rig.Rig, granted time.Time) {
	r.Rows("INSERT OVERWRITE INTO %sMETERING_DAILY_HISTORY (USAGE_DATE, CREDITS_USED) VALUES %s",
		view, strings.Join(creditRows(m.credits, "('%s', %d.%09d)"), ", "))
	var rows []string
	for number, state := range m.grants {
		rows = append(rows, fmt.Sprintf("('%d', %s, %s)", number, instantInMillis(granted),
			map[string]string{"held": "NULL", "revoked": instantInMillis(granted.Add(week))}[state]))
	}
	r.Rows("INSERT OVERWRITE INTO %sGRANTS_TO_USERS (GRANTEE_NAME, CREATED_ON, DELETED_ON) VALUES %s", view,
		strings.Join(rows, ", "))
}

func TestAYearOfRevisionsAndRevocationsLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Arrow: true})
	r.Histmig("up", "--with", "security,cost", "--no-start")
	random, start := rand.New(rand.NewPCG(11, 8)), r.Now()
	m := &revisedViews{map[string]int64{}, map[string]int64{}, map[int]string{0: "held"}, nil, map[int][]string{}}
	const weeks, outage, credits = 48, 20, "SELECT USAGE_DATE, CREDITS_USED FROM METERING_DAILY_HISTORY ORDER BY 1"
	lookedAgain := 0
	for w := range weeks {
		switch w {
		case 0, outage + 3:
			startOnly(r, "METERING_DAILY_HISTORY", "GRANTS_TO_USERS")
		case outage:
			startOnly(r)
		}
		m.change(random, r.Now())
		m.stage(r, start)
		r.Pass(week)
		if w < outage || w >= outage+3 {
			m.run()
			lookedAgain += m.allowSecondLook(r.Rows(credits))
		}
		requireRows(t, r, credits, creditRows(m.archived, "%s|%d.%09d"))
	}
	if lookedAgain == 0 {
		t.Error("no revision beyond the overlap was ever taken over")
	}
	var versions []string
	for _, number := range slices.Sorted(maps.Keys(m.versions)) {
		versions = append(versions, fmt.Sprintf("%d|%s", number, strings.Join(m.versions[number], " ")))
	}
	requireRows(t, r, `SELECT TO_NUMBER(GRANTEE_NAME), LISTAGG(IFF(HISTMIG_GONE, 'gone', IFF(DELETED_ON IS NULL, 'held', 'revoked')), ' ')
		WITHIN GROUP (ORDER BY HISTMIG_SEEN_AT) FROM GRANTS_TO_USERS GROUP BY 1 ORDER BY 1`, versions)

	if maps.Equal(m.credits, m.archived) {
		t.Fatal("the year had no revision beyond the overlap")
	}
	r.Exits(3, "verify")
	r.Histmig("verify", "--fix")
	requireRows(t, r, credits, creditRows(m.credits, "%s|%d.%09d"))
}
