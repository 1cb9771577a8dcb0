package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/grant"
	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// CheckGrants fails, with every privilege that the role seems to lack for the plan, if Snowflake bears out one of
// them. It also fails if a new --notify could send nothing.
func (p *Plan) CheckGrants(ctx context.Context, r *run.Runner) error {
	missing, err := p.missing(ctx, r)
	if err != nil {
		return err
	}
	refused, err := p.isRefused(ctx, r, missing)
	if refused {
		return errors.Join(err, p.lacking(missing))
	}
	if err != nil {
		return err
	}
	if p.namesIntegration() {
		if err := p.checkIntegration(ctx, r, p.Settings.Notify); err != nil {
			return fmt.Errorf("%w\n%s", err, p.Retry())
		}
	}
	return context.Cause(ctx)
}

func (p *Plan) isRefused(ctx context.Context, r *run.Runner, missing []grant.Privilege) (refused bool, err error) {
	doubted := slices.DeleteFunc(slices.Clone(missing), func(lacked grant.Privilege) bool {
		return lacked.OpensViews() && !p.needsViewer(lacked)
	})
	if len(doubted) == 0 {
		return false, nil
	}
	err = r.Aside(ctx, func(r *run.Runner) (err error) {
		exec := func(ctx context.Context, sql string) error { return r.Exec(ctx, run.Statement{SQL: sql}) }
		refused, err = p.install().Refused(ctx, exec, doubted)
		return err
	})
	return refused, err
}

// missingGrants widens a look that Snowflake refused to every privilege that the role seems to lack for an up.
func missingGrants(ctx context.Context, r *run.Runner, state *inspect.State, request Request) error {
	plan := &Plan{state: state, request: request}
	plan.Settings, _ = request.Overrides.Resolve(nil, "") // only stored settings can be damaged
	if state.UseTracks() != nil {
		return nil
	}
	plan.To = state.Goal(plan.Settings)
	missing, err := plan.missing(ctx, r)
	if err != nil || len(missing) == 0 {
		return err
	}
	return plan.lacking(missing)
}

// runs reports whether the plan is to leave an archive's task started. What the others lack must not hold it back.
func (p *Plan) runs(archive sqltext.Ident) bool {
	return !p.Settings.Stops(archive, p.state.Now) && p.request.includes(archive)
}

// needsViewer reports whether the plan is refused for want of a viewer role. That is so only where the first four
// archives are all that the binary installs. Else a closed view fails its archives alone.
func (p *Plan) needsViewer(viewer grant.Privilege) bool {
	if p.hasOptionalTrack() {
		return false
	}
	core := p.state.Migrations.Catalog(migration.Versions{migration.Embedded: p.To[migration.Embedded]})
	return slices.ContainsFunc(core.Archives, func(a migration.Archive) bool {
		opener, _ := grant.Source(a)
		return opener == viewer && p.runs(a.Name)
	})
}

func (p *Plan) install() grant.Install {
	archives := p.state.Migrations.Catalog(p.To).Archives
	return grant.Install{
		Schema:    p.state.Schema,
		Warehouse: p.state.AskedWarehouse,
		Settings:  p.Settings,
		Archives:  slices.DeleteFunc(archives, func(a migration.Archive) bool { return !p.runs(a.Name) }),
	}
}

func (p *Plan) missing(ctx context.Context, r *run.Runner) (missing []grant.Privilege, err error) {
	err = r.Read(ctx, func(s snowflake.Reader) error {
		missing = grant.Missing(ctx, s, p.state.Role, p.needs())
		return nil
	})
	return missing, err
}

// needs leaves out the viewer roles whose views the look has read.
func (p *Plan) needs() []grant.Privilege {
	install := p.install()
	var closed []grant.Privilege
	for _, a := range install.Archives {
		if p.state.Archives[a.Name].View == nil {
			opener, _ := grant.Source(a)
			closed = append(closed, opener)
		}
	}
	needs := slices.DeleteFunc(install.ToDeploy(p.kindsToCreate()...), func(need grant.Privilege) bool {
		return need.OpensViews() && !slices.Contains(closed, need)
	})
	if p.namesIntegration() { // an alert that has lost a privilege since must not keep the tasks from being mended
		needs = append(needs, slices.DeleteFunc(install.ToNotify(), grant.Privilege.OpensViews)...)
	}
	return needs
}

func (p *Plan) kindsToCreate() []string {
	kinds := []string{"TASK"}
	if !p.state.Relations.Has(ledger.LogTable) || p.lacksSpans() {
		kinds = append(kinds, "TABLE")
	}
	for _, object := range p.state.Migrations.Catalog(p.To).Objects {
		kind := strings.ToUpper(string(object.Kind))
		if !p.state.Relations.Has(object.Name) && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func (p *Plan) lacking(missing []grant.Privilege) error {
	role := p.state.Role
	if _, ok := p.state.OtherOwner(); ok { // the role may be meant only to read
		return fmt.Errorf("role %s lacks what a deploy needs; nothing was changed\n%s\n%s",
			role, p.state.UseDeployRole(), p.Retry())
	}
	var grants strings.Builder
	for _, privilege := range missing {
		grants.WriteString("  " + privilege.To(role) + "\n")
	}
	return fmt.Errorf("role %s lacks what this deploy needs, or one of these names is mistyped; nothing was changed\n"+
		"Ask an administrator to run:\n%s%s", role, grants.String(), p.Retry())
}
