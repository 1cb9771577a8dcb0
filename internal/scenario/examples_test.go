//go:build cgo

package scenario_test

import (
	"os"
	"strings"
	"testing"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
)

func TestTheExampleSettingsSetUpEachEnvironment(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{})
	write(t, r, "histmig.toml", string(must(os.ReadFile("../../docs/examples/histmig.toml"))))
	r.Vars = []string{"HOME=" + r.Dir, "SNOWFLAKE_DISABLE_PLATFORM_DETECTION=true"}
	for _, env := range []string{"dev", "prod"} {
		out := r.Histmig("grants", "--env", env, "--oidc-subject", "repo:acme@1/audit@2:environment:deploy-"+env)
		if out.Stderr != "" ||
			!strings.Contains(out.Stdout, "OIDC_AUDIENCE_LIST = ('https://acme-"+env+".snowflakecomputing.com')") {
			t.Errorf("%s:\n%s%s", env, out.Stdout, out.Stderr)
		}
	}
}
