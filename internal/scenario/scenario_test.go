//go:build cgo

// Package scenario_test drives the real binary, through the real driver, against snowsim.
package scenario_test

import (
	"testing"

	"histmig/internal/scenario/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) {
	t.Parallel()
	rig.Scripts(t, "testdata")
}
