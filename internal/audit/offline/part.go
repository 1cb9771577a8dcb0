package offline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
)

// What all cores together may hold: of the files' pages, and of the hashes that wait to be sorted.
const (
	pageBudget      = 64 << 20
	treeBudget      = 20 << 20
	largestTree     = 10 << 20
	treeBytesPerRow = 100
)

// reader reads files on every core, as far as the budgets allow.
type reader struct {
	root                *os.Root
	cores, pages, trees *semaphore.Weighted
}

func newReader(root *os.Root) *reader {
	return &reader{root, semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))), semaphore.NewWeighted(pageBudget), semaphore.NewWeighted(treeBudget)}
}

func holding(ctx context.Context, budget *semaphore.Weighted, n int64, work func() error) error {
	if budget.Acquire(ctx, n) != nil {
		return context.Cause(ctx)
	}
	defer budget.Release(n)
	return work()
}

// sums gathers the hashes of a part's rows from all of its files.
type sums struct {
	mu   sync.Mutex
	tree digest.Tree
}

type hashedRow struct {
	date days.Date
	hash digest.Hash
}

// troubleError is a failure of this machine's, which says nothing about the export.
type troubleError struct{ error }

func (s *sums) add(rows []hashedRow) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, row := range rows {
		if err := s.tree.Add(row.date, row.hash); err != nil {
			return troubleError{err}
		}
	}
	return nil
}

func wasSealed(seals *chain.Seals, day manifest.Day) bool {
	seal := seals.Day(day.Date)
	for seal != nil && seal.Sum != day.Sum {
		seal = seal.Was
	}
	return seal != nil
}

func (r *reader) checkPart(ctx context.Context, p *manifest.Part, seals *chain.Seals) (faults manifest.Faults, err error) {
	fault := func(cause string, dates ...days.Date) {
		faults.Add(manifest.Fault{Archive: p.Archive, Days: dates, Cause: cause, Advice: otherCopy})
	}
	for _, name := range p.Lacks {
		fault(name+" is missing", p.Dates()...)
	}
	if faults != nil {
		return faults, nil
	}
	var rows int64
	for _, day := range p.Days {
		rows += day.Rows
	}
	var found map[days.Date]digest.Sum
	damage := make([]error, len(p.Files))
	err = holding(ctx, r.trees, min(rows*treeBytesPerRow, largestTree), func() (err error) {
		found, err = r.sumUp(ctx, p, seals, damage)
		return err
	})
	for i, f := range p.Files {
		if damage[i] != nil {
			fault(fmt.Sprintf("%s cannot be used: %.300s", f.Path, damage[i]), p.Dates()...)
		}
	}
	for _, day := range p.Days {
		switch {
		case !wasSealed(seals, day):
			fault("a manifest gives a digest that the chain does not accept", day.Date)
		case found != nil && found[day.Date] != day.Sum:
			fault("the values in "+p.Folder()+" are not those that were sealed", day.Date)
		}
	}
	return faults, err
}

// sumUp returns no sums if a file is damaged.
func (r *reader) sumUp(ctx context.Context, p *manifest.Part, seals *chain.Seals, damage []error) (found map[days.Date]digest.Sum, err error) {
	var all sums
	defer func() { err = errors.Join(err, all.tree.Close()) }()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range p.Files {
		group.Go(func() error {
			err := holding(ctx, r.cores, 1, func() error { return r.readFile(ctx, layout{p, seals.DatedBy}, f, &all) })
			if errors.As(err, new(troubleError)) || errors.Is(err, os.ErrPermission) {
				return fmt.Errorf("cannot check %s: %w", f.Path, err)
			}
			damage[i] = err
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil || slices.ContainsFunc(damage, func(err error) bool { return err != nil }) {
		return nil, err
	}
	return all.tree.Sums()
}
