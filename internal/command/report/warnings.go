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
	if r.matchesNothing() {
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
	unknown := s.monthsWhere(Period.isUnknown)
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
	}
	return warnings
}

func (r *Report) matchesNothing() bool {
	return r.Match != "" && r.Loads.isEmpty() && r.Tasks.isEmpty()
}

func (p Period) isUnknown() bool { return p.Total > 0 && p.Unknown == p.Total }

func (s *Section) isEmpty() bool {
	return !slices.ContainsFunc(s.Months, func(p Period) bool { return p.Total > 0 })
}

func (r *Report) uncheckedText(s *Section) string {
	months := s.monthsWhere(func(p Period) bool { return p.Unchecked })
	if months == nil {
		return ""
	}
	return fmt.Sprintf("Never checked against the source: %s. "+
		"Snowflake no longer had all of that time when this archive was made, on %s, "+
		"so the figures count only what an earlier archive caught, and are not judged.",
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
