//go:build cgo

package watch_test

import (
	"testing"

	"histmig/internal/scenario/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) {
	t.Parallel()
	rig.Scripts(t, "testdata", "failed_deploy")
}
