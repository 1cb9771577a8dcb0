package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"

	"histmig/internal/terminal"
)

//go:embed page.html.tmpl
var pageTemplate string

type page struct {
	*Report
	Scope    []string
	Headline string
	Sections []pageSection
}

type pageSection struct {
	Title        string
	Verdict      Verdict
	Remarks      []string
	Figures      []figure
	Charts       []chart
	Months       sheet
	MonthClasses []string
	RankingText  string
	Ranking      sheet
}

// figure is a number that heads a section.
type figure struct{ Name, Value, Detail, Budget string }

func htmlFormat(r *Report) (string, error) {
	p := page{Report: r, Scope: r.coverage(), Headline: r.headline()}
	for _, s := range r.sections() {
		section := pageSection{
			Title:   s.kind.title,
			Verdict: s.Verdict,
			Remarks: r.remarks(s),
			Figures: s.figures(),
			Charts:  s.charts(),
			Months:  s.monthSheet(),
		}
		for _, month := range s.Months {
			section.MonthClasses = append(section.MonthClasses, month.class())
		}
		if s.Ranking != nil {
			section.RankingText = s.rankingText()
			section.Ranking = r.rankingSheet(s)
		}
		p.Sections = append(p.Sections, section)
	}
	escapers := template.FuncMap{"inline": terminal.Inline, "printable": terminal.Printable}
	parsed, err := template.New("page").Funcs(escapers).Parse(pageTemplate)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = parsed.Execute(&b, p)
	return b.String(), err
}

func (r *Report) headline() string {
	switch r.Verdict {
	case Missed:
		return "T" + strings.TrimPrefix(r.misses(), "t") + "."
	case Met:
		return fmt.Sprintf("The objective of %s was met in every complete month that had something to count.",
			r.goalsText())
	case NothingToJudge:
		return "There is no complete month to judge against the objective."
	}
	return ""
}

// figures returns the last complete month, all complete months together, and the month under way.
func (s *Section) figures() []figure {
	var figures []figure
	add := func(name string, failures, counted int64, budget string) {
		f := figure{Name: name, Detail: fmt.Sprintf("no %ss to count", s.kind.unit), Budget: budget}
		if counted > 0 {
			f.Value = percentText(percentOf(counted-failures, counted))
			f.Detail = fmt.Sprintf("%s of %s failed", terminal.Count(failures), terminal.Plural(counted, s.kind.unit))
		}
		figures = append(figures, f)
	}
	complete := s.completeMonths()
	if len(complete) > 1 {
		var failures, counted int64
		for _, p := range complete {
			failures += p.Failures
			counted += p.Counted
		}
		add(terminal.Plural(len(complete), "complete month"), failures, counted, "")
	}
	if len(complete) > 0 {
		last := complete[len(complete)-1]
		add(last.Month.format("January 2006"), last.Failures, last.Counted, last.budgetPhrase())
	}
	if last := s.Months[len(s.Months)-1]; !last.Complete {
		add(last.Month.format("January 2006")+", so far", last.Failures, last.Counted, last.budgetPhrase())
	}
	return figures
}

func (p Period) budgetPhrase() string {
	switch {
	case p.Budget == nil:
		return ""
	case p.overBudget():
		return fmt.Sprintf("%s over the budget of %s",
			terminal.Count(-p.Budget.Left), terminal.Count(p.Budget.Allowed))
	}
	return fmt.Sprintf("%s left of a budget of %s", terminal.Count(p.Budget.Left), terminal.Count(p.Budget.Allowed))
}
