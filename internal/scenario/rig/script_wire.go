//go:build cgo

package rig

import (
	"regexp"
	"slices"
	"sync"
	"time"

	"histmig/internal/snowsim"
	"histmig/internal/snowsim/result"
)

// patience is how long await waits before it gives a script up as hung.
const patience = 2 * time.Minute

// faults holds what is to become of coming statements. Each is used once.
type faults struct {
	mu      sync.Mutex
	waiting []fault
	gate    chan struct{}
}

type fault struct {
	snowsim.Fault
	match *regexp.Regexp
	gate  chan struct{}
}

func (f *faults) add(pattern string, what snowsim.Fault, blocks bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	added := fault{Fault: what, match: regexp.MustCompile(pattern)}
	if blocks {
		if f.gate == nil {
			f.gate = make(chan struct{})
		}
		added.gate = f.gate
	}
	f.waiting = append(f.waiting, added)
}

func (f *faults) decide(request snowsim.Request) snowsim.Fault {
	var found fault
	f.mu.Lock()
	if i := slices.IndexFunc(f.waiting, func(w fault) bool { return w.match.MatchString(request.SQL) }); i >= 0 {
		found = f.waiting[i]
		f.waiting = slices.Delete(f.waiting, i, i+1)
	}
	f.mu.Unlock()
	if found.gate != nil {
		select {
		case <-found.gate:
		case <-request.Done:
			return snowsim.Fault{Cut: true}
		}
	}
	return found.Fault
}

func (f *faults) unblock() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.gate != nil {
		close(f.gate)
		f.gate = nil
	}
}

func (s *script) fail(args []string) {
	s.faults.add(args[0], snowsim.Fault{Err: &result.Error{Code: s.number(args[1]), State: "XX000", Message: args[2]}},
		false)
}

func (s *script) lose(args []string)  { s.faults.add(args[0], snowsim.Fault{LoseReply: true}, false) }
func (s *script) block(args []string) { s.faults.add(args[0], snowsim.Fault{}, true) }
func (s *script) unblock([]string)    { s.faults.unblock() }
func (s *script) setMark([]string)    { s.mark = len(s.rig.Requests()) }

func (s *script) matches(pattern string) int {
	match := regexp.MustCompile(pattern)
	return len(slices.DeleteFunc(s.rig.Statements(s.mark), func(sql string) bool { return !match.MatchString(sql) }))
}

func (s *script) await(args []string) {
	want := s.number(append(args[1:], "1")[0])
	for deadline := time.Now().Add(patience); s.matches(args[0]) < want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("no statement matched %s", args[0])
		}
	}
}

func (s *script) sent(args []string) {
	if n := s.matches(args[0]); n != s.number(args[1]) {
		s.Fatalf("%d statements matched, want %s", n, args[1])
	}
}

func (s *script) wroteNothing([]string) {
	if writes := s.rig.Writes(s.mark); len(writes) > 0 {
		s.Fatalf("%d statements wrote, first: %s", len(writes), writes[0])
	}
}

func (s *script) neverConnected([]string) {
	if n := len(s.rig.Requests()) - s.mark; n > 0 {
		s.Fatalf("there were %d requests", n)
	}
}
