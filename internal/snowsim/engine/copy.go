//go:build cgo

package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
)

// Copy returns an account with all that this one has committed, which must be at rest: no statement or run under way.
// Of the options it reads Clock, Access and Stages, to which it copies the stages' files.
func (a *Account) Copy(ctx context.Context, options Options) (*Account, error) {
	rows, err := a.store.Copy(ctx)
	if err != nil {
		return nil, err
	}
	options.Light = a.light
	c := newAccount(options, rows)
	c.parameters.Store(a.parameters.Load())
	c.advanced.Store(a.advanced.Load())
	c.ids.Store(a.ids.Load())
	c.pace.Store(a.pace.Load())
	c.arrivals.copyFrom(&a.arrivals)
	c.copyCatalog(a)
	if err := os.CopyFS(c.stages, os.DirFS(a.stages)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(fmt.Errorf("copy the stages: %w", err), c.Close())
	}
	if err := c.scheduler.CopyFrom(a.scheduler); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (a *Account) copyCatalog(from *Account) {
	from.defining.Lock()
	defer from.defining.Unlock()
	from.catalog.mu.RLock()
	defer from.catalog.mu.RUnlock()
	for _, e := range from.catalog.entries {
		a.catalog.put(e.withOwnStorage())
	}
	for _, d := range from.dropped {
		d.entry = d.withOwnStorage()
		a.dropped = append(a.dropped, d)
	}
}

func (e *entry) withOwnStorage() *entry {
	if e.rows == nil {
		return e
	}
	c := e.copy()
	c.rows = &storage{name: e.rows.name, sample: e.rows.sample.copy()}
	c.rows.unstaged.Store(e.rows.unstaged.Load())
	for file, loaded := range e.rows.loaded.Range {
		c.rows.loaded.Store(file, loaded)
	}
	return c
}

func (s *lazySample) copy() *lazySample {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return &lazySample{make: s.make, madeAt: s.madeAt}
}

func (q *arrivals) copyFrom(from *arrivals) {
	from.mu.Lock()
	defer from.mu.Unlock()
	q.queued = slices.Clone(from.queued)
	q.real = maps.Clone(from.real)
}
