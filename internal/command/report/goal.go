package report

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// Objective is the percentage that must succeed. It is exact: in floats, 1 failure in 1,000 would miss 99.9.
type Objective struct{ percent *big.Rat }

var decimal = regexp.MustCompile(`^\d{1,3}(\.\d{1,12})?$`)

// ParseObjective reads a percentage, with or without its sign.
func ParseObjective(text string) (*Objective, error) {
	digits := strings.TrimSuffix(strings.TrimSpace(text), "%")
	if decimal.MatchString(digits) {
		percent, _ := new(big.Rat).SetString(digits)
		if percent.Sign() > 0 && percent.Cmp(big.NewRat(100, 1)) <= 0 {
			return &Objective{percent}, nil
		}
	}
	return nil, fmt.Errorf("%q is not a percentage above 0 and up to 100: "+
		"write the share that must succeed, as 99.5", text)
}

func (o *Objective) String() string { return exact(o.percent) }

// MarshalJSON writes the percentage as a number.
func (o *Objective) MarshalJSON() ([]byte, error) { return []byte(o.String()), nil }

// looksLikeFraction reports that 0.995 may have been typed for 99.5.
func (o *Objective) looksLikeFraction() bool { return o.percent.Cmp(big.NewRat(1, 1)) <= 0 }

// mayFail returns the percentage that may fail.
func (o *Objective) mayFail() *big.Rat { return new(big.Rat).Sub(big.NewRat(100, 1), o.percent) }

// allows returns the most failures among counted that still meet the objective.
func (o *Objective) allows(counted int64) int64 {
	share := new(big.Rat).Mul(o.mayFail(), big.NewRat(counted, 100))
	return new(big.Int).Quo(share.Num(), share.Denom()).Int64()
}

func exact(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return r.FloatString(digits)
}

// Goals is a Goal for loads and tasks alike, and an objective for either that replaces the common one.
type Goals struct {
	Goal
	LoadObjective *Objective `json:"load_objective,omitempty"`
	TaskObjective *Objective `json:"task_objective,omitempty"`
}

func (g Goal) with(objective *Objective) Goal {
	return Goal{cmp.Or(objective, g.Objective), g.MaxErrors}
}

// Goal is what each month of a section must meet. Either part may be nil.
type Goal struct {
	Objective *Objective `json:"objective,omitempty"`
	MaxErrors *int64     `json:"max_errors,omitempty"`
}

// Budget is the failures that a month may have. Left is negative if it had more.
type Budget struct {
	Allowed int64 `json:"allowed"`
	Left    int64 `json:"left"`
}

// Verdict says how the complete months stand against the goal. It is empty without a goal.
type Verdict string

// The verdicts.
const (
	Met            Verdict = "met"
	Missed         Verdict = "missed"
	NothingToJudge Verdict = "nothing_to_judge"
)

func (g Goal) isSet() bool { return g.Objective != nil || g.MaxErrors != nil }

// budget goes by the stricter part of the goal. It is nil without a goal, and for a month with nothing to count.
func (g Goal) budget(c Counts) *Budget {
	if !g.isSet() || c.Counted == 0 {
		return nil
	}
	var allowed int64
	switch {
	case g.Objective == nil:
		allowed = *g.MaxErrors
	case g.MaxErrors == nil:
		allowed = g.Objective.allows(c.Counted)
	default:
		allowed = min(*g.MaxErrors, g.Objective.allows(c.Counted))
	}
	return &Budget{Allowed: allowed, Left: allowed - c.Failures}
}

func (p Period) overBudget() bool { return p.Budget != nil && p.Budget.Left < 0 }

// isWhole reports that the month's figures can be judged.
func (p Period) isWhole() bool { return p.Complete && !p.Unchecked }

// judgedMonths returns those that the goal applies to.
func (s *Section) judgedMonths() []Month {
	return s.monthsWhere(func(p Period) bool { return p.isWhole() && p.Budget != nil })
}

func (s *Section) missedMonths() []Month {
	return s.monthsWhere(func(p Period) bool { return p.isWhole() && p.overBudget() })
}

// lastMiss returns the latest month in which loads or tasks missed their goal.
func (r *Report) lastMiss() Month {
	return slices.Max(slices.Concat(r.Loads.missedMonths(), r.Tasks.missedMonths()))
}

// judge gives each section its verdict, and the whole the one that says most.
func (r *Report) judge() {
	r.Loads.judge()
	r.Tasks.judge()
	for _, verdict := range []Verdict{Missed, Met, NothingToJudge} {
		if r.Loads.Verdict == verdict || r.Tasks.Verdict == verdict {
			r.Verdict = verdict
			return
		}
	}
}

// judge gives each month its budget, and the section its verdict.
func (s *Section) judge() {
	if !s.goal.isSet() {
		return
	}
	for i := range s.Months {
		s.Months[i].Budget = s.goal.budget(s.Months[i].Counts)
	}
	switch {
	case len(s.missedMonths()) > 0:
		s.Verdict = Missed
	case len(s.judgedMonths()) > 0:
		s.Verdict = Met
	default:
		s.Verdict = NothingToJudge
	}
}
