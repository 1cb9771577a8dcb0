//go:build cgo

package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/sample"
)

// lazySample is a source's sample history. Most are made at first use, since most tests read few of the views.
type lazySample struct {
	make func(*Account) error

	mu     sync.Mutex
	madeAt time.Time
}

func newSample(history sample.History, view sample.View, source *entry) *lazySample {
	return &lazySample{make: func(a *Account) error {
		statements := append([]string{history.Insert(view, source.rows.name)}, a.forgetting(view, source)...)
		if err := a.store.Apply(a.open, statements...); err != nil {
			return fmt.Errorf("make up %s: %w", view, err)
		}
		return nil
	}}
}

// load makes the sample unless it has been made, and returns when it was.
func (s *lazySample) load(a *Account) (time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.madeAt.IsZero() {
		if err := s.make(a); err != nil {
			return time.Time{}, err
		}
		s.madeAt = time.Now()
	}
	return s.madeAt, nil
}

func (s *lazySample) isWaiting() bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.madeAt.IsZero()
}

// preload makes the sources' samples side by side, since DuckDB gives each statement's rows one core.
func (a *Account) preload(sources []*entry) error {
	var group errgroup.Group
	for _, source := range sources {
		if s := source.rows.sample; s != nil {
			group.Go(func() error { _, err := s.load(a); return err })
		}
	}
	return group.Wait()
}

// loadSample gives a source its sample history, as if it had been there from the start. Other tables need nothing.
func (x *execution) loadSample(e *entry) error {
	if e.rows == nil || e.rows.sample == nil {
		return nil
	}
	madeAt, err := e.rows.sample.load(x.Account)
	x.session.client.See(x.ctx, madeAt)
	return err
}

// expire deletes the rows that a source no longer keeps.
func (a *Account) expire(ctx context.Context, view sample.View) error {
	if err := a.reveal(ctx, view); err != nil {
		return err
	}
	source := a.catalog.get(sourceOf(view))
	if source == nil || source.rows == nil || source.rows.sample.isWaiting() || source.rows.unstaged.Load() {
		return nil
	}
	return a.store.Apply(ctx, a.forgetting(view, source)...)
}

// forgetting returns the statement, if any, that deletes a source's old rows. Those dated 1970 are unfinished, not old.
func (a *Account) forgetting(view sample.View, source *entry) []string {
	facts, now := view.Facts(), a.advanced.Load()
	i := source.column(facts.KeptFrom)
	if now == nil || i < 0 || facts.KeptDays == 0 {
		return nil
	}
	return []string{fmt.Sprintf("DELETE FROM %s WHERE %s < %s AND %[2]s >= TIMESTAMP '1971-01-01'",
		source.rows.name, source.columns[i].Stored, translate.Instant(now.AddDate(0, 0, -facts.KeptDays)))}
}
