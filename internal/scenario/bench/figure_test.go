//go:build cgo && bench

package bench_test

import (
	"fmt"
	"os"
	"slices"
	"syscall"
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

// timings is the CPU times of the repeats of one piece of work. A busy machine changes them far less than it does the
// time on the clock.
type timings []time.Duration

func (t *timings) time(work func()) {
	start := cpuTime()
	work()
	*t = append(*t, cpuTime()-start)
}

// cpuTime is what this process, which holds snowsim, has used together with the commands that have ended.
func cpuTime() (used time.Duration) {
	for _, whose := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(whose, &usage); err != nil {
			panic(err) // only other arguments can fail
		}
		used += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return used
}

func (t timings) total() timings {
	var sum time.Duration
	for _, d := range t {
		sum += d
	}
	return timings{sum}
}

func (t timings) mean() timings { return timings{t.total()[0] / time.Duration(len(t))} }

func (t timings) median() float64 { return slices.Sorted(slices.Values(t))[len(t)/2].Seconds() }

// String gives the median, and the range of several.
func (t timings) String() string {
	show := func(seconds float64) string { return fmt.Sprintf("%.1f s", seconds) }
	if t.median() < 1 {
		show = func(seconds float64) string { return fmt.Sprintf("%.0f ms", 1000*seconds) }
	}
	if len(t) == 1 {
		return show(t.median())
	}
	return fmt.Sprintf("%s (%s to %s)", show(t.median()), show(slices.Min(t).Seconds()), show(slices.Max(t).Seconds()))
}

// atMost is a count with a target.
func atMost(work string, count, target int) figure {
	return figure{work: work, histmig: fmt.Sprint(count), target: fmt.Sprint("at most ", target), met: count <= target}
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
