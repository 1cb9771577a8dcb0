// Package offline checks a downloaded export against its chain, with no account. It trusts nothing in the folder.
package offline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// softLimit has the collector work harder before the process passes 200 MB.
const softLimit = 110 << 20

const otherCopy = "Download the export again. If the stage has the same fault, remove the damaged files there, and run export, which writes those days anew"

// Result is what a check found.
type Result struct {
	Export string `json:"export"`
	Intact bool   `json:"intact"`
	// Head is the end of the export's chain, and Audited the head that it was held against, if any.
	Head     chain.Head      `json:"head,omitzero"`
	Audited  *chain.Head     `json:"audited,omitempty"`
	Archives []*Archive      `json:"archives"`
	Stray    []string        `json:"stray"`
	Replaced []string        `json:"replaced"`
	Faults   manifest.Faults `json:"faults"`
	// Orders are the erasures and expiries after the audited head. Only people can tell whether they were right.
	Orders []chain.Entry `json:"-"`
}

// Archive is the sealed days of an archive that have rows, and how many of them the files match.
type Archive struct {
	Name       sqltext.Ident `json:"name"`
	From       days.Date     `json:"from,omitzero"`
	To         days.Date     `json:"to,omitzero"`
	SealedDays int           `json:"sealed_days"`
	Days       int           `json:"days"`
	Rows       int64         `json:"rows"`
	Files      int           `json:"files"`
	// Resealed are the days whose files were held to a seal from after the audited head, in place of the one under it.
	Resealed []days.Date `json:"resealed,omitempty"`
}

// Check recomputes every digest from the files. It returns an error only if it could not look.
func Check(ctx context.Context, root *os.Root, head *chain.Head) (*Result, error) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(min(softLimit, debug.SetMemoryLimit(-1))))
	r := &Result{Export: root.Name(), Audited: head, Archives: []*Archive{}, Stray: []string{}, Replaced: []string{}, Faults: manifest.Faults{}}
	files, err := listFiles(ctx, root)
	if err != nil {
		return nil, err
	}
	set, err := readManifests(root, files)
	switch {
	case errors.Is(err, chain.ErrNewer):
		return nil, fmt.Errorf("%w\nUpgrade histmig", err)
	case errors.Is(err, os.ErrPermission):
		return nil, err
	case err != nil:
		r.Faults.Add(manifest.Fault{Cause: err.Error(), Advice: manifestAdvice(files)})
		return r, nil
	}
	seals := r.judgeChain(set.Chain)
	survey := set.Survey(files, seals)
	r.Stray, r.Replaced = survey.Stray, survey.Replaced
	outcomes, err := checkParts(ctx, root, set.Parts, seals)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(seals)) {
		r.judgeArchive(name, seals[name], survey, outcomes)
	}
	for _, p := range set.Parts {
		for _, fault := range outcomes[p] {
			if p.Lacks == nil || survey.Needs(p) {
				r.Faults.Add(fault)
			}
		}
	}
	if len(r.Faults) == 0 && !slices.ContainsFunc(r.Archives, func(a *Archive) bool { return a.Days > 0 }) {
		r.Faults.Add(manifest.Fault{Cause: "no sealed day of its chain has a row, so nothing was checked", Advice: "Export again after verify --seal has sealed some"})
	}
	r.Intact = len(r.Faults) == 0
	return r, nil
}

func (r *Result) judgeChain(c chain.Chain) chain.Archives {
	if r.Head = c.Head(); r.Audited == nil {
		return c.Seals()
	} else if err := c.Extends(*r.Audited); err != nil {
		r.Faults.Add(manifest.Fault{Cause: err.Error(), Advice: "If the head is only newer than this copy, export and download again, or give the head that was kept with it"})
		return c.Seals()
	}
	for _, link := range c[r.Audited.Sequence:] {
		if link.Kind == chain.Erase || link.Kind == chain.Expire {
			r.Orders = append(r.Orders, link.Entry)
		}
	}
	return c.SealsUnder(*r.Audited)
}

func (r *Result) judgeArchive(name sqltext.Ident, seals *chain.Seals, survey *manifest.Survey, outcomes map[*manifest.Part]manifest.Faults) {
	a, used := &Archive{Name: name}, map[*manifest.Part]bool{}
	absent := manifest.Fault{Archive: name, Cause: "no manifest has the day as it is sealed", Advice: "Run export until it exits 0, and download again"}
	for _, seal := range seals.WithRows() {
		a.From, a.To, a.SealedDays = cmp.Or(a.From, seal.Date), seal.Date, a.SealedDays+1
		p := survey.Copy(name, seal.Date)
		if p == nil {
			absent.Days = append(absent.Days, seal.Date)
		} else if !slices.ContainsFunc(outcomes[p], func(f manifest.Fault) bool { return slices.Contains(f.Days, seal.Date) }) {
			if a.Days, a.Rows = a.Days+1, a.Rows+seal.Rows; !used[p] {
				used[p], a.Files = true, a.Files+len(p.Files)
			}
		}
	}
	if r.Audited != nil {
		a.Resealed = seals.Resealed(*r.Audited)
	}
	if r.Archives = append(r.Archives, a); absent.Days != nil {
		r.Faults.Add(absent)
	}
}

// checkParts checks replaced parts too, while they are whole: someone may still read them.
func checkParts(ctx context.Context, root *os.Root, parts []*manifest.Part, seals chain.Archives) (map[*manifest.Part]manifest.Faults, error) {
	reader, faults := newReader(root), make([]manifest.Faults, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range parts {
		group.Go(func() (err error) {
			faults[i], err = reader.checkPart(ctx, p, seals.Of(p.Archive))
			return err
		})
	}
	err := group.Wait()
	outcomes := map[*manifest.Part]manifest.Faults{}
	for i, p := range parts {
		outcomes[p] = faults[i]
	}
	return outcomes, err
}
