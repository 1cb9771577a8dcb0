package report

import (
	"fmt"
	"slices"
	"time"

	"histmig/internal/migration"
)

// warnings returns what could make a reader trust the figures, or a passing gate, too much.
func (r *Report) warnings() []string {
	warnings := slices.Concat(
		fractionWarnings("--objective", r.Objective),
		fractionWarnings("--load-objective", r.LoadObjective),
		fractionWarnings("--task-objective", r.TaskObjective),
		r.sectionWarnings(&r.Loads),
		r.sectionWarnings(&r.Tasks),
	)
	if r.Match != "" && r.Loads.isEmpty() && r.Tasks.isEmpty() {
		warnings = append(warnings, fmt.Sprintf("no table or task in these months matches %q", r.Match))
	}
	return warnings
}

func fractionWarnings(flag string, objective *Objective) []string {
	if objective == nil || !objective.looksLikeFraction() {
		return nil
	}
	mayFail := exact(objective.mayFail())
	return []string{fmt.Sprintf("%s is a percentage, so %s lets %s%% fail", flag, objective, mayFail)}
}

func (r *Report) sectionWarnings(s *Section) []string {
	var warnings []string
	warnf := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	check := r.scope.Suggest("status --check")
	unknown := s.monthsWhere(func(p Period) bool { return p.Total > 0 && p.Unknown == p.Total })
	if unknown != nil {
		warnf("%s: every outcome in %s is unknown. Look for its column among the excluded ones: %s",
			s.kind.title, unknown[0], check)
	}
	if s.stalled {
		warnf("%s See: %s", r.staleness(s), check)
	}
	if s.monthsWhere(func(p Period) bool { return p.Lost }) != nil {
		warnf("%s: %s", s.kind.title, s.lostText())
	}
	if text := r.uncheckedText(s); text != "" {
		warnf("%s: %s", s.kind.title, text)
	}
	if s.Verdict == NothingToJudge {
		warnf("%s: %s", s.kind.title, s.verdictText())
	} else if months := s.unjudged(r.request.Range); months != nil {
		warnf("%s: the range has incomplete months, which were not judged: %s.", s.kind.title, monthList(months))
	}
	return warnings
}

func (s *Section) isEmpty() bool {
	return !slices.ContainsFunc(s.Months, func(p Period) bool { return p.Total > 0 })
}

// unjudged returns the months that were asked for by name and could not be judged. A range with an open end is
// expected to end in incomplete ones.
func (s *Section) unjudged(asked Range) []Month {
	complete := s.completeMonths()
	if len(complete) == 0 || !s.goal.isSet() || asked.From == 0 && asked.To == 0 {
		return nil
	}
	return s.monthsWhere(func(p Period) bool { return !p.Complete && (asked.To != 0 || p.Month < complete[0].Month) })
}

func (r *Report) uncheckedText(s *Section) string {
	months := s.monthsWhere(func(p Period) bool { return p.Unchecked })
	if months == nil {
		return ""
	}
	return fmt.Sprintf("Never checked against the source: %s. "+
		"Snowflake no longer had all of that time when this archive was made, on %s, "+
		"so the figures count only what an earlier archive caught.",
		spanText(months[0], months[len(months)-1]), s.created.In(r.zone).Format(time.DateOnly))
}

func (s *Section) lostText() string {
	return fmt.Sprintf("Lost for good: %s. The archive stood still for longer than Snowflake remembers, "+
		"so the months of those days are never complete, and are not judged.", s.Lost)
}

func (r *Report) staleness(s *Section) string {
	task := migration.Archive{Name: s.kind.archive}.Task()
	if s.LastSuccess.IsZero() {
		return fmt.Sprintf("No successful run of %s can be seen, so no month is complete.", task)
	}
	return fmt.Sprintf("%s last succeeded on %s, so the months since are incomplete.",
		task, s.LastSuccess.In(r.zone).Format(time.DateOnly))
}
