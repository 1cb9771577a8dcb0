//go:build cgo

package engine

import (
	"fmt"
	"slices"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// keptResult is what a statement returned, for RESULT_SCAN.
type keptResult struct {
	queryID string
	*result.Result
}

func (s *Session) keepResult(queryID string, answer *result.Result) {
	s.last = nil
	if answer != nil {
		s.last = &keptResult{queryID, answer}
	}
}

func (x *execution) lastQueryID([]string) (string, error) {
	if x.session.last == nil {
		return "", nil
	}
	return x.session.last.queryID, nil
}

func (x *execution) resultScan(args []dialect.Argument) (translate.Relation, error) {
	refusal := unsupported("RESULT_SCAN of anything but the last statement or an alert's condition")
	if len(args) != 1 || args[0].Name != "" {
		return translate.Relation{}, refusal
	}
	id, err := x.evaluate(x.env(), args[0].Value)
	if err != nil {
		return translate.Relation{}, err
	}
	kept := []*keptResult{x.session.condition, x.session.last}
	found := slices.IndexFunc(kept, func(k *keptResult) bool { return k != nil && k.queryID == id[0].Value.Text })
	if found < 0 {
		return translate.Relation{}, refusal
	}
	return scanned(kept[found].Result), nil
}

func scanned(answer *result.Result) translate.Relation {
	var columns []translate.Column
	for _, c := range answer.Columns {
		t := dialect.Type{Kind: c.Type, Precision: c.Precision, Scale: c.Scale, Length: c.Length}
		columns = append(columns, newColumn(c.Name, t))
	}
	return translate.Rows(columns, answer.Rows)
}

// pipe runs its statements as a block would, and answers with the result of the last.
func (x *execution) pipe(p *dialect.Pipe) (*result.Result, error) {
	var answers []*result.Result
	for _, step := range p.Steps {
		inner := x.nested(nil)
		inner.piped = map[string]*result.Result{}
		for i, earlier := range answers {
			inner.piped[fmt.Sprint("$", len(answers)-i)] = earlier
		}
		answer, err := inner.execute(step.Statement)
		if err != nil {
			return nil, uncaught("STATEMENT_ERROR", step.Pos, err)
		}
		answers = append(answers, answer)
	}
	return answers[len(answers)-1], nil
}
