package forget

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"histmig/internal/account/archive"
	"histmig/internal/account/erasure"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Erase writes the marker over the personal columns of one person's or one query's rows, in every archive, and records
// the order so that it holds for rows that come later. The receipt, if not nil, says what was done before a failure.
func Erase(ctx context.Context, r *run.Runner, whom Whom, order Order) (*Receipt, error) {
	start := func(j *job) work { return &eraser{job: j, whom: whom} }
	receipt, err := order.locked(ctx, r, chain.Erase, "Erases personal values", start)
	if err == nil && receipt.IsEmpty() {
		r.Progress.Warnf("no row was found to erase\n" +
			"Unless it was erased before, check the spelling. A user goes by their name, and not by their login name")
	}
	return receipt, err
}

// eraser is one erasure.
type eraser struct {
	*job
	whom Whom

	tenures  []tenure // of all users
	person   person
	wanted   chain.Whom
	copied   map[sqltext.Ident]int64
	erasure  erasure.Job
	inLedger []ledgerChange
}

func (e *eraser) plan(ctx context.Context, r *run.Runner) error {
	if err := e.choose(ctx, r); err != nil {
		return err
	}
	if err := e.checkHead(e.continues); err != nil {
		return err
	}
	if err := e.findSkipped(ctx, r); err != nil {
		return err
	}
	if e.isLocked {
		if err := e.copyWaiting(ctx, r); err != nil {
			return err
		}
	}
	if err := e.planArchives(ctx, r); err != nil {
		return err
	}
	if err := e.planLedger(ctx, r); err != nil {
		return err
	}
	e.receipt.Remains = e.remains()
	e.tally()
	return nil
}

// choose works out what the order is for.
func (e *eraser) choose(ctx context.Context, r *run.Runner) (err error) {
	if e.whom.Query != "" {
		e.wanted = chain.Whom{Query: e.whom.Query}
		return nil
	}
	e.person, err = e.identify(ctx, r)
	if err != nil {
		return err
	}
	e.wanted = e.orderFor(e.person)
	e.receipt.UserID = e.person.id
	for _, t := range e.person.tenures {
		if (Whom{User: t.name}).Mentions(e.order.Reason) {
			return errors.New("--reason holds another of the user's names, and the reason is kept for good\n" +
				"Give a ticket's number instead")
		}
		e.receipt.names = append(e.receipt.names, e.describe(t))
	}
	return nil
}

// isFor reports whether a recorded order is for the same person or query.
func (e *eraser) isFor(order *chain.Whom) bool {
	switch {
	case order == nil:
		return false
	case e.whom.Query != "":
		return strings.EqualFold(order.Query, e.whom.Query)
	case order.UserID != e.wanted.UserID || !order.Created.Equal(e.wanted.Created):
		return false
	}
	return order.UserID != 0 || len(order.Called(e.whom.User)) > 0
}

// continues reports whether an entry is from an earlier run of this very command.
func (e *eraser) continues(link chain.Link) bool {
	isItsOrder := func(first chain.Link) bool { return e.isFor(first.Whom) && first.At.Equal(link.At) }
	return link.Kind == chain.Erase && link.Reason == e.order.Reason && slices.ContainsFunc(e.chain, isItsOrder)
}

// planArchives carries out the person's earlier orders too: those know the names that USERS has lost to them.
func (e *eraser) planArchives(ctx context.Context, r *run.Runner) error {
	standing := filter(e.chain.Erased(), func(order chain.Whom) bool { return e.isFor(&order) })
	e.erasure = erasure.Job{
		State:    e.state,
		Chain:    e.chain,
		Head:     e.order.Head,
		Orders:   append(slices.Clip(standing), e.wanted),
		New:      &e.wanted,
		Reason:   e.order.Reason,
		Archives: e.archives,
		Refuse:   e.refuse,
		Mends:    e.isLocked && !r.DryRun && !e.isRestored(),
		Foresees: !e.isLocked,
	}
	if err := e.erasure.Plan(ctx, r); err != nil || !slices.ContainsFunc(e.chain, e.continues) {
		return err
	}
	covered, err := e.count(ctx, r, e.archives, standing...)
	e.tally()
	if covered == e.receipt.Rows {
		e.erasure.New = nil
	}
	return err
}

func (e *eraser) refuse(archive sqltext.Ident, broken []days.Date) error {
	return fmt.Errorf("%w\nIf those days only lack rows or values that the view has, mend them: %s",
		e.refusal(archive, broken), e.state.Suggest("verify --fix"))
}

// count returns how many rows some orders have yet to erase.
func (e *eraser) count(
	ctx context.Context, r *run.Runner, archives []*erasure.Archive, orders ...chain.Whom,
) (int64, error) {
	var total atomic.Int64
	err := readEach(ctx, r, archives, func(s snowflake.Reader, a *erasure.Archive) error {
		rows, err := a.Count(ctx, s, orders...)
		total.Add(rows)
		return err
	})
	return total.Load(), err
}

func (e *eraser) carryOut(ctx context.Context, r *run.Runner) error {
	err := e.erasure.CarryOut(ctx, r)
	e.chain = e.erasure.Chain
	e.tally()
	if run.Interrupted(ctx, err) {
		e.receipt.LedgerRows = 0
		return err
	}
	return errors.Join(err, e.eraseLedger(ctx, r))
}

func (e *eraser) tally() {
	var done []ArchiveReceipt
	for _, a := range e.archives {
		found := ArchiveReceipt{Name: a.Name, Rows: a.Rows, Days: a.Days, Columns: a.Columns()}
		found.RowsCopied = e.copied[a.Name] + a.Copied
		done = append(done, found.unless(a.Err))
	}
	e.receipt.tally(done)
}

// concerned returns the archives that can have such rows.
func (e *eraser) concerned() []*erasure.Archive {
	return filter(e.archives, func(a *erasure.Archive) bool { return a.Concerns(e.wanted) })
}

// copyWaiting brings in what the views already show, which a task would otherwise copy unerased.
func (e *eraser) copyWaiting(ctx context.Context, r *run.Runner) error {
	archives := e.concerned()
	waiting := make([][]archive.Slice, len(archives))
	err := readEach(ctx, r, archives, func(s snowflake.Reader, a *erasure.Archive) (err error) {
		waiting[slices.Index(archives, a)], err = e.waitingFor(ctx, s, a, r.SliceRows)
		return err
	})
	if err != nil {
		return err
	}
	copied := make([]int64, len(archives))
	err = run.Each(ctx, r, archives, func(r *run.Runner, a *erasure.Archive) (err error) {
		i := slices.Index(archives, a)
		if live := e.state.Archives[a.Name].Task; live != nil {
			if _, err := r.AwaitIdle(ctx, live, e.chosen.For(a.Archive).TaskTimeout); err != nil {
				return err
			}
		}
		batches := run.Batches(waiting[i], a.LoadSQL)
		copied[i], err = r.ExecBatches(ctx, a.Name.String(), "cannot copy to "+a.Table.String(), batches)
		return err
	}).Join(ctx)
	e.copied = map[sqltext.Ident]int64{}
	for i, a := range archives {
		e.copied[a.Name] = copied[i]
		if r.DryRun && len(waiting[i]) > 0 {
			r.Progress.Warnf("%s has rows waiting, which a run would copy and erase too\n"+
				"This preview does not count them, so do not run its script", a.Name)
		}
	}
	return err
}

// waitingFor fails for an archive that is being copied, and whose view cannot be asked.
func (e *eraser) waitingFor(
	ctx context.Context, s snowflake.Reader, a *erasure.Archive, size int64,
) ([]archive.Slice, error) {
	_, installed := e.state.Installed().Archive(a.Name)
	switch {
	case !installed, e.isRestored(), slices.Contains(e.chosen.Without, a.Name):
		return nil, nil
	case !a.HasSource():
		return nil, fmt.Errorf("nothing was erased, since %w", e.state.Usable(a.Copy))
	}
	return a.Waiting(ctx, s, size)
}
