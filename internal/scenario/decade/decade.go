//go:build cgo

// Package decade lets an account live through seeded years in which nobody runs histmig, and keeps a plain model of
// what its views showed. Columns come, go and change their type, rows come twice and late, and the warehouse goes.
package decade

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

const (
	week        = 7 * days.Day
	outageWeeks = 13
	// calmWeeks end the story with no new row, since a late one may wait for three months.
	calmWeeks = 13
)

// Story is an account's past.
type Story struct {
	r      *rig.Rig
	random *rand.Rand
	views  []*view
}

// New adds a view of Snowflake's that histmig does not know, and the folder "local" with a migration that archives it.
func New(t rig.T, r *rig.Rig, seed uint64) *Story {
	r.Rows("CREATE TABLE %sEVENTS (NAME VARCHAR, AT TIMESTAMP_LTZ(3), AMOUNT NUMBER, NOTE VARCHAR)", usage)
	dir := filepath.Join(r.Dir, "local")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatalf("%v", err)
	}
	for name, text := range map[string]string{"up": localUp, "down": localDown} {
		if err := os.WriteFile(filepath.Join(dir, "000001_events."+name+".sql"), []byte(text), 0o600); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return &Story{r: r, random: rand.New(rand.NewPCG(seed, 17)), views: newViews()}
}

const localUp = `-- histmig:archive EVENTS
-- histmig:source  SNOWFLAKE.ACCOUNT_USAGE.EVENTS
-- histmig:time    AT
-- histmig:key     EVENT_ID
-- histmig:hash    NAME, AT
CREATE TABLE IF NOT EXISTS {{.Schema}}.EVENTS (
  EVENT_ID VARCHAR, NAME VARCHAR, AT TIMESTAMP_LTZ(6), AMOUNT NUMBER(38,0), NOTE VARCHAR, HISTMIG_EXTRA OBJECT
) COMMENT = 'histmig archive';
CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_EVENTS {{.TaskSettings}} AS {{copyNewRows "EVENTS"}};
`

const localDown = "DROP TASK IF EXISTS {{.Schema}}.BACKUP_EVENTS;\n"

// Up is the one command of the story, less any settings. It leaves out the archives whose views stay empty.
func Up() []string {
	const others = "query_history,copy_history,task_history,access_history,sessions,grants_to_users,grants_to_roles," +
		"users,data_transfer_history,warehouse_metering_history,storage_usage,serverless_task_history," +
		"query_attribution_history"
	return []string{"up", "--dir", "local", "--with", "security,cost", "--without", others}
}

// Live passes that many weeks, and three calm months. A column of each view changes about once in changeWeeks.
func (s *Story) Live(weeks, changeWeeks int) {
	outage := weeks / 4
	for w := range weeks + calmWeeks {
		working := w < outage || w >= outage+outageWeeks
		for _, v := range s.views {
			if w < weeks {
				s.happen(v, changeWeeks)
			}
			if working {
				v.noteRun()
			}
		}
		s.passWeek(working)
	}
}

// passWeek brings a warehouse that is gone back after the week's runs, since the story itself needs one.
func (s *Story) passWeek(working bool) {
	if !working {
		s.r.Rows("DROP WAREHOUSE " + snowsim.Warehouse)
	}
	s.r.Pass(week)
	s.r.Rows("CREATE WAREHOUSE IF NOT EXISTS " + snowsim.Warehouse)
}

// happen makes a week's changes to a view, before that week's runs.
func (s *Story) happen(v *view, changeWeeks int) {
	if s.random.IntN(changeWeeks) == 0 {
		s.changeColumn(v)
	}
	var written []*row
	for _, r := range v.rows[max(0, len(v.rows)-3):] {
		if v.revised && s.r.Now().Sub(r.at) < 9*days.Day && s.random.IntN(2) == 0 {
			s.remove(v, r)
			written = append(written, r)
		}
	}
	for range 3 {
		r := s.newRow(v)
		written = append(written, r)
		if !v.snapshot && s.random.IntN(5) == 0 && !v.revised { // there a repeat is one more line
			written = append(written, r)
		}
	}
	for _, r := range written {
		r.shown = s.values(v)
	}
	s.insert(v, written)
}

// newRow dates a row up to 200 days back. In a snapshot it is a new state of one of twelve roles.
func (s *Story) newRow(v *view) *row {
	r := &row{number: len(v.rows), at: s.r.Now().Add(-time.Duration(1+s.random.IntN(24)) * time.Hour)}
	switch {
	case v.snapshot && r.number >= roles:
		s.remove(v, v.rows[r.number-roles])
		v.rows[r.number-roles].shown = nil
	case !v.snapshot && s.random.IntN(3) == 0:
		r.late = true
		r.at = s.r.Now().Add(-time.Duration(min(10+s.random.IntN(220), 200)) * days.Day)
	}
	v.rows = append(v.rows, r)
	return r
}

// Tally is how one archive stands against the model.
type Tally struct {
	Archive             string
	Rows, Lost, Doubled int
	// Wrong describes each row whose values are not those that the view showed.
	Wrong []string
}

func (t Tally) String() string {
	return fmt.Sprintf("%d lost, %d doubled, %d wrong", t.Lost, t.Doubled, len(t.Wrong))
}

// Clean reports whether the archive has each row once, with its values.
func (t Tally) Clean() bool { return t.Rows > 0 && t.Lost+t.Doubled+len(t.Wrong) == 0 }

// Tallies compares each archive with the model, value by value.
func (s *Story) Tallies() []Tally {
	var tallies []Tally
	for _, v := range s.views {
		tallies = append(tallies, v.tally(s.r.Rows(v.archivedSQL())))
	}
	return tallies
}

// Logins counts the logins that were lost and doubled, whatever their values. It suits a hand-made archive.
func (s *Story) Logins() Tally {
	logins := s.views[0]
	kept := s.r.Count("SELECT COUNT(DISTINCT EVENT_ID) FROM LOGIN_HISTORY")
	doubled := s.r.Count("SELECT COUNT(*) FROM LOGIN_HISTORY") - kept
	return Tally{Archive: logins.name, Rows: len(logins.rows), Lost: len(logins.rows) - kept, Doubled: doubled}
}
