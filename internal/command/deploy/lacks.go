package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/grant"
	"histmig/internal/account/ledger"
	"histmig/internal/account/task"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Lacks fails, with every privilege that the role seems to lack for the plan, if Snowflake bears out one of them.
// It also fails if a new --notify could send nothing.
func (p *Plan) Lacks(ctx context.Context, account *snowflake.Account) error {
	return account.With(ctx, func(session *snowflake.Session) error {
		install, missing := p.missing(ctx, session)
		doubted := slices.DeleteFunc(slices.Clone(missing), func(lacked grant.Privilege) bool { return lacked.OpensViews() && !p.needsView(lacked) })
		if refused, err := install.Refused(ctx, session, doubted); refused {
			return errors.Join(err, p.lacking(missing))
		}
		if p.namesIntegration() {
			if err := task.CheckIntegration(ctx, session, p.Settings.Notify, p.seen.Role); err != nil {
				return fmt.Errorf("%w\n%s", err, p.Retry())
			}
		}
		return context.Cause(ctx)
	})
}

// runs reports whether the plan is to leave an archive's task started. What the others lack must not hold it back.
func (p *Plan) runs(archive sqltext.Ident) bool {
	only := p.request.Only
	return !p.Settings.Stops(archive, p.seen.Now) && (only == nil || slices.Contains(only, archive))
}

// needsView reports whether the plan is refused for want of a viewer role. That is so only where the first four
// archives are all that the binary installs. Else a closed view fails its archives alone.
func (p *Plan) needsView(viewer grant.Privilege) bool {
	s := p.seen
	first := s.Migrations.Catalog(migration.Versions{migration.Embedded: p.To[migration.Embedded]}).Archives
	return !slices.ContainsFunc(p.To.Tracks(), migration.Track.IsOptional) && slices.ContainsFunc(first, func(a migration.Archive) bool {
		opener, _ := grant.Source(a)
		return opener == viewer && p.runs(a.Name)
	})
}

// advice returns every privilege that the role seems to lack, to go with a refusal by Snowflake.
func (p *Plan) advice(ctx context.Context, account *snowflake.Account) error {
	return account.With(ctx, func(session *snowflake.Session) error {
		if _, missing := p.missing(ctx, session); len(missing) > 0 {
			return p.lacking(missing)
		}
		return nil
	})
}

func (p *Plan) missing(ctx context.Context, session *snowflake.Session) (grant.Install, []grant.Privilege) {
	s, creates := p.seen, []string{"TASK"}
	if !s.Relations.Has(ledger.LogTable) {
		creates = append(creates, "TABLE")
	}
	for _, object := range s.Migrations.Catalog(p.To).Objects {
		kind := strings.ToUpper(string(object.Kind))
		if !s.Relations.Has(object.Name) && !slices.Contains(creates, kind) {
			creates = append(creates, kind)
		}
	}
	running := slices.DeleteFunc(s.Migrations.Catalog(p.To).Archives, func(a migration.Archive) bool { return !p.runs(a.Name) })
	install := grant.Install{Schema: s.Schema, Warehouse: s.AskedWarehouse, Settings: p.Settings, Archives: running}
	needs := slices.DeleteFunc(install.ToDeploy(creates...), func(need grant.Privilege) bool {
		return need.OpensViews() && !slices.ContainsFunc(running, func(a migration.Archive) bool {
			opener, _ := grant.Source(a)
			return opener == need && s.Archives[a.Name].View == nil
		})
	})
	if p.namesIntegration() { // an alert that has lost a privilege since must not keep the tasks from being mended
		needs = append(needs, slices.DeleteFunc(install.ToNotify(), grant.Privilege.OpensViews)...)
	}
	return install, grant.Missing(ctx, session, s.Role, needs)
}

func (p *Plan) lacking(missing []grant.Privilege) error {
	s := p.seen
	lines := []string{fmt.Sprintf("role %s lacks what this deploy needs, or one of these names is mistyped; nothing was changed", s.Role),
		"Ask an administrator to run:"}
	for _, privilege := range missing {
		lines = append(lines, "  "+privilege.To(s.Role))
	}
	if _, ok := s.OtherOwner(); ok { // the role may be meant only to read
		lines = []string{fmt.Sprintf("role %s lacks what a deploy needs; nothing was changed", s.Role), s.UseDeployRole()}
	}
	return errors.New(strings.Join(append(lines, p.Retry()), "\n"))
}
