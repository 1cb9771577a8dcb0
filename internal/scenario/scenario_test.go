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
	// Those in JSON are picked for the variety of results that they read.
	rig.Scripts(t, "testdata", "install", "lock", "missing_privileges", "seals", "self_suspended", "sliced_load", "witness")
}
