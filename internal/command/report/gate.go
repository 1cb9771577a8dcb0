package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Failure says where the goal was missed, and where nobody can tell. It is nil without a goal.
func (r *Report) Failure() error { return errors.Join(r.missed(), r.undecided()) }

// undecided fails a gate that could not look. One that looked at a quiet month passes.
func (r *Report) undecided() error {
	if r.Verdict == "" {
		return nil
	}
	var causes []string
	hasLooked := false
	for _, s := range r.sections() {
		if !s.goal.isSet() {
			continue
		}
		hasLooked = hasLooked || slices.ContainsFunc(s.Months, Period.isWhole)
		if months := s.unjudged(r.request.Range); months != nil {
			causes = append(causes, "for "+strings.ToLower(s.kind.title)+" in "+monthList(months))
		}
	}
	const advice = "Choose months that the report shows as complete, with --from and --to"
	switch {
	case causes != nil:
		return fmt.Errorf("the objective could not be judged %s\n%s. To see whether a task has stalled, run: %s",
			strings.Join(causes, ", nor "), advice, r.scope.Suggest("status --check"))
	case !hasLooked:
		return errors.New("the objective could not be judged, since there is no complete month\n" + advice)
	case r.matchesNothing():
		return errors.New("the objective could not be judged, since nothing matches\nCheck --match")
	}
	return nil
}

// unjudged returns the months that the goal was meant for, and that could not be judged. An archive that was stopped on
// purpose has none, and neither has one that runs and has never had a row.
func (s *Section) unjudged(asked Range) []Month {
	if s.stopped || s.Oldest.IsZero() && !s.stalled && s.Lost == nil {
		return nil
	}
	complete := s.completeMonths()
	return s.monthsWhere(func(p Period) bool {
		isAfterComplete := len(complete) > 0 && p.Month > complete[len(complete)-1].Month
		switch {
		case p.isWhole():
			return p.isUnknown()
		case p.Lost, asked.To != 0:
			return true
		case isAfterComplete: // a range with an open end is expected to end in incomplete months
			return s.stalled
		}
		return asked.From != 0 || s.stalled && len(complete) == 0
	})
}
