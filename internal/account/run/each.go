package run

import (
	"cmp"
	"context"
	"errors"

	"histmig/internal/snowflake"
)

// Errors has, for each item of an Each, why its work failed or never started. It is nil for work that was done.
type Errors []error

// Join returns them as one error. After an interrupt it returns just that, since every item would say the same.
func (errs Errors) Join(ctx context.Context) error {
	return cmp.Or(context.Cause(ctx), errors.Join(errs...))
}

// Each works on the items side by side, usually an archive each, and one that fails holds no other back. Work must use
// the Runner that it is given, which has a session of its own. A script has the items' statements in the items' order.
func Each[T any](ctx context.Context, r *Runner, items []T, work func(*Runner, T) error) Errors {
	errs := make(Errors, len(items))
	lanes := make([]Runner, len(items))
	for i := range lanes {
		lanes[i] = *r
		if r.script != nil {
			lanes[i].script = &script{}
		}
	}
	r.sideBySide(ctx, errs, func(i int, s *snowflake.Session) error {
		lanes[i].session = s
		return work(&lanes[i], items[i])
	})
	if r.script != nil {
		for _, lane := range lanes {
			r.script.parts = append(r.script.parts, lane.script.parts...)
		}
	}
	return errs
}

// Step is a part of a command's work.
type Step func(context.Context, *Runner) error

// Together is Each for steps of different kinds. A script takes them in order, so that a statement which several
// of them would send is printed in the same place each time.
func (r *Runner) Together(ctx context.Context, steps ...Step) Errors {
	if r.script == nil {
		return Each(ctx, r, steps, func(r *Runner, step Step) error { return step(ctx, r) })
	}
	errs := make(Errors, len(steps))
	for i, step := range steps {
		errs[i] = step(ctx, r)
	}
	return errs
}

// sideBySide calls work once for each place in errs, and puts its error there.
func (r *Runner) sideBySide(ctx context.Context, errs Errors, work func(int, *snowflake.Session) error) {
	if len(errs) == 0 {
		return
	}
	if r.account == nil {
		for i := range errs {
			errs[i] = work(i, nil)
		}
		return
	}
	started := make([]bool, len(errs))
	jobs := make([]snowflake.Job, len(errs))
	for i := range jobs {
		jobs[i] = func(_ context.Context, s *snowflake.Session) error {
			started[i] = true
			errs[i] = work(i, s)
			return nil
		}
	}
	r.showWrites()
	noSession := r.account.Together(ctx, jobs...)
	r.showWrites()
	for i := range errs {
		if !started[i] {
			errs[i] = noSession
		}
	}
}
