//go:build live

package live_test

import (
	"context"
	"fmt"
	"testing"
)

type verdict string

const (
	passed    verdict = "passed"
	skipped   verdict = "skipped"
	confirmed verdict = "confirmed"
	refuted   verdict = "REFUTED"
	untold    verdict = "cannot be told"
	failed    verdict = "FAILED"
	notRun    verdict = "not run"
)

// wording is text from this package's source, which the summary may show. Never convert a string to it.
type wording string

// finding is how a scenario or a probe came out.
type finding struct {
	verdict verdict
	format  wording
	// why is the format with its values, which may be the account's.
	why string
}

func (v verdict) because(format wording, args ...any) finding {
	return finding{v, format, fmt.Sprintf(string(format), args...)}
}

// step is a scenario or a probe. Its name states the behaviour.
type step struct {
	name wording
	run  func(*scratch) finding
}

type outcome struct {
	name wording
	finding
}

func (s *scratch) takeEach(steps []step) (outcomes []outcome) {
	for _, st := range steps {
		outcomes = append(outcomes, s.take(st))
	}
	return outcomes
}

// take runs a step as a subtest, which fails if the step does or if it refutes its behaviour.
func (s *scratch) take(st step) outcome {
	o := outcome{st.name, finding{verdict: notRun}}
	if context.Cause(s.ctx) != nil {
		return o
	}
	s.t.Run(string(st.name), func(t *testing.T) {
		own := *s
		own.t = t
		own.failure = &o.finding
		o.finding = failed.because("a check failed")
		found := st.run(&own)
		if t.Failed() {
			return
		}
		o.finding = found
		switch found.verdict {
		case refuted:
			t.Errorf("refuted: %s", found.why)
		case skipped, untold:
			t.Skip(found.why)
		}
	})
	return o
}
