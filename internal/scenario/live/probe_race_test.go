//go:build live

package live_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"histmig/internal/account/ledger"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

const (
	rivals = 4
	rounds = 3
	// overlapTime is how long a transaction stays open, for another session's statement to run into it.
	overlapTime = 4 * time.Second
)

const (
	leaseSQL = `UPDATE %s SET TOKEN = 'other', HOLDER = 'other', ACQUIRED_AT = CURRENT_TIMESTAMP(),
  EXPIRES_AT = DATEADD(MINUTE, %d, CURRENT_TIMESTAMP())`
	batchSQL = `INSERT INTO %s (EVENT_ID, EVENT_TIMESTAMP) SELECT SEQ8(), %s FROM TABLE(GENERATOR(ROWCOUNT => 20000))`
)

// during runs work while another session's statement is uncommitted, then commits that and waits for work.
// Statements merely sent together may not meet; these are sure to.
func (s *scratch) during(statement string, work func() error) {
	s.t.Helper()
	session := s.session()
	s.execIn(session, "BEGIN", statement)
	done := make(chan error, 1)
	go func() { done <- work() }()
	_ = snowflake.Pause(s.ctx, overlapTime) // an interrupt fails the COMMIT, and work too
	_, err := session.Exec(s.ctx, "COMMIT")
	s.must(errors.Join(err, <-done))
}

// contenders returns locks that each have a session open, and do not wait for a holder.
func (s *scratch) contenders() []ledger.Lock {
	s.t.Helper()
	locks := make([]ledger.Lock, rivals)
	for i := range locks {
		locks[i] = ledger.Lock{Account: s.newAccount(), Schema: s.schema,
			Actor:    ledger.Actor{Holder: fmt.Sprint("rival ", i)},
			Progress: terminal.NewProgress(io.Discard, false, s.login.Redact)}
		s.must(locks[i].Account.With(s.ctx, func(*snowflake.Session) error { return nil }))
	}
	return locks
}

// contend returns how many of the locks were held at once: a winner holds on until every other has won or given up.
func (s *scratch) contend(locks []ledger.Lock, relations snowflake.Relations) (int64, error) {
	var winners atomic.Int64
	var undecided sync.WaitGroup
	var group errgroup.Group
	undecided.Add(len(locks))
	for _, lock := range locks {
		group.Go(func() error {
			decided := sync.OnceFunc(undecided.Done)
			defer decided()
			err := lock.Hold(s.ctx, relations, func(context.Context, *ledger.Lease) error {
				winners.Add(1)
				decided()
				undecided.Wait()
				return nil
			})
			if err != nil && strings.Contains(err.Error(), "is locked by") {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return winners.Load(), err
}

func leaseRace(s *scratch) finding {
	table, made := s.schema.Object(ledger.LockTable), snowflake.Relations{ledger.LockTable: {}}
	for range rounds {
		for _, race := range []struct {
			of, setUp string
			relations snowflake.Relations
		}{
			{"a lock with no table yet", "DROP TABLE IF EXISTS " + table.String(), nil},
			{"a lapsed lease", fmt.Sprintf(leaseSQL, table, -10), made},
			{"a free lock", "UPDATE " + table.String() + " SET TOKEN = NULL", made},
		} {
			s.account.Renew()
			s.exec("%s", race.setUp)
			winners, err := s.contend(s.contenders(), race.relations)
			s.must(err)
			s.account.Renew()
			if rows := s.count("SELECT COUNT(*) FROM %s", table); winners != 1 || rows != 1 {
				return refuted.because("%d of %d took %s, whose table then had %d rows", winners, rivals, race.of, rows)
			}
		}
	}
	var winners int64
	locks := s.contenders()
	s.during(fmt.Sprintf(leaseSQL, table, 10), func() (err error) {
		winners, err = s.contend(locks, made)
		return err
	})
	if winners > 0 {
		return refuted.because("%d took the lock while another's taking of it was uncommitted", winners)
	}
	return confirmed.because("%d rivals in %d races, and none past an uncommitted winner", rivals, 3*rounds)
}

func mergesAtOnce(s *scratch) finding {
	c := s.stage("LOGIN_HISTORY", "PROBE_MERGE")
	merge := c.LoadSQL(s.everything())
	together := func(sessions []*snowflake.Session) error {
		var group errgroup.Group
		for _, session := range sessions {
			group.Go(func() error {
				_, err := session.Exec(s.ctx, merge)
				return err
			})
		}
		return group.Wait()
	}
	for round := range rounds + 1 {
		s.exec(batchSQL, c.Source, sqltext.Timestamp(s.ago(round+1)))
		sessions := make([]*snowflake.Session, rivals)
		for i := range sessions {
			sessions[i] = s.session()
		}
		how := "sent together"
		if round < rounds {
			s.must(together(sessions))
		} else {
			how = "sent while another was uncommitted"
			s.during(merge, func() error { return together(sessions) })
		}
		s.account.Renew()
		if got, want := s.count("SELECT COUNT(*) FROM %s", c.Table),
			s.count("SELECT COUNT(*) FROM %s", c.Source); got != want {
			return refuted.because("%d MERGEs %s left %d rows of %d", rivals, how, got, want)
		}
	}
	return confirmed.because("%d MERGEs in %d races, and behind an uncommitted one", rivals, rounds)
}
