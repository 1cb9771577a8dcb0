package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"histmig/internal/account/inspect"
	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/manifest"
)

// Export writes each sealed day that the stage lacks. The files come first, then the chain's entry, then the manifests
// with that entry in them. So a run that is killed leaves only stray files, and the export's chain is never ahead.
func Export(ctx context.Context, r *run.Runner, to Stage) (*Result, error) {
	t := newTransfer(to)
	script, err := r.Locked(ctx, run.Change{
		Title: fmt.Sprintf("Exports the sealed days of %s to %s", r.Schema, to),
		Check: (*inspect.State).Fit,
		Work:  t.export,
	})
	return t.finish(r, script, err)
}

func (t *transfer) export(ctx context.Context, r *run.Runner, state *inspect.State) error {
	if err := t.read(ctx, r, state); err != nil {
		return err
	}
	if err := t.checkExportable(); err != nil {
		return err
	}
	t.begin(r, "Exported", t.stored.Seals())
	t.result.Leftovers = t.survey.Leftovers(t.stored)
	var unloads []*unload
	for _, archive := range t.result.Archives {
		unloads = append(unloads, t.planUnloads(archive.Name)...)
	}
	errs := run.Each(ctx, r, unloads, func(r *run.Runner, u *unload) error { return u.write(ctx, r, t.stage) })
	if err := context.Cause(ctx); err != nil {
		return err
	}
	parts, err := t.countUnloads(unloads, errs)
	if err != nil && len(parts) == 0 {
		return err
	}
	return errors.Join(err, t.commit(ctx, r, parts))
}

// checkExportable fails unless the schema's chain has all of the export's.
func (t *transfer) checkExportable() error {
	shared := t.stored.Shared(t.staged.Chain)
	switch {
	case t.state.RestoredFrom() != "" && t.staged.Count > 0 && !t.hasExportedThere():
		return problemf("%s holds the history of account %s, and the export in %s is not its own\n"+
			"What is erased or expired here must not reach that account's copy. Export to another path",
			t.state.Schema, t.state.RestoredFrom(), t.stage)
	case shared == len(t.stored) && shared < len(t.staged.Chain):
		return problemf("the export in %s has %d entries of the chain, and %s only %d\n"+
			"If this schema takes over from that export, first run: %s\nElse export to another path",
			t.stage, len(t.staged.Chain), t.state.Schema, shared, t.state.Suggest("restore --stage %s", t.stage))
	case shared < len(t.staged.Chain):
		return problemf("the export in %s is from another chain: its entry %d is not that of %s\n"+
			"Give each schema a path of its own. "+
			"If this path is its own, the chain was rewritten: audit it with verify --head",
			t.stage, shared+1, t.state.Schema)
	case len(t.stored) == 0:
		return fmt.Errorf("%s has no sealed day, and only those are exported\nSeal them: %s",
			t.state.Schema, t.state.Suggest("verify --seal"))
	}
	return nil
}

func (t *transfer) hasExportedThere() bool {
	return slices.ContainsFunc(t.stored, func(link chain.Link) bool {
		return link.Kind == chain.Export && link.Stage == t.stage.String() && t.isMadeHere(link)
	})
}

// countUnloads adds the unloads to the result, and returns the parts that they wrote.
func (t *transfer) countUnloads(unloads []*unload, errs run.Errors) ([]*manifest.Part, error) {
	var parts []*manifest.Part
	failed := failures{}
	for i, u := range unloads {
		part := u.part()
		if err := errs[i]; err != nil {
			failed.add(part.Archive, fmt.Errorf("cannot export %s: %w%s", part.Archive, err, t.stage.accessAdvice(err)))
		} else if len(part.Days) > 0 {
			parts = append(parts, part)
			t.result.count(part.Archive, Total{Days: len(part.Days), Rows: part.Days.Rows(), Files: len(part.Files)})
		}
		if u.mismatched != nil {
			t.result.Faults.Add(manifest.Fault{
				Archive: part.Archive,
				Days:    u.mismatched,
				Cause:   "not exported, since the archive's rows do not match the seal",
				Advice: "This seals rows that came late, and shows any other change. Then export again: " +
					t.state.Suggest("verify --seal"),
			})
		}
	}
	return parts, failed.join()
}

// commit makes the files count.
func (t *transfer) commit(ctx context.Context, r *run.Runner, parts []*manifest.Part) error {
	if r.DryRun && len(parts) > 0 {
		r.Comment("Last, histmig adds an entry to the chain, " +
			"and writes a manifest of the files that Snowflake has named.\nWithout that, they do not count.")
		return nil
	}
	whole := t.stored
	if len(parts) > 0 {
		whole = whole.Append(chain.Entry{
			Kind:     chain.Export,
			Origin:   r.Origin(t.state),
			Stage:    t.stage.String(),
			Manifest: manifest.Fingerprint(parts),
			Rows:     t.result.Rows,
		})
	}
	manifests := manifest.Pack(t.staged.Count, whole[len(t.staged.Chain):], parts)
	if len(manifests) == 0 {
		return nil
	}
	writes, err := t.addManifests(manifests)
	if err != nil {
		return err
	}
	if err := r.AppendChain(ctx, t.state, whole[len(t.stored):]); err != nil {
		return err
	}
	if err := r.Exec(ctx, writes...); err != nil || r.DryRun {
		return err
	}
	for _, m := range manifests {
		t.result.Manifests = append(t.result.Manifests, manifest.Path(m.Number))
	}
	t.result.Head = whole.Head()
	return t.confirmListed(ctx, r, len(parts))
}

// addManifests has the set read each as a later run will, and returns the statements that write them.
func (t *transfer) addManifests(manifests []*manifest.Manifest) ([]run.Statement, error) {
	var writes []run.Statement
	for _, m := range manifests {
		text, err := json.Marshal(m)
		if err != nil {
			return nil, err
		}
		if err := t.staged.Add(text); err != nil {
			return nil, err
		}
		writes = append(writes, run.Statement{
			SQL:     writeManifestSQL(m.Number, text, t.stage),
			Failure: "cannot write " + manifest.Path(m.Number),
			Advice:  "Run export again, which goes on from what the stage has",
		})
	}
	return writes, nil
}

// confirmListed sees that the stage shows the files of the newest parts under the names that the manifests give.
func (t *transfer) confirmListed(ctx context.Context, r *run.Runner, newParts int) error {
	files, err := t.stage.listExport(ctx, r)
	if err != nil {
		return err
	}
	survey := t.staged.Survey(pathsOf(files), t.seals)
	t.result.Leftovers = survey.Leftovers(t.staged.Chain)
	written := t.staged.Parts[len(t.staged.Parts)-newParts:]
	if i := slices.IndexFunc(written, func(part *manifest.Part) bool { return !survey.IsWhole(part) }); i >= 0 {
		return fmt.Errorf("%s does not list %s, which Snowflake has just written\n"+
			"Check what removes files there, and run export again", t.stage, survey.Missing(written[i])[0])
	}
	return nil
}
