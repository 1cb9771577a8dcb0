package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Action is what an entry of the log records.
type Action string

// The actions. They are a stored format.
const (
	Up    Action = "up"
	Down  Action = "down"
	Force Action = "force"
)

// Entry is one change of a track's version. It is written before the file runs, and marked finished after.
type Entry struct {
	Sequence   int             `json:"sequence"`
	Track      migration.Track `json:"track"`
	Action     Action          `json:"action"`
	From       int             `json:"from"`
	To         int             `json:"to"`
	File       string          `json:"file"`
	Checksum   string          `json:"checksum"`
	Finished   bool            `json:"finished"`
	StartedAt  time.Time       `json:"started_at"`
	FinishedAt time.Time       `json:"finished_at,omitzero"`
	User       string          `json:"user"`
	Role       string          `json:"role"`
	Holder     string          `json:"holder"`
	Binary     string          `json:"binary"`
}

// Log is every entry, oldest first. A track's last entry gives its version.
type Log []Entry

// Position is where a track stands. Low and High differ if the file between them was started and not finished.
type Position struct {
	Low, High int
	Dirty     *Entry
}

// Position returns where a track stands.
func (l Log) Position(track migration.Track) Position {
	for _, e := range slices.Backward(l) {
		switch {
		case e.Track != track:
		case e.Finished:
			return Position{Low: e.To, High: e.To}
		default:
			return Position{Low: min(e.From, e.To), High: max(e.From, e.To), Dirty: &e}
		}
	}
	return Position{}
}

// Before returns the versions from before the last count migrations that are still applied, whatever their tracks.
// It holds only the tracks that those migrations are on.
func (l Log) Before(count int) migration.Versions {
	at := l.Touched()
	before := migration.Versions{}
	for range count {
		tracks := at.Tracks()
		if len(tracks) == 0 {
			break
		}
		slices.Reverse(tracks) // of two that are equal, the later track is undone first
		last := slices.MaxFunc(tracks, func(a, b migration.Track) int {
			return cmp.Compare(l.appliedAt(a, at[a]), l.appliedAt(b, at[b]))
		})
		at[last]--
		before[last] = at[last]
	}
	return before
}

// appliedAt returns the sequence number of the entry that last ran a version's up file, or else of the force that
// recorded it. A migration that is unfinished comes after all others.
func (l Log) appliedAt(track migration.Track, version int) int {
	if at := l.Position(track); at.Dirty != nil && at.High == version {
		return l[len(l)-1].Sequence + at.Dirty.Sequence
	}
	for _, e := range slices.Backward(l) {
		if e.Track == track && e.To == version && e.Action == Up {
			return e.Sequence
		}
	}
	return l.lastApplied(track)[version].Sequence
}

// FileOf returns the name of the up file that a version was last applied or started from. It is empty if none was.
func (l Log) FileOf(track migration.Track, version int) string {
	for _, e := range slices.Backward(l) {
		if e.Track == track && e.To == version && e.Action != Down {
			return e.File
		}
	}
	return ""
}

// Applied returns the versions that are wholly applied.
func (l Log) Applied() migration.Versions { return l.versions(func(p Position) int { return p.Low }) }

// Touched returns the versions that are applied at least in part.
func (l Log) Touched() migration.Versions { return l.versions(func(p Position) int { return p.High }) }

func (l Log) versions(pick func(Position) int) migration.Versions {
	versions := migration.Versions{}
	for _, e := range l {
		if _, seen := versions[e.Track]; !seen {
			versions[e.Track] = pick(l.Position(e.Track))
		}
	}
	return versions
}

// Edit is an applied migration whose up file is no longer the one that ran.
type Edit struct {
	Migration migration.Migration
	Was       Entry
}

// Edits compares the applied migrations with their files.
func (l Log) Edits(set *migration.Set) []Edit {
	var edits []Edit
	for _, track := range set.Tracks() {
		applied, files := l.lastApplied(track), set.Track(track)
		for _, m := range files[:min(l.Position(track).Low, len(files))] {
			if was, ok := applied[m.Version]; ok && was.Checksum != m.Up.Checksum {
				edits = append(edits, Edit{Migration: m, Was: was})
			}
		}
	}
	return edits
}

// lastApplied returns, by version, the entry that last recorded its up file.
func (l Log) lastApplied(track migration.Track) map[int]Entry {
	applied := map[int]Entry{}
	for _, e := range l {
		if e.Track == track && e.Finished && e.Action != Down {
			applied[e.To] = e
		}
	}
	return applied
}

// Start adds the entry for a step, unfinished. A step that was cut off keeps its entry.
func (l *Log) Start(step migration.Step) *Entry {
	entry := Entry{
		Track:    step.Track,
		Action:   Up,
		From:     step.From,
		To:       step.To,
		File:     step.File.Name,
		Checksum: step.File.Checksum,
	}
	if step.To < step.From {
		entry.Action = Down
	}
	if dirty := l.Position(step.Track).Dirty; dirty != nil && dirty.From == step.From && dirty.To == step.To {
		i := slices.IndexFunc(*l, func(e Entry) bool { return e.Sequence == dirty.Sequence })
		entry.Sequence = dirty.Sequence
		(*l)[i] = entry
		return &(*l)[i]
	}
	return l.add(entry)
}

func (l *Log) add(entry Entry) *Entry {
	entry.Sequence = 1
	if len(*l) > 0 {
		entry.Sequence = (*l)[len(*l)-1].Sequence + 1
	}
	*l = append(*l, entry)
	return &(*l)[len(*l)-1]
}

const logColumns = `
  SEQUENCE_NUMBER NUMBER(38,0) NOT NULL,
  TRACK           VARCHAR NOT NULL,
  ACTION          VARCHAR NOT NULL,
  FROM_VERSION    NUMBER(38,0) NOT NULL,
  TO_VERSION      NUMBER(38,0) NOT NULL,
  FILE_NAME       VARCHAR NOT NULL,
  CHECKSUM        VARCHAR NOT NULL,
  STARTED_AT      TIMESTAMP_LTZ(3) NOT NULL,
  FINISHED_AT     TIMESTAMP_LTZ(3),
  USER_NAME       VARCHAR,
  ROLE_NAME       VARCHAR,
  HOLDER          VARCHAR,
  HISTMIG_VERSION VARCHAR`

const writeLogSQL = `MERGE INTO %s AS logged
USING (
  SELECT
    column1 AS SEQUENCE_NUMBER, column2 AS TRACK, column3 AS ACTION, column4 AS FROM_VERSION, column5 AS TO_VERSION,
    column6 AS FILE_NAME, column7 AS CHECKSUM, IFF(column8, CURRENT_TIMESTAMP(), NULL) AS FINISHED_AT,
    %s AS HOLDER, %s AS HISTMIG_VERSION
  FROM VALUES
    %s%s
) AS given
ON logged.SEQUENCE_NUMBER = given.SEQUENCE_NUMBER
WHEN MATCHED THEN UPDATE SET
  FILE_NAME = given.FILE_NAME, CHECKSUM = given.CHECKSUM, FINISHED_AT = given.FINISHED_AT,
  USER_NAME = CURRENT_USER(), ROLE_NAME = CURRENT_ROLE(), HOLDER = given.HOLDER, HISTMIG_VERSION = given.HISTMIG_VERSION
WHEN NOT MATCHED THEN INSERT (
  SEQUENCE_NUMBER, TRACK, ACTION, FROM_VERSION, TO_VERSION, FILE_NAME, CHECKSUM,
  STARTED_AT, FINISHED_AT, USER_NAME, ROLE_NAME, HOLDER, HISTMIG_VERSION
) VALUES (
  given.SEQUENCE_NUMBER, given.TRACK, given.ACTION, given.FROM_VERSION, given.TO_VERSION,
  given.FILE_NAME, given.CHECKSUM,
  CURRENT_TIMESTAMP(), given.FINISHED_AT, CURRENT_USER(), CURRENT_ROLE(), given.HOLDER, given.HISTMIG_VERSION
)`

// WriteLog returns the statement that adds or rewrites the entries, all or none.
func (st Statements) WriteLog(entries ...Entry) string {
	rows := make([]string, len(entries))
	for i, e := range entries {
		rows[i] = fmt.Sprintf("(%d, '%s', '%s', %d, %d, %s, '%s', %s)",
			e.Sequence, e.Track, e.Action, e.From, e.To, sqltext.Literal(e.File), e.Checksum,
			strings.ToUpper(fmt.Sprint(e.Finished)))
	}
	return fmt.Sprintf(writeLogSQL, st.Schema.Object(LogTable), sqltext.Literal(st.Actor.Holder),
		sqltext.Literal(st.Actor.Binary),
		strings.Join(rows, ",\n    "), st.WhileLocked())
}

const readLogSQL = `SELECT
  SEQUENCE_NUMBER, TRACK, ACTION, FROM_VERSION, TO_VERSION, FILE_NAME, CHECKSUM, STARTED_AT, FINISHED_AT,
  COALESCE(USER_NAME, ''), COALESCE(ROLE_NAME, ''), COALESCE(HOLDER, ''), COALESCE(HISTMIG_VERSION, '')
FROM %s
ORDER BY SEQUENCE_NUMBER`

// ReadLog returns the whole log.
func ReadLog(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) (Log, error) {
	var log Log
	err := s.Query(ctx, fmt.Sprintf(readLogSQL, schema.Object(LogTable)), func(row snowflake.Row) error {
		var e Entry
		var finished sql.NullTime
		err := row.Scan(&e.Sequence, &e.Track, &e.Action, &e.From, &e.To, &e.File, &e.Checksum, &e.StartedAt, &finished,
			&e.User, &e.Role, &e.Holder, &e.Binary)
		e.StartedAt, e.FinishedAt, e.Finished = e.StartedAt.UTC(), finished.Time.UTC(), finished.Valid
		log = append(log, e)
		return err
	})
	return log, err
}

// Force returns the statement that records that a track stands at a version, and that its files up to there are the
// ones that ran. It runs no migration.
func (st Statements) Force(log Log, set *migration.Set, track migration.Track, version int) string {
	from, known := log.Position(track).High, len(log)
	forced := func(to int, file migration.File) {
		log.add(Entry{Track: track, Action: Force, From: from, To: to, File: file.Name, Checksum: file.Checksum,
			Finished: true})
	}
	applied := log.lastApplied(track)
	log = slices.Clone(log)
	for _, m := range set.Track(track)[:version] {
		if m.Version == version || applied[m.Version].Checksum != m.Up.Checksum {
			forced(m.Version, m.Up)
		}
	}
	if version == 0 {
		forced(0, migration.File{})
	}
	return st.WriteLog(log[known:]...)
}
