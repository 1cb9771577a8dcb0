package report

import (
	"fmt"
	"math"
)

// peak returns the first month with the highest failure rate. It is nil if nothing failed.
func (s *Section) peak() *Period {
	var peak *Period
	for i, p := range s.Months {
		if p.Failures > 0 && (peak == nil || *p.FailurePercent > *peak.FailurePercent) {
			peak = &s.Months[i]
		}
	}
	return peak
}

// trendText draws a mark for each month: the lowest for no failure at all, a dot for no rate.
// The highest stands for the worst month, or for what the objective allows if that is more.
func (s *Section) trendText() string {
	levels := []rune("▁▂▃▄▅▆▇█")
	peak := s.peak()
	var marks []rune
	var full float64
	if s.goal.Objective != nil {
		full, _ = s.goal.Objective.mayFail().Float64()
	}
	for _, p := range s.Months {
		switch {
		case p.FailurePercent == nil:
			marks = append(marks, '·')
		case p.Failures == 0:
			marks = append(marks, levels[0])
		default:
			share := *p.FailurePercent / max(full, *peak.FailurePercent)
			marks = append(marks, levels[int(math.Ceil(share*float64(len(levels)-1)))])
		}
	}
	text := fmt.Sprintf("%s  %s", string(marks), s.span())
	if peak != nil {
		text += fmt.Sprintf(", highest %s in %s", percentText(peak.FailurePercent), peak.Month)
	}
	return text
}
