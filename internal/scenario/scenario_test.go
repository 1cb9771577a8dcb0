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
	rig.Scripts(t, "testdata", "deploy/install", "deploy/lock", "deploy/missing_privileges", "deploy/sliced_load",
		"status/self_suspended", "audit/seals", "audit/witness", "archive/revise", "alert/failed_deploy",
		"adopt/part_of_the_recipe", "export/month_after_month", "report/ranking", "custody/counts")
}
