package status

import (
	"fmt"
	"strings"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Severity says whether a finding fails a check.
type Severity string

// The severities.
const (
	Problem Severity = "problem"
	Warning Severity = "warning"
)

// Finding is something that a person should know. Scripts go by its code.
type Finding struct {
	Severity Severity      `json:"severity"`
	Code     string        `json:"code"`
	Archive  sqltext.Ident `json:"archive,omitempty"`
	Message  string        `json:"message"`
	Remedy   string        `json:"remedy"`
}

// newFinding takes text as histmig's errors have it: the cause on the first line, and the next step below.
func newFinding(severity Severity, code, text string) Finding {
	message, remedy, _ := strings.Cut(text, "\n")
	return Finding{Severity: severity, Code: code, Message: message, Remedy: remedy}
}

func migrationFindings(state *inspect.State, wanted settings.Settings, pending int) []Finding {
	findings := []Finding{}
	add := func(code string, err error) {
		if err != nil {
			findings = append(findings, newFinding(Problem, code, err.Error()))
		}
	}
	if err := state.Unadopted(); ledger.AdoptionIn(state.Relations) == ledger.AdoptionWaiting {
		findings = append(findings, newFinding(Warning, "adopt_waiting", err.Error()))
	} else {
		add("adopt_unfinished", err)
	}
	add("account_ahead", state.Ahead())
	add("beyond_pin", state.BeyondPin(wanted))
	add("migration_dirty", state.Unfinished(state.Migrations.Tracks()...))
	for _, err := range state.Edited() {
		add("migration_edited", err)
	}
	add("foreign_object", state.Foreign(state.Migrations.Catalog(state.Goal(wanted))))
	if pending > 0 {
		count := terminal.Plural(pending, "migration")
		add("migrations_pending", fmt.Errorf("%s pending\nRun: %s", count, state.Suggest("up")))
	}
	return findings
}

// schemaFindings returns what a check finds outside the archives.
func schemaFindings(state *inspect.State, wanted settings.Settings) []Finding {
	var findings []Finding
	for _, view := range state.BrokenViews(state.Log.Applied()) {
		text := state.ViewError(view).Error()
		if view.Gone { // no history is lost, and nothing counts wrongly
			findings = append(findings, newFinding(Warning, "view_missing", text))
		} else {
			findings = append(findings, newFinding(Problem, "view_differs", text))
		}
	}
	differing := wanted.Differences(state.Stored)
	if len(differing) > 0 && state.Deployed() {
		text := fmt.Sprintf("the settings file differs from the account in %s\n"+
			"See how with --dry-run, and deploy it with: %s", strings.Join(differing, ", "), state.Suggest("up"))
		findings = append(findings, newFinding(Warning, "settings_differ", text))
	}
	return findings
}
