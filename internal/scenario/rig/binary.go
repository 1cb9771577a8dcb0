// Package rig runs the real histmig binary against a snowsim of its own, for tests and benchmarks.
package rig

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "histmig/internal/cli" // so that go test's cache notices a change in the product
)

const binaryVariable = "HISTMIG_TEST_BINARY"

var sweep = flag.Bool("sweep", false, "try every cut and seed, and every script in JSON, not a sample of them")

// Main is the TestMain of a package that uses the rig. It builds histmig as it ships or, if the tests run under the
// race detector, with that.
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run is Main for a TestMain that has more to do. It returns the exit code.
func Run(m *testing.M) int {
	dir, err := os.MkdirTemp("", "histmig-test")
	if err == nil {
		err = build(filepath.Join(dir, "histmig"))
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot build histmig:", err)
	} else {
		debug.SetGCPercent(400)
		code = m.Run()
		atExit.run()
		fmt.Printf("The sample of cases was chosen by HISTMIG_TEST_SEED=%s.\n", Seed())
	}
	_ = os.RemoveAll(dir)
	return code
}

// cleanups is what Main does once the tests have ended.
type cleanups struct {
	mu    sync.Mutex
	steps []func()
}

var atExit cleanups

func (c *cleanups) add(step func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.steps = append(c.steps, step)
}

func (c *cleanups) run() {
	for _, step := range slices.Backward(c.steps) {
		step()
	}
}

func build(path string) error {
	cgo, args := "CGO_ENABLED=0", []string{"build", "-buildvcs=false", "-ldflags", "-s -w -X main.version=test",
		"-tags", "minicore_disabled", "-o", path}
	if info, _ := debug.ReadBuildInfo(); info != nil &&
		slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		cgo, args = "CGO_ENABLED=1", append(args, "-race")
	}
	// Linking takes seconds, and go build skips it if the file is up to date. So each package starts from the last
	// one's.
	wd, _ := os.Getwd()
	root, _, _ := strings.Cut(wd, string(filepath.Separator)+"internal")
	last := filepath.Join(root, "bin", "histmig-test")
	_ = os.Link(last, path)
	defer func() {
		staged := fmt.Sprint(last, os.Getpid())
		_ = errors.Join(os.MkdirAll(filepath.Dir(last), 0o755), os.Link(path, staged), os.Rename(staged, last),
			os.Remove(staged))
	}()
	command := exec.Command("go", append(args, "histmig/cmd/histmig")...)
	command.Env = append(os.Environ(), cgo)
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return os.Setenv(binaryVariable, path)
}

// Binary returns the path of the histmig that Main built.
func Binary() string { return os.Getenv(binaryVariable) }
