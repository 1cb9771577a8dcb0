//go:build cgo && bench

package bench_test

import (
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"
)

// figure is a line of the table. One without a target is there to explain another.
type figure struct {
	work, histmig, against, result, target string
	met                                    bool
}

type table []figure

func (t table) print() {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, "\nWORK\tHISTMIG\tAGAINST\tRESULT\tTARGET\tMET")
	for _, f := range t {
		verdict := "NO"
		if f.target == "" {
			verdict = ""
		} else if f.met {
			verdict = "yes"
		}
		_, _ = fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", f.work, f.histmig, f.against, f.result, f.target, verdict)
	}
	_ = w.Flush()
}

// timings is the repeats of one piece of work.
type timings []time.Duration

func (t *timings) time(work func()) {
	start := time.Now()
	work()
	*t = append(*t, time.Since(start))
}

func (t timings) median() float64 { return slices.Sorted(slices.Values(t))[len(t)/2].Seconds() }

// String gives the median, and the range.
func (t timings) String() string {
	low, high := slices.Min(t).Seconds(), slices.Max(t).Seconds()
	if t.median() < 1 {
		return fmt.Sprintf("%.0f ms (%.0f-%.0f)", 1000*t.median(), 1000*low, 1000*high)
	}
	return fmt.Sprintf("%.1f s (%.1f-%.1f)", t.median(), low, high)
}

// faster compares histmig with a peer that it should beat by a factor.
func faster(work string, ours timings, peer string, theirs timings, factor float64) figure {
	ratio := theirs.median() / ours.median()
	return figure{
		work, ours.String(), fmt.Sprintf("%s: %s", peer, theirs),
		fmt.Sprintf("%.1fx faster", ratio), fmt.Sprintf("at least %g", factor), ratio >= factor,
	}
}

// within compares histmig with a baseline whose time it may exceed by a factor.
func within(work string, ours timings, baseline string, theirs timings, factor float64) figure {
	ratio := ours.median() / theirs.median()
	return figure{
		work, ours.String(), fmt.Sprintf("%s: %s", baseline, theirs),
		fmt.Sprintf("%.2fx its time", ratio), fmt.Sprintf("at most %g", factor), ratio <= factor,
	}
}

// beside is within with no target.
func beside(work string, ours timings, baseline string, theirs timings) figure {
	f := within(work, ours, baseline, theirs, 0)
	f.target = ""
	return f
}
