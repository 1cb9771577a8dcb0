package cli

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"histmig/internal/account/run"
	"histmig/internal/command/report"
)

func reportCommand() command {
	return command{
		name: "report", group: groupLook,
		summary: "show the monthly error rates of loads and tasks",
		description: `histmig report                               the last 12 complete months, and the months since
histmig report --by object                   the worst tables and tasks, with their latest error
histmig report --objective 99.5 --months 1   exit 3 if the last complete month missed 99.5%
histmig report --from 2026-01 --to 2026-03 --load-objective 99.9 --task-objective 99
histmig report --format html > errors.html   one page with charts

It writes nothing and takes no lock. An objective that cannot be judged fails too.`,
		options: append([]option{
			{
				name: "months", value: "N",
				usage: "the N months up to the last complete one; later ones are shown too", fallback: "12",
			},
			{name: "from", value: "MONTH", usage: "the first MONTH, as 2026-01"},
			{name: "to", value: "MONTH", usage: "the last MONTH; --months then counts back from it"},
			{name: "by", value: "WHAT", usage: "WHAT to list: month or object", fallback: "month"},
			{name: "top", value: "N", usage: "with --by object, list the N worst tables and tasks", fallback: "10"},
			{
				name: "match", value: "TEXT",
				usage: "count only objects with TEXT in DATABASE.SCHEMA.NAME, in any case; * is a wildcard",
			},
			{
				name: "objective", value: "PERCENT",
				usage: "exit 3 if less than PERCENT succeeded in a complete month", variable: true,
			},
			{
				name: "load-objective", value: "PERCENT",
				usage: "the PERCENT for loads, in place of --objective", variable: true,
			},
			{
				name: "task-objective", value: "PERCENT",
				usage: "the PERCENT for tasks, in place of --objective", variable: true,
			},
			{
				name: "max-errors", value: "N",
				usage:    "exit 3 if a complete month has over N failed files, or over N failed runs",
				variable: true,
			},
			{
				name: "format", value: "NAME",
				usage: "the format's NAME: table, csv, markdown or html", fallback: "table",
			},
			strictOption(),
		}, accountOptions()...),
		run: inSchema(runReport),
	}
}

func runReport(in *invocation, r *run.Runner) (output, error) {
	request := in.reportRequest()
	format := parsed(&in.line, "format", report.ParseFormat)
	if in.json && in.has("format") {
		in.failf("--json and --format contradict each other\nGive one of them, and see that HISTMIG_JSON is not set")
	}
	if err := in.logIn(r); err != nil {
		return output{}, err
	}
	result, err := report.Read(in.ctx, r, request)
	if err != nil {
		return output{}, err
	}
	text, err := format(result)
	if missed := result.Failure(); missed != nil && err == nil {
		err = problem{missed}
	}
	out, err := present(result, err, func(*report.Report) string { return text })
	out.markdown = strings.EqualFold(in.text("format"), "markdown")
	return out, err
}

func (l *line) reportRequest() report.Request {
	r := report.Request{Range: l.reportRange(), Match: parsed(l, "match", parseMatch)}
	r.Objective = parsed(l, "objective", report.ParseObjective)
	r.LoadObjective = parsed(l, "load-objective", report.ParseObjective)
	r.TaskObjective = parsed(l, "task-objective", report.ParseObjective)
	if l.has("max-errors") {
		r.MaxErrors = new(int64(l.number("max-errors", 0, 2_000_000_000)))
	}
	if parsed(l, "by", isByObject) {
		r.Top = l.number("top", 1, 1000)
	} else if l.has("top") {
		l.failf("--top bounds the ranking of objects\nAdd: --by object")
	}
	return r
}

func (l *line) reportRange() report.Range {
	r := report.Range{
		From:   parsed(l, "from", report.ParseMonth),
		To:     parsed(l, "to", report.ParseMonth),
		Months: l.number("months", 1, 1200),
	}
	switch {
	case r.From != 0 && r.To != 0 && l.has("months"):
		l.failf("--from and --to leave nothing for --months to say\nGive two of the three")
	case r.From != 0 && l.has("months"):
		r.To = r.From + report.Month(r.Months-1)
	case r.To != 0 && r.From > r.To:
		l.failf("--from %s is after --to %s\nGive the earlier month first", r.From, r.To)
	}
	return r
}

func isByObject(text string) (bool, error) {
	by := strings.ToLower(text)
	if by == "month" || by == "object" {
		return by == "object", nil
	}
	return false, fmt.Errorf("%q is neither month nor object", text)
}

// parseMatch refuses empty text, which an unset variable in a script gives, rather than judge every object.
func parseMatch(text string) (string, error) {
	if text == "" || !utf8.ValidString(text) {
		return "", errors.New("the text is empty or is not UTF-8: give part of a name, as ORDERS or 'RAW.SALES.*'")
	}
	if len(text) > 4000 {
		return "", errors.New("the text is longer than any name: give part of one")
	}
	return text, nil
}
