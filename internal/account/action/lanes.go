package action

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"histmig/internal/snowflake"
)

// Lane is a list of actions for one session.
type Lane struct {
	Actions []Action
	// Err, once the lane has run, is why it stopped. A lane that has one from the start does nothing.
	Err error
	// Done is set when it has run to its end.
	Done bool
}

// Together runs lanes side by side. One that fails does not hold the others back.
type Together []*Lane

func (t Together) run(ctx context.Context, l *lane) error {
	var jobs []snowflake.Job
	for _, each := range t {
		if each.Err == nil && len(each.Actions) > 0 {
			jobs = append(jobs, func(ctx context.Context, s *snowflake.Session) error {
				each.Err = (&lane{runner: l.runner, session: s}).do(ctx, each.Actions)
				each.Done = each.Err == nil
				return nil
			})
		}
	}
	err := l.Account.Together(ctx, jobs...)
	return cmp.Or(context.Cause(ctx), errors.Join(t.errs(), err)) // after an interrupt, every lane would say the same
}

func (t Together) print(s *script) {
	for _, each := range t {
		if each.Err == nil {
			s.print(each.Actions)
		}
	}
	s.err = errors.Join(s.err, t.errs())
}

func (t Together) errs() (err error) {
	for _, each := range t {
		err = errors.Join(err, each.Err)
	}
	return err
}

// Once may stand in several lanes. Its actions run in the first that gets to it, and in no other if they succeed.
type Once struct {
	Actions []Action
	Done    bool

	mu      sync.Mutex
	printed bool
}

func (o *Once) run(ctx context.Context, l *lane) (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.Done {
		err = l.do(ctx, o.Actions)
		o.Done = err == nil
	}
	return err
}

func (o *Once) print(s *script) {
	if !o.printed {
		o.printed = true
		s.print(o.Actions)
	}
}
