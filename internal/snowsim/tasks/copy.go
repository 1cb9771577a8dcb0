package tasks

import "errors"

// CopyFrom gives a new scheduler the tasks and the history of another, in which no run may be under way.
func (s *Scheduler) CopyFrom(from *Scheduler) error {
	from.mu.Lock()
	defer from.mu.Unlock()
	if len(from.flights) > 0 || len(from.unreported) > 0 {
		return errors.New("a task is running: let it end before the account is copied")
	}
	s.mu.Lock()
	defer s.unlockChanged()
	s.account = from.account
	for _, e := range from.tasks {
		copied := *e
		copied.pending = e.pending.copy()
		copied.last = e.last.copy()
		s.tasks = append(s.tasks, &copied)
	}
	for _, run := range from.finished {
		s.finished = append(s.finished, run.copy())
	}
	return nil
}

func (r *Run) copy() *Run {
	if r == nil {
		return nil
	}
	return new(*r)
}
