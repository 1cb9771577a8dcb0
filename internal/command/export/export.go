package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"histmig/internal/account/action"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Export writes each sealed day that the stage lacks. The files come first, then the chain's entry, then the manifests
// with that entry in them. So a run that is killed leaves only stray files, and the export's chain is never ahead.
func Export(ctx context.Context, w action.Writer, to Stage) (*Result, error) {
	return run(ctx, w, to, fmt.Sprintf("Exports the sealed days of %s to %s", w.Schema, to), func(ctx context.Context, t *transfer) error {
		switch shared := t.stored.Shared(t.set.Chain); {
		case shared == len(t.stored) && shared < len(t.set.Chain):
			return refusef("the export in %s has %d entries of the chain, and %s only %d\nIf this schema takes over from that export, first run: %s\n"+
				"Else export to another path", to, len(t.set.Chain), w.Schema, shared, t.state.Suggest("restore --stage %s", to))
		case shared < len(t.set.Chain):
			return refusef("the export in %s is from another chain: its entry %d is not that of %s\n"+
				"Give each schema a path of its own. If this path is its own, the chain was rewritten: audit it with verify --head", to, shared+1, w.Schema)
		case len(t.stored) == 0:
			return fmt.Errorf("%s has no sealed day, and only those are exported\nSeal them: %s", w.Schema, t.state.Suggest("verify --seal"))
		}
		t.begin(t.stored.Seals())
		return t.export(ctx)
	})
}

// unload is a batch on its way out.
type unload struct {
	batch
	files []manifest.File
}

// planUnloads writes all of a part again once any of it is outdated. Then its files are needed no more, and whoever must
// remove erased values from the bucket can.
func (t *transfer) planUnloads(name sqltext.Ident) (unloads []*unload) {
	table, folder := t.table(name), ""
	missing := manifest.Fault{Archive: name, Cause: "not exported, since the archive is not installed"}
	for _, seal := range t.seals[name].WithRows() {
		if p := t.survey.Copy(name, seal.Date); p != nil && p.Lacks == nil && (!t.survey.IsOutdated(p) || table.Columns == nil) {
			continue
		} else if table.Columns == nil {
			missing.Days = append(missing.Days, seal.Date)
			continue
		}
		if next := manifest.FolderOf(name, seal.Date); next != folder {
			folder, unloads = next, append(unloads, &unload{batch: batch{table: table}})
		}
		u := unloads[len(unloads)-1]
		u.days = append(u.days, manifest.Day{Date: seal.Date, Sum: seal.Sum})
	}
	if missing.Days != nil {
		missing.Advice = "To see whether its table was dropped on purpose, run: " + t.state.Suggest("verify")
		t.Faults.Add(missing)
	}
	return unloads
}

func (u *unload) plan(to Stage) {
	folder := manifest.FolderOf(u.table.Name.Name, u.days[0].Date)
	u.Err = digest.Check(u.table.Name, u.table.Columns)
	u.Actions = append([]action.Action{
		action.Notef("Writing %s to %s", terminal.Plural(u.rows(), "row"), folder),
		action.SQL{Text: setAsideSQL(u.table, u.dates())},
	}, u.checked(func() action.Action {
		return action.Query{Text: unloadSQL(u.table, u.dates(), to), Each: func(r snowflake.Record) error {
			rows, err := strconv.ParseInt(r.Text("ROW_COUNT"), 10, 64)
			u.files = append(u.files, manifest.File{Path: folder + path.Base(r.Text("FILE_NAME")), Rows: rows})
			return err
		}}
	})...)
}

func (u *unload) part() *manifest.Part {
	p := &manifest.Part{Archive: u.table.Name.Name, Days: u.days, Files: u.files}
	for _, c := range u.table.Columns {
		column := manifest.Column{Name: c.Name, Type: c.Type.Name}
		if c.Type.Name == "NUMBER" {
			column.Scale = c.Type.Scale
		}
		p.Columns = append(p.Columns, column)
	}
	return p
}

func (t *transfer) export(ctx context.Context) error {
	var unloads []*unload
	var lanes action.Together
	for _, a := range t.Archives {
		unloads = append(unloads, t.planUnloads(a.Name)...)
	}
	for _, u := range unloads {
		u.plan(t.stage)
		lanes = append(lanes, &u.Lane)
	}
	if err := t.together(ctx, lanes); err != nil {
		return err
	}
	var parts []*manifest.Part
	failed := failures{}
	for _, u := range unloads {
		p := u.part()
		if u.Err == nil && len(p.Days) > 0 && !t.Writer.DryRun {
			u.Err = p.Check()
		}
		if u.Err != nil {
			failed.add(p.Archive, fmt.Errorf("cannot export %s: %w%s", p.Archive, u.Err, t.stage.accessAdvice(u.Err)))
		} else if len(p.Days) > 0 {
			parts = append(parts, p)
			t.count(p.Archive, Total{Days: len(p.Days), Rows: u.rows(), Files: len(p.Files)})
		}
		if u.differing != nil {
			t.Faults.Add(manifest.Fault{Archive: p.Archive, Days: u.differing, Cause: "not exported, since the archive's rows do not match the seal",
				Advice: "This seals rows that came late, and shows any other change. Then export again: " + t.state.Suggest("verify --seal")})
		}
	}
	if len(parts) == 0 && len(failed) > 0 {
		return failed.join()
	}
	return errors.Join(failed.join(), t.commit(ctx, parts))
}

// commit makes the files count.
func (t *transfer) commit(ctx context.Context, parts []*manifest.Part) error {
	whole := t.stored
	if len(parts) > 0 {
		whole = whole.Append(chain.Entry{Kind: chain.Export, Origin: t.Origin(t.state), Stage: t.Stage, Manifest: manifest.Fingerprint(parts), Rows: t.Rows})
	}
	manifests := manifest.Pack(t.set.Count, whole[len(t.set.Chain):], parts)
	if len(manifests) == 0 {
		return nil
	} else if t.Writer.DryRun && len(parts) > 0 {
		return t.doer.Do(ctx, action.Comment("Last, histmig adds an entry to the chain, and writes a manifest of the files that Snowflake has named.\nWithout that, they do not count."))
	}
	actions := action.Record(t.doer, t.state, whole[len(t.stored):])
	var names []string
	for _, m := range manifests {
		text, err := json.Marshal(m)
		if err == nil {
			names, err = append(names, t.set.Next()), t.set.Add(text)
		}
		if err != nil {
			return err
		}
		actions = append(actions, action.SQL{Text: writeManifestSQL(m.Number, text, t.stage), Failure: "cannot write " + names[len(names)-1],
			Advice: "Run export again, which goes on from what the stage has"})
	}
	if err := t.doer.Do(ctx, actions...); err != nil || t.Writer.DryRun {
		return err
	}
	t.Manifests, t.Head = names, whole.Head()
	return t.Account.With(ctx, func(s *snowflake.Session) error { return t.lookAgain(ctx, s, parts) })
}

// lookAgain sees that the stage shows the new files under the names that the manifests give.
func (t *transfer) lookAgain(ctx context.Context, s *snowflake.Session, written []*manifest.Part) error {
	f, err := t.stage.listFolder(ctx, s)
	if err != nil {
		return err
	}
	survey := t.set.Survey(f.files, t.seals)
	t.Stray, t.Replaced = survey.Stray, survey.Replaced
	fresh := t.set.Parts[len(t.set.Parts)-len(written):]
	if i := slices.IndexFunc(fresh, func(p *manifest.Part) bool { return p.Lacks != nil }); i >= 0 {
		return fmt.Errorf("%s does not list %s, which Snowflake has just written\nCheck what removes files there, and run export again", t.stage, fresh[i].Lacks[0])
	}
	return nil
}
