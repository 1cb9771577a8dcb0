package inspect

import (
	"context"
	"fmt"

	"histmig/internal/account/grant"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// WantSources has each later look give the columns of the archives' views, which a command needs to compare with
// them. A view that has answered is not asked again.
func (s *Scope) WantSources() {
	if s.sources == nil {
		s.sources = map[sqltext.Object]sqltext.Columns{}
	}
}

// ReadSources sets View or ViewErr of each archive, after WantSources. It asks for the views one by one: the columns
// of all of ACCOUNT_USAGE would come in chunks, from a host that a firewall may block.
func (site Site) ReadSources(ctx context.Context, state *State) error {
	declared := state.Declared().Archives
	found := make([]ArchiveState, len(declared))
	var jobs []snowflake.Job
	for i, a := range declared {
		seen := &found[i]
		*seen = state.Archives[a.Name]
		if seen.ViewErr != nil { // the schema holds another account's history
			continue
		}
		seen.View = site.sources[a.Source]
		if seen.View != nil {
			continue
		}
		jobs = append(jobs, func(ctx context.Context, s *snowflake.Session) (err error) {
			seen.View, err = s.ViewColumns(ctx, a.Source)
			if snowflake.IsHidden(err) {
				seen.ViewErr = state.hiddenView(a, err)
			}
			return unlessHidden(err)
		})
	}
	err := site.Account.Together(ctx, jobs...)
	for i, a := range declared {
		state.Archives[a.Name] = found[i]
		site.sources[a.Source] = found[i].View
	}
	return err
}

func (s *State) hiddenView(a migration.Archive, cause error) error {
	if _, ok := s.OtherOwner(); ok { // the role may be one that must not read the views
		return fmt.Errorf("role %s cannot read %s: %w\n%s", s.Role, a.Source, cause, s.UseDeployRole())
	}
	advice := grant.HowToOpen(a, s.Role)
	return fmt.Errorf("role %s cannot read %s: %w\n%s\nOr go on without that archive: %s",
		s.Role, a.Source, cause, advice, s.Suggest("up --without %s", a.Name))
}
