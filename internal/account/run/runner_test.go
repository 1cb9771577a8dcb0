package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"histmig/internal/account/inspect"
	"histmig/internal/account/inspect/inspecttest"
	"histmig/internal/account/ledger"
	"histmig/internal/terminal"
)

func dryRunner(state *inspect.State) *Runner {
	progress := terminal.NewProgress(io.Discard, false, func(text string) string { return text })
	return New(state.Scope, Options{DryRun: true}, nil, progress)
}

func TestNothingIsWrittenWithoutTheLock(t *testing.T) {
	err := dryRunner(inspecttest.Deployed()).Exec(t.Context(), Statement{SQL: "DROP TABLE T"})
	if !errors.Is(err, errReadsOnly) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedCheckComesBeforeTheWork(t *testing.T) {
	state := inspecttest.Deployed()
	unfit := errors.New("unfit")
	_, err := dryRunner(state).LockedAfter(t.Context(), state, Change{
		Check: func(*inspect.State) error { return unfit },
		Work:  func(context.Context, *Runner, *inspect.State) error { return errors.New("it worked") },
	})
	if !errors.Is(err, unfit) {
		t.Errorf("got %v", err)
	}
}

func TestADryRunAsksNobodyAndHasNoScriptForNoWork(t *testing.T) {
	state := inspecttest.Empty()
	script, err := dryRunner(state).LockedAfter(t.Context(), state, Change{
		Ask:  func(context.Context, *inspect.State) error { return errors.New("it asked") },
		Work: func(context.Context, *Runner, *inspect.State) error { return nil },
	})
	if script != "" || err != nil {
		t.Errorf("got %q, %v", script, err)
	}
}

func TestAnItemThatFailsHoldsNoOtherBack(t *testing.T) {
	state := inspecttest.Deployed()
	broken := errors.New("broken")
	var errs Errors
	work := func(ctx context.Context, r *Runner, _ *inspect.State) error {
		errs = Each(ctx, r, []string{"A", "B", "C"}, func(r *Runner, item string) error {
			if item == "B" {
				return broken
			}
			r.Comment("%s\nDROP TABLE T", item)
			return r.Exec(ctx, Statement{SQL: "SELECT " + item})
		})
		return nil
	}
	script, _ := dryRunner(state).LockedAfter(t.Context(), state, Change{Work: work})
	if !strings.HasSuffix(script, "\n-- A\n-- DROP TABLE T\nSELECT A;\n\n-- C\n-- DROP TABLE T\nSELECT C;\n") {
		t.Errorf("the script is:\n%s", script)
	}
	if !slices.Equal(errs, Errors{nil, broken, nil}) {
		t.Errorf("the errors are %v", errs)
	}
}

func TestWhatWasSuspendedIsResumedOnlyWithTheLock(t *testing.T) {
	for _, c := range []struct {
		cause, restoreErr error
		want              string
		resumed           bool
	}{
		{context.Canceled, nil, "<nil>", true},
		{context.Canceled, errors.New("no"), "a task is started, but may have its new definition: no", true},
		{ledger.ErrLockLost, nil, "the tasks may be left suspended", false},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(c.cause)
		resumed := false
		restore := func(context.Context, *Runner) error { return c.restoreErr }
		resume := func(ctx context.Context, _ *Runner) error {
			resumed = ctx.Err() == nil
			return nil
		}
		err := dryRunner(inspecttest.Deployed()).PutBack(ctx, c.cause, func(context.Context) (Suspended, error) {
			return Suspended{All: "the tasks", One: "a task", Restore: []Step{restore}, Resume: []Step{resume}}, nil
		})
		if fmt.Sprint(err) != c.want || resumed != c.resumed {
			t.Errorf("after %v: got %v, resumed %t", c.cause, err, resumed)
		}
	}
}
