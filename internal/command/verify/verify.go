// Package verify shows whether the archives are complete and unchanged, mends what it can, and seals the days found
// complete. Package evidence has the rules for one day.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// Request says what to check, and what to do about it.
type Request struct {
	Archives []sqltext.Ident // none means all
	From, To time.Time       // UTC days, both included; zero for no bound
	LoadsOf  []sqltext.Object
	Fix      bool
	Seal     bool
	// Accept, with Seal, is the reason for sealing days again whose changes the source does not account for.
	Accept string
	Head   *chain.Head
	// Approves, if set, picks the orders after the head that its keeper stands by.
	Approves func(chain.Link) bool
}

// IsWhole reports whether the request leaves out no archive and no day.
func (q Request) IsWhole() bool { return len(q.Archives) == 0 && q.From.IsZero() && q.To.IsZero() }

func (q Request) covers(name sqltext.Ident) bool {
	return len(q.Archives) == 0 || slices.Contains(q.Archives, name)
}

// Writes reports whether the request may change anything.
func (q Request) Writes() bool { return q.Fix || q.Seal }

// onlyAudits reports that the seals are all that is needed, so that the run goes on without views or migrations.
func (q Request) onlyAudits() bool { return q.Head != nil && !q.Writes() }

// Run verifies the schema. It takes no lock unless the request Writes. The result, if not nil, covers the archives
// that could be looked at, and the error says what could not be done. What was found wrong is in the result.
func Run(ctx context.Context, r *run.Runner, request Request) (*Result, error) {
	r.WantSources()
	state, err := r.Look(ctx)
	if err != nil {
		return nil, err
	}
	if request.Seal && ledger.AdoptionIn(state.Relations) == ledger.AdoptionUnfinished {
		return nil, state.Unadopted() // the rows still to come would break the seals
	}
	if err := state.Unadopted(); err != nil {
		r.Progress.Warnf("%v", err)
	}
	if !request.Writes() {
		result, err := verifyUnlocked(ctx, r, state, request)
		if result != nil {
			r.Progress.WarnAll(result.warnings)
		}
		return result, err
	}
	if err := state.OwnHistory(); err != nil {
		return nil, err
	}
	var result *Result
	script, err := r.LockedAfter(ctx, state, run.Change{
		Title: "Mends or seals the archives in " + r.Schema.String(),
		Check: hasArchives,
		Work: func(ctx context.Context, r *run.Runner, state *inspect.State) (err error) {
			result, err = verify(ctx, r, state, request)
			return err
		},
	})
	if result != nil {
		result.SQL = script
		r.Progress.WarnAll(result.warnings)
	}
	return result, err
}

// Audit checks all of the schema after a command's own work, and leaves the warnings to a later verify.
// head may be nil.
func Audit(ctx context.Context, r *run.Runner, head *chain.Head, approves func(chain.Link) bool) (*Result, error) {
	r.WantSources()
	state, err := r.LookAgain(ctx)
	if err != nil {
		return nil, err
	}
	return verifyUnlocked(ctx, r, state, Request{Head: head, Approves: approves})
}

// verifyUnlocked reads again if the chain moved while it read: rows that an erase has just changed would look forged.
func verifyUnlocked(ctx context.Context, r *run.Runner, state *inspect.State, request Request) (*Result, error) {
	const readings = 3
	for range readings {
		result, err := verify(ctx, r, state, request)
		if err != nil || result.Intact {
			return result, err
		}
		r.Refresh()
		state, err = r.LookAgain(ctx)
		if err != nil {
			return nil, err
		}
		stored, err := r.ReadChain(ctx, state, false)
		if err != nil || stored.Head() == result.Chain.Head() {
			return result, err
		}
		r.Progress.Printf("The chain has moved during the check, which starts again")
	}
	return nil, fmt.Errorf("the chain of %s keeps moving, so there is no verdict\n"+
		"Run this again when no other histmig is at work there", r.Schema)
}

// hasArchives fails unless the migrations at hand describe the schema, and have made an archive.
func hasArchives(state *inspect.State) error {
	if err := state.Fit(); err != nil {
		return err
	}
	if len(state.Installed().Archives) == 0 {
		return fmt.Errorf("%s has no archive to verify\nInstall them: %s", state.Schema, state.Suggest("up"))
	}
	return nil
}

// job is one run.
type job struct {
	request Request
	state   *inspect.State
	chosen  settings.Settings
	checks  []*check
	// chain grows by what this run records. stored is how many entries it had before.
	chain  chain.Chain
	stored int64
	// fault is why nothing may be added to it, if there is a reason.
	fault error
}

// verify mends the archives if asked to, judges every day, and records the seals that are due. An archive that fails
// holds no other back.
func verify(ctx context.Context, r *run.Runner, state *inspect.State, request Request) (*Result, error) {
	j, err := prepare(ctx, r, state, request)
	if err != nil {
		return nil, err
	}
	if request.Fix {
		if err := j.fix(ctx, r); err != nil {
			return nil, err
		}
	}
	if request.Writes() && j.fault == nil {
		if err := j.repeatErasures(ctx, r); err != nil {
			return nil, err
		}
	}
	if err := j.judge(ctx, r); err != nil {
		return nil, err
	}
	var sealErr error
	if request.Writes() {
		sealErr = j.seal(ctx, r)
	}
	if run.Interrupted(ctx, sealErr) {
		return nil, cmp.Or(context.Cause(ctx), sealErr)
	}
	witnesses, witnessErr := j.witnesses(ctx, r)
	errs := []error{sealErr, witnessErr}
	for _, c := range j.checks {
		errs = append(errs, c.err)
	}
	err = errors.Join(errs...)
	result := j.conclude(r, witnesses, err)
	result.warnings = j.warnings(result)
	return result, err
}

func (j *job) judge(ctx context.Context, r *run.Runner) error {
	return j.read(ctx, r, func(s snowflake.Reader, c *check) error {
		if c.err != nil && !c.HasSeals() {
			return nil
		}
		if err := c.FindColumns(ctx, s, j.state.Relations); err != nil {
			return err
		}
		return c.judge(ctx, s)
	})
}

// read works on the archives side by side. An archive keeps its own error, and gets no seal after one.
func (j *job) read(ctx context.Context, r *run.Runner, work func(snowflake.Reader, *check) error) error {
	errs := run.Each(ctx, r, j.checks, func(r *run.Runner, c *check) error {
		return r.Read(ctx, func(s snowflake.Reader) error { return work(s, c) })
	})
	for i, c := range j.checks {
		if errs[i] != nil {
			c.err = errors.Join(c.err, errs[i])
			c.maySeal = false
			c.due = dueSeals{}
		}
	}
	return context.Cause(ctx)
}
