package report

import (
	"fmt"
	"math"
	"strconv"

	"histmig/internal/terminal"
)

// A chart's frame, in the units of its viewBox.
const (
	chartWidth  = 900
	chartHeight = 222
	plotLeft    = 52
	plotRight   = 812
	plotTop     = 16
	plotBottom  = 170

	widestBar = 40
	// mostLabels is how many bars have room for a label each.
	mostLabels = 18
)

// chart is a bar for each month, laid out for SVG.
type chart struct {
	Title                              string
	Width, Height, Left, Right, Bottom int
	Grid                               []rule
	Limit                              *rule
	Bars                               []bar
}

type rule struct {
	Y           float64
	Name, Label string
}

type bar struct {
	X, Middle, Y, Width, Height float64
	Class, Tip                  string
	Value, Month, Year          string // labels; each is empty where there is no room or no need
}

// series is what a chart plots.
type series struct {
	title string
	value func(Period) (float64, string)
	unit  string
	// leastStep keeps the grid from marking fractions of a failure.
	leastStep             float64
	limit                 float64
	limitName, limitLabel string // empty for no line
}

// charts returns the failure rate against the objective and, if failures are capped, their number against the cap.
func (s *Section) charts() []chart {
	charts := []chart{s.rateSeries().draw(s.Months)}
	if s.goal.MaxErrors != nil {
		charts = append(charts, s.failureSeries().draw(s.Months))
	}
	return charts
}

func (s *Section) rateSeries() series {
	rate := series{
		title:     fmt.Sprintf("Share of %ss that failed", s.kind.unit),
		value:     func(p Period) (float64, string) { return *p.FailurePercent, percentText(p.FailurePercent) },
		unit:      "%",
		leastStep: 0.001,
	}
	if s.goal.Objective != nil {
		rate.limit, _ = s.goal.Objective.mayFail().Float64()
		rate.limitName = "Objective"
		rate.limitLabel = "≤ " + exact(s.goal.Objective.mayFail()) + "%"
	}
	return rate
}

func (s *Section) failureSeries() series {
	return series{
		title:      fmt.Sprintf("Number of %ss that failed", s.kind.unit),
		value:      func(p Period) (float64, string) { return float64(p.Failures), terminal.Count(p.Failures) },
		leastStep:  1,
		limit:      float64(*s.goal.MaxErrors),
		limitName:  "Limit",
		limitLabel: "≤ " + terminal.Count(*s.goal.MaxErrors),
	}
}

func (s series) draw(months []Period) chart {
	step, steps := s.scale(months)
	y := func(value float64) float64 {
		return tenths(plotBottom - value/(step*float64(steps))*(plotBottom-plotTop))
	}
	c := chart{
		Title:  s.title,
		Width:  chartWidth,
		Height: chartHeight,
		Left:   plotLeft,
		Right:  plotRight,
		Bottom: plotBottom,
		Bars:   s.bars(months, y),
	}
	for i := range steps + 1 {
		value := step * float64(i)
		label := strconv.FormatFloat(value, 'f', -1, 32) // 32 bits hide 0.30000000000000004
		c.Grid = append(c.Grid, rule{Y: y(value), Label: label + s.unit})
	}
	if s.limitName != "" {
		c.Limit = &rule{Y: y(s.limit), Name: s.limitName, Label: s.limitLabel}
	}
	return c
}

// bars takes y, which places a value in the frame.
func (s series) bars(months []Period, y func(float64) float64) []bar {
	slot := float64(plotRight-plotLeft) / float64(len(months))
	width := min(slot*0.7, widestBar)
	labelEvery := (len(months) + mostLabels - 1) / mostLabels
	labelledYear := ""
	var bars []bar
	for i, p := range months {
		value, label := 0.0, "no data"
		if p.Counted > 0 {
			value, label = s.value(p)
		}
		middle := plotLeft + slot*(float64(i)+0.5)
		b := bar{
			X:      tenths(middle - width/2),
			Middle: tenths(middle),
			Y:      y(value),
			Width:  tenths(width),
			Height: tenths(plotBottom - y(value)),
			Class:  p.class(),
			Tip:    p.Month.format("January 2006") + ": " + label,
		}
		if labelEvery == 1 {
			b.Value = label
		}
		if i%labelEvery == 0 {
			b.Month = p.Month.format("Jan")
			year := p.Month.format("2006")
			if year != labelledYear {
				b.Year = year
			}
			labelledYear = year
		}
		bars = append(bars, b)
	}
	return bars
}

// scale returns a round step, and the number of steps, five at most, that hold every bar and the limit.
func (s series) scale(months []Period) (step float64, steps int) {
	highest := s.limit
	for _, p := range months {
		if p.Counted > 0 {
			value, _ := s.value(p)
			highest = max(highest, value)
		}
	}
	if highest == 0 {
		return 1, 1
	}
	for power := s.leastStep; ; power *= 10 {
		for _, step := range []float64{power, 2 * power, 5 * power} {
			if highest <= 5*step {
				return step, int(math.Ceil(highest / step))
			}
		}
	}
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

// class is how the page colours a month.
func (p Period) class() string {
	switch {
	case !p.Complete:
		return "incomplete"
	case p.isWhole() && p.overBudget():
		return "missed"
	}
	return "complete"
}
