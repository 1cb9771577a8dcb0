package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/lost"
	"histmig/internal/account/run"
	"histmig/internal/audit/evidence"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// prepare reads the chain, and makes a check for each archive that is installed or has a seal.
func prepare(ctx context.Context, r *run.Runner, state *inspect.State, request Request) (*job, error) {
	installed := state.Installed().Archives
	if err := hasArchives(state); err != nil {
		if !request.onlyAudits() {
			return nil, err
		}
		installed = nil
	}
	chosen, err := state.Settings()
	if err != nil {
		return nil, err
	}
	stored, err := r.ReadChain(ctx, state, false)
	if err != nil {
		return nil, err
	}
	standstills, err := lost.Read(ctx, r, state)
	if err != nil {
		return nil, err
	}
	j := &job{
		request: request,
		state:   state,
		chosen:  chosen,
		chain:   stored.Chain,
		stored:  int64(len(stored.Chain)),
		fault:   chainFault(stored, request.Head),
	}
	belief := evidence.BeliefIn(j.chain, request.Head)
	sealedOnly := maps.Clone(belief.Seals)
	for _, a := range installed {
		j.checks = append(j.checks, j.checkOf(a, standstills[a.Name]))
		delete(sealedOnly, a.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(sealedOnly)) {
		j.checks = append(j.checks, j.checkOfLeftover(name, sealedOnly[name].DatedBy, len(installed) > 0))
	}
	for _, c := range j.checks {
		c.Believe(belief)
	}
	for _, name := range request.Archives {
		if !slices.ContainsFunc(j.checks, func(c *check) bool { return c.Name == name }) {
			return nil, fmt.Errorf("%s has no archive %s\nSee which it has: %s", r.Schema, name, r.Suggest("status"))
		}
	}
	j.checks = slices.DeleteFunc(j.checks, func(c *check) bool { return !request.covers(c.Name) })
	return j, nil
}

// checkOf goes by the task's last success and not by the archive's newest row, so that an emptied archive fails.
func (j *job) checkOf(a migration.Archive, standstills lost.Times) *check {
	copiedAt := j.state.Now
	last := j.state.Archives[a.Name].History.LastSuccess
	if last != nil && a.Mode != migration.Snapshot { // no later run adds to a snapshot's past
		copiedAt = last.Scheduled
	}
	c := j.newCheck(evidence.NewSubject(j.state, a, j.chosen), copiedAt)
	if a.Mode != migration.Snapshot && !slices.Contains(j.chosen.Without, a.Name) {
		c.Standstills = standstills
	}
	c.err = j.unusable(c)
	c.maySeal = c.err == nil && c.HasKeys() && j.request.Writes() && j.fault == nil
	return c
}

// checkOfLeftover is for an archive that has seals and is not installed. None of its other days gets a first seal.
func (j *job) checkOfLeftover(name, datedBy sqltext.Ident, migrationsFit bool) *check {
	if a, declared := j.state.Declared().Archive(name); declared && migrationsFit {
		subject := evidence.NewSubject(j.state, a, j.chosen)
		if subject.HasKeys() {
			c := j.newCheck(subject, j.state.Now)
			c.unsettled = 0
			c.maySeal = j.request.Writes() && j.fault == nil
			return c
		}
	}
	return j.newCheck(evidence.SealedOnly(j.state, name, datedBy), j.state.Now)
}

// unusable says why an archive cannot be compared with its view, if it should be.
func (j *job) unusable(c *check) error {
	viewIsHidden := j.state.Archives[c.Name].ViewErr != nil
	_, isOthers := j.state.OtherOwner()
	switch {
	case slices.Contains(j.chosen.Without, c.Name), viewIsHidden && j.request.onlyAudits():
		return nil
	case j.state.RestoredFrom() != "": // it goes by its seals
		return nil
	case viewIsHidden && isOthers:
		return fmt.Errorf("role %s cannot read %s\n%s\nOr go by the seals alone: %s",
			j.state.Role, c.Source, j.state.UseDeployRole(), j.state.Suggest("verify --head FILE"))
	}
	return j.state.Usable(c.Copy)
}
