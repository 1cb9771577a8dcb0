package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"histmig/internal/terminal"
)

// absent stands for a figure that a month does not have.
const absent = "-"

const toTheMinute = "2006-01-02 15:04"

// percentText never rounds a failure away, nor a success.
func percentText(percent *float64) string {
	switch {
	case percent == nil:
		return absent
	case *percent > 0 && *percent < 0.005:
		return "<0.01%"
	case *percent < 100 && *percent >= 99.995:
		return ">99.99%"
	}
	return fmt.Sprintf("%.2f%%", *percent)
}

func changeText(points *float64) string {
	switch {
	case points == nil:
		return absent
	case math.Abs(*points) < 0.005:
		return "0.00"
	}
	return fmt.Sprintf("%+.2f", *points)
}

func (p Period) budgetText() string {
	if p.Budget == nil {
		return absent
	}
	return terminal.Count(p.Budget.Left) + " of " + terminal.Count(p.Budget.Allowed)
}

func (p Period) statusText() string {
	switch {
	case p.Lost:
		return "days lost"
	case !p.Complete:
		return "incomplete"
	case p.Unchecked:
		return "unchecked"
	case p.overBudget():
		return "MISSED"
	case p.Budget != nil:
		return "met"
	}
	return ""
}

// fullName is as Snowflake stores it, unquoted, so that it can be given to --match.
func (o Object) fullName() string {
	return cmp.Or(o.Database, "?") + "." + cmp.Or(o.Schema, "?") + "." + cmp.Or(o.Name, "?")
}

func (g Goal) goalText() string {
	var parts []string
	if g.Objective != nil {
		parts = append(parts, g.Objective.String()+"% successful")
	}
	if g.MaxErrors != nil {
		parts = append(parts, "at most "+terminal.Plural(*g.MaxErrors, "failure"))
	}
	return strings.Join(parts, " and ")
}

func (r *Report) hasOneGoal() bool { return r.Loads.goal.goalText() == r.Tasks.goal.goalText() }

func (r *Report) goalsText() string {
	if r.hasOneGoal() {
		return r.Loads.goal.goalText()
	}
	var parts []string
	for _, s := range r.sections() {
		if s.goal.isSet() {
			parts = append(parts, s.goal.goalText()+" for "+strings.ToLower(s.kind.title))
		}
	}
	return strings.Join(parts, ", and ")
}

// coverage returns the sentences that say what the report covers.
func (r *Report) coverage() []string {
	now := r.Now.In(r.zone).Format(toTheMinute)
	lines := []string{fmt.Sprintf("From %s at %s, with months in %s.", r.Schema, now, r.Timezone)}
	if r.Match != "" {
		lines = append(lines, fmt.Sprintf(`Only names that match "%s".`, r.Match))
	}
	if r.Verdict != "" {
		lines = append(lines, "Objective: "+r.goalsText()+", each month.")
	}
	return lines
}

// remarks returns the sentences that follow a section's table.
func (r *Report) remarks(s *Section) []string {
	var lines []string
	if s.Verdict != "" {
		lines = append(lines, s.verdictText())
	}
	if text := r.uncheckedText(s); text != "" {
		lines = append(lines, text)
	}
	if s.Lost != nil {
		lines = append(lines, s.lostText())
	}
	if s.stalled {
		lines = append(lines, r.staleness(s))
	}
	return lines
}

func (s *Section) verdictText() string {
	all := s.judgedMonths()
	missed := s.missedMonths()
	idle := len(s.monthsWhere(Period.isWhole)) - len(all)
	rest := ""
	if idle > 0 {
		rest = fmt.Sprintf(" Another %d had no %s to count.", idle, s.kind.unit)
	}
	switch {
	case len(missed) > 0:
		return fmt.Sprintf("Missed in %d of %s: %s.%s",
			len(missed), terminal.Plural(len(all), "complete month"), monthList(missed), rest)
	case len(all) == 1:
		return fmt.Sprintf("Met in 1 complete month, %s.%s", all[0], rest)
	case len(all) > 1:
		return fmt.Sprintf("Met in %d complete months, %s to %s.%s", len(all), all[0], all[len(all)-1], rest)
	case idle > 0:
		return fmt.Sprintf("Nothing to judge: no complete month has a %s to count.", s.kind.unit)
	}
	return "Nothing to judge: there is no complete month."
}

// missed says where the goal was missed, or is nil.
func (r *Report) missed() error {
	if r.Verdict != Missed {
		return nil
	}
	month := r.lastMiss()
	if r.request.Top > 0 && r.request.From == month && r.request.To == month {
		return errors.New(r.misses()) // this is the report that the hint would name
	}
	match := ""
	if r.Match != "" {
		match = " --match=" + terminal.ShellWord(r.Match)
	}
	ranking := r.scope.Suggest("report --by object --from %s --to %[1]s%s", month, match)
	return fmt.Errorf("%s\nTo see what failed in %s, run: %s", r.misses(), month, ranking)
}

// misses says which sections missed the goal, and when.
func (r *Report) misses() string {
	var parts []string
	for _, s := range r.sections() {
		if missed := s.missedMonths(); len(missed) > 0 {
			part := "by " + strings.ToLower(s.kind.title) + " in " + monthList(missed)
			if len(parts) == 0 || !r.hasOneGoal() {
				part = "the objective of " + s.goal.goalText() + " was missed " + part
			}
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", and ")
}

func monthList(months []Month) string {
	names := make([]string, len(months))
	for i, m := range months {
		names[i] = m.String()
	}
	return strings.Join(names, ", ")
}

func (s *Section) span() string { return spanText(s.Months[0].Month, s.Months[len(s.Months)-1].Month) }

func spanText(first, last Month) string {
	if first == last {
		return first.String()
	}
	return fmt.Sprintf("%s to %s", first, last)
}

func (s *Section) rankingText() string {
	if s.Ranking.Failing == 0 {
		return fmt.Sprintf("No %s had a failure, %s.", s.kind.object, s.span())
	}
	text := fmt.Sprintf("%s had failures, %s.", terminal.Plural(s.Ranking.Failing, s.kind.object), s.span())
	if listed := len(s.Ranking.Objects); int64(listed) < s.Ranking.Failing {
		text += fmt.Sprintf(" The worst %d:", listed)
	}
	return text
}
