package offline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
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

const useOtherCopy = "Download the export again. If the stage has the same fault, " +
	"remove the damaged files there, and run export, which writes those days anew"

// reader reads files on every core, as far as the budgets allow.
type reader struct {
	root                *os.Root
	cores, pages, trees *semaphore.Weighted
}

func newReader(root *os.Root) *reader {
	return &reader{
		root:  root,
		cores: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
		pages: semaphore.NewWeighted(pageBudget),
		trees: semaphore.NewWeighted(treeBudget),
	}
}

// within does work once the budget has that much to spare.
func within(ctx context.Context, budget *semaphore.Weighted, amount int64, work func() error) error {
	if budget.Acquire(ctx, amount) != nil {
		return context.Cause(ctx)
	}
	defer budget.Release(amount)
	return work()
}

// machineError is a failure or a limit of this machine's, which says nothing about the export.
type machineError struct{ error }

// sharedTree gathers the hashes of a part's rows from all of its files.
type sharedTree struct {
	mu   sync.Mutex
	tree digest.Tree
}

type hashedRow struct {
	date days.Date
	hash digest.Hash
}

func (s *sharedTree) add(rows []hashedRow) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, row := range rows {
		if err := s.tree.Add(row.date, row.hash); err != nil {
			return machineError{err}
		}
	}
	return nil
}

type partFaults map[*manifest.Part]manifest.Faults

func (r *reader) checkParts(
	ctx context.Context, parts []*manifest.Part, survey *manifest.Survey, seals chain.Archives,
) (partFaults, error) {
	found := make([]manifest.Faults, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, part := range parts {
		for _, path := range survey.Missing(part) {
			found[i].Add(faultOf(part, path+" is missing", part.Days.Dates()...))
		}
		if survey.IsWhole(part) {
			group.Go(func() (err error) {
				found[i], err = r.checkPart(ctx, part, seals.Of(part.Archive))
				return err
			})
		}
	}
	err := group.Wait()
	faults := partFaults{}
	for i, part := range parts {
		faults[part] = found[i]
	}
	return faults, err
}

func faultOf(part *manifest.Part, cause string, dates ...days.Date) manifest.Fault {
	return manifest.Fault{Archive: part.Archive, Days: dates, Cause: cause, Advice: useOtherCopy}
}

func (r *reader) checkPart(ctx context.Context, part *manifest.Part, seals *chain.Seals) (manifest.Faults, error) {
	var sums map[days.Date]digest.Sum
	var faults manifest.Faults
	err := within(ctx, r.trees, min(part.Days.Rows()*treeBytesPerRow, largestTree), func() (err error) {
		sums, faults, err = r.sumUp(ctx, layout{part, seals.DatedBy})
		return err
	})
	readable := len(faults) == 0
	for _, day := range part.Days {
		switch {
		case !wasEverSealed(seals, day):
			faults.Add(faultOf(part, "a manifest gives a digest that the chain does not accept", day.Date))
		case readable && sums[day.Date] != day.Sum:
			faults.Add(faultOf(part, "the values in "+part.Folder()+" are not those that were sealed", day.Date))
		}
	}
	return faults, err
}

func wasEverSealed(seals *chain.Seals, day manifest.DaySum) bool {
	for seal := seals.Day(day.Date); seal != nil; seal = seal.Was {
		if seal.Sum == day.Sum {
			return true
		}
	}
	return false
}

// sumUp returns the sums of a part's days, or else a fault for each file that is damaged.
func (r *reader) sumUp(ctx context.Context, l layout) (_ map[days.Date]digest.Sum, faults manifest.Faults, err error) {
	var hashes sharedTree
	defer func() { err = errors.Join(err, hashes.tree.Close()) }()
	damage := make([]error, len(l.Files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range l.Files {
		group.Go(func() error {
			err := within(ctx, r.cores, 1, func() error { return r.readFile(ctx, l, file, &hashes) })
			if errors.As(err, new(machineError)) || errors.Is(err, os.ErrPermission) {
				return fmt.Errorf("cannot check %s: %w", file.Path, err)
			}
			damage[i] = err
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	for i, file := range l.Files {
		if damage[i] != nil {
			cause := fmt.Sprintf("%s cannot be used: %.300s", file.Path, damage[i])
			faults.Add(faultOf(l.Part, cause, l.Days.Dates()...))
		}
	}
	if len(faults) > 0 {
		return nil, faults, nil
	}
	sums, err := hashes.tree.Sums()
	return sums, nil, err
}
