//go:build cgo

package rig

import (
	"context"
	"fmt"
	"os"
	"sync"

	"histmig/internal/snowsim"
)

// Copy returns an account and a folder of their own, with all that these hold now. It takes a few hundredths of a
// second. No command may be running.
func (r *Rig) Copy(t T) *Rig {
	t.Helper()
	return r.copyTo(t, t.TempDir(), "")
}

func (r *Rig) copyTo(t T, dir, stages string) *Rig {
	t.Helper()
	sim, err := r.Sim.Copy(context.Background(), stages)
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = sim.Close() })
	if err := os.CopyFS(dir, os.DirFS(r.Dir)); err != nil {
		t.Fatalf("cannot copy the working folder: %v", err)
	}
	c := &Rig{Sim: sim, Dir: dir, Program: r.Program, t: t}
	moved := map[string]string{"HOME=" + r.Dir: "HOME=" + dir}
	for i, variable := range r.Env() {
		moved[variable] = sim.Env()[i]
	}
	for _, variable := range r.Vars {
		if now, ok := moved[variable]; ok {
			variable = now
		}
		c.Vars = append(c.Vars, variable)
	}
	return c
}

// original is a prepared account, which is only ever copied.
type original struct {
	mu  sync.Mutex
	rig *Rig
}

var originals sync.Map

// Prepared returns a copy of the account of that name and options. The first test to ask for it runs prepare.
func Prepared(t T, name string, options snowsim.Options, prepare func(*Rig)) *Rig {
	t.Helper()
	return originalOf(t, name, options, prepare).Copy(t)
}

func originalOf(t T, name string, options snowsim.Options, prepare func(*Rig)) *Rig {
	t.Helper()
	found, _ := originals.LoadOrStore(fmt.Sprint(name, options), new(original))
	o := found.(*original)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rig == nil {
		r := New(lasting{t}, options)
		prepare(r)
		r.Pass(0)
		r.StopClock()
		o.rig = r
	}
	return o.rig
}

// lasting is a T whose account and folder last until all the tests have ended.
type lasting struct{ T }

func (lasting) Cleanup(f func()) { atExit.add(f) }

func (l lasting) TempDir() string {
	dir, err := os.MkdirTemp("", "histmig-prepared")
	if err != nil {
		l.Fatalf("%v", err)
	}
	atExit.add(func() { _ = os.RemoveAll(dir) })
	return dir
}
