// Package offline checks a downloaded export against its chain, with no account. It trusts nothing in the folder.
package offline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake/sqltext"
)

// softLimit has the collector work harder before the process passes 200 MB.
const softLimit = 110 << 20

// Check recomputes every digest of a scope from the files. It returns an error only if it could not look.
func Check(ctx context.Context, root *os.Root, head *chain.Head, scope Scope) (*Result, error) {
	usualLimit := debug.SetMemoryLimit(-1) // which only reads it
	debug.SetMemoryLimit(min(softLimit, usualLimit))
	defer debug.SetMemoryLimit(usualLimit)

	result := &Result{
		Export:    root.Name(),
		Audited:   head,
		Archives:  []*Checked{},
		Scope:     scope,
		Leftovers: manifest.NoLeftovers(),
		Faults:    manifest.Faults{},
	}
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
		result.Faults.Add(manifest.Fault{Cause: err.Error(), Advice: manifestAdvice(files)})
		return result, nil
	}
	result.judgeChain(set.Chain)
	seals := set.Chain.Seals()
	survey := set.Survey(files, seals)
	result.Faults = append(result.Faults, scope.unsealed(seals)...)

	// Replaced parts are checked too, while they are whole: someone may still read them.
	parts := slices.DeleteFunc(slices.Clone(set.Parts), func(part *manifest.Part) bool {
		return !scope.touches(part) || !survey.Needs(part) && !survey.IsWhole(part)
	})
	faults, err := newReader(root).checkParts(ctx, parts, survey, seals)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(seals)) {
		if scope.hasArchive(name) {
			result.judgeArchive(name, seals[name], survey, faults)
		}
	}
	for _, part := range parts {
		for _, fault := range faults[part] {
			fault.Days = scope.daysAmong(fault.Days)
			if len(fault.Days) > 0 {
				result.Faults.Add(fault)
			}
		}
	}
	result.conclude()
	result.Leftovers = survey.Leftovers(set.Chain)
	if !result.Intact || !scope.IsZero() { // the files that stand in for others are not known to be sound
		result.Replaced = []string{}
		result.OnlyCopies = []string{}
	}
	return result, nil
}

// judgeChain holds the chain against the head.
func (r *Result) judgeChain(c chain.Chain) {
	r.Head = c.Head()
	if r.Audited == nil {
		return
	}
	err := c.AuditAlone(*r.Audited, func(order chain.Link) bool { return !r.Scope.hasArchive(order.Archive) })
	if unapproved, ok := errors.AsType[chain.UnapprovedError](err); ok {
		r.Faults.Add(manifest.Fault{
			Cause:  unapproved.Cause(),
			Advice: "Ask the keeper of the head for one that they saved after that entry",
		})
	} else if err != nil {
		r.Faults.Add(manifest.Fault{
			Cause: err.Error(),
			Advice: "If the head is only newer than this copy, export and download again, " +
				"or give the head that was kept with it",
		})
	}
}

func (r *Result) judgeArchive(name sqltext.Ident, seals *chain.Seals, survey *manifest.Survey, faults partFaults) {
	checked := &Checked{Name: name}
	absent := manifest.Fault{
		Archive: name,
		Cause:   "no manifest has the day as it is sealed",
		Advice:  "Run export until it exits 0, and download again",
	}
	used := map[*manifest.Part]bool{}
	for _, seal := range seals.WithRows() {
		if !r.Scope.hasDay(seal.Date) {
			continue
		}
		checked.From = cmp.Or(checked.From, seal.Date)
		checked.To = seal.Date
		checked.SealedDays++
		part := survey.Copy(name, seal.Date)
		if part == nil {
			absent.Days = append(absent.Days, seal.Date)
		} else if !faults[part].Cover(name, seal.Date) {
			checked.Days++
			checked.Rows += seal.Rows
			used[part] = true
		}
	}
	for part := range used {
		checked.Files += len(part.Files)
	}
	if r.Audited != nil {
		checked.Resealed = r.Scope.daysAmong(seals.Resealed(*r.Audited))
		checked.Unvouched = r.Scope.daysAmong(seals.Unvouched(*r.Audited))
	}
	r.Archives = append(r.Archives, checked)
	if absent.Days != nil {
		r.Faults.Add(absent)
	}
}

// conclude does not pass an export in which there was nothing to check.
func (r *Result) conclude() {
	someMatch := slices.ContainsFunc(r.Archives, func(archive *Checked) bool { return archive.Days > 0 })
	switch {
	case someMatch || len(r.Faults) > 0:
	case r.Scope.IsZero():
		r.Faults.Add(manifest.Fault{
			Cause:  "no sealed day of its chain has a row, so nothing was checked",
			Advice: "Export again after verify --seal has sealed some",
		})
	default:
		r.Faults.Add(manifest.Fault{
			Cause:  "no sealed day of " + r.Scope.String() + " has a row, so nothing was checked",
			Advice: "Check the archives' names, --from and --to",
		})
	}
	r.Intact = len(r.Faults) == 0
}
