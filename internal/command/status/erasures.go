package status

import (
	"context"
	"fmt"

	"histmig/internal/account/erasure"
	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/settings"
	"histmig/internal/terminal"
)

// erasureFindings tells of the erased values that a task has brought back.
func erasureFindings(
	ctx context.Context, r *run.Runner, state *inspect.State, chosen settings.Settings,
) ([]Finding, error) {
	due, err := erasure.Due(ctx, r, state, chosen)
	var findings []Finding
	for _, a := range due {
		text := fmt.Sprintf("%s has %s in clear that an erasure covers", a.Name, terminal.Plural(a.Rows, "row"))
		finding := newFinding(Problem, "erasure_due", text+"\nRun: "+state.Suggest("up"))
		if chosen.Hold != "" {
			finding = newFinding(Warning, "erasure_due", text+"\nSuch rows are kept while the legal hold lasts")
		}
		finding.Archive = a.Name
		findings = append(findings, finding)
	}
	return findings, err
}
