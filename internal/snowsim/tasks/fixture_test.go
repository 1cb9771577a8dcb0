package tasks_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"histmig/internal/snowsim/clock"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
	"histmig/internal/snowsim/tasks"
)

const hourly = "SCHEDULE=USING CRON 0 * * * * UTC"

// fixture is a scheduler whose bodies are "ok", "fail", or a duration to sleep for. It starts at a midnight.
type fixture struct {
	*testing.T
	*tasks.Scheduler
	clock            *clock.Clock
	bodies, reported atomic.Int64
}

func scenario(t *testing.T, play func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{T: t, clock: clock.New()}
		f.Scheduler = tasks.New(tasks.Options{Clock: f.clock, Run: f.runBody,
			Finished: func(tasks.Run) { f.reported.Add(1) }})
		defer f.Close()
		play(f)
	})
}

func (f *fixture) runBody(ctx context.Context, run tasks.Run, _ params.Stack) (string, error) {
	if run.Task.Condition == "FALSE" {
		return "", tasks.ErrConditionFalse
	}
	f.bodies.Add(1)
	if run.Task.Body == "fail" {
		return "", result.Errorf(2003, "42S02", "no such table")
	}
	nap, _ := time.ParseDuration(run.Task.Body)
	return "", f.clock.Sleep(ctx, nap)
}

func target(schema string) tasks.Target {
	return tasks.Target{Name: tasks.Name{Database: "DB", Schema: schema, Task: "LOAD"}}
}

func load() tasks.Target { return target("S") }

func properties(pairs ...string) []tasks.Property {
	var list []tasks.Property
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		list = append(list, tasks.Property{Name: name, Value: value, Literal: true})
	}
	return list
}

func spec(mode tasks.Mode, body string, pairs ...string) tasks.Spec {
	return tasks.Spec{Mode: mode, Name: load().Name, Owner: "R", Body: body, Properties: properties(pairs...)}
}

// ok returns the first cell of a statement that must succeed.
func (f *fixture) ok(answer *result.Result, err error) string {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
	return answer.Rows[0][0].Text
}

func code(_ *result.Result, err error) int {
	if refusal := (*result.Error)(nil); errors.As(err, &refusal) {
		return refusal.Code
	}
	return 0
}

func equal[T comparable](f *fixture, got, want T) {
	f.Helper()
	if got != want {
		f.Errorf("got %v, want %v", got, want)
	}
}

func (f *fixture) start(body string, pairs ...string) {
	f.Helper()
	f.ok(f.Create(spec(tasks.Plain, body, pairs...)))
	f.ok(f.Resume(load()))
}

func (f *fixture) execute() {
	f.Helper()
	f.ok(f.Execute(f.Context(), load(), tasks.Request{}))
}

func (f *fixture) advance(d time.Duration) {
	f.Helper()
	if err := f.Advance(f.Context(), d); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) task() tasks.Task {
	task, _ := f.Get(load().Name)
	return task
}

func (f *fixture) history(filter tasks.Filter) []tasks.Run {
	f.Helper()
	runs, err := f.History(filter)
	if err != nil {
		f.Fatal(err)
	}
	return runs
}

// expectRuns compares the history, oldest first, as STATE or STATE:ERROR_CODE.
func (f *fixture) expectRuns(want string) {
	f.Helper()
	var got []string
	for _, run := range slices.Backward(f.history(tasks.Filter{})) {
		got = append(got, strings.TrimSuffix(string(run.State)+":"+run.ErrorCode, ":"))
	}
	equal(f, strings.Join(got, " "), want)
}
