package export

import (
	"cmp"
	"fmt"
	"slices"

	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// newChainAge is how old a schema's own seals may be for restore to put an export's chain in their place. It covers a
// restore that was stopped, or that came only after the first monthly job.
const newChainAge = 35 * days.Day

// sealedIn returns the account whose history a chain records: the one that made its last seal.
func sealedIn(c chain.Chain) string {
	for _, link := range slices.Backward(c) {
		if link.Kind == chain.Seal {
			return link.Account
		}
	}
	return ""
}

// historyAccount returns the account whose history the schema holds, or will hold after this restore. It fails if the
// export would bring a second account's.
func (t *transfer) historyAccount() (string, error) {
	exported := sealedIn(t.staged.Chain)
	held := t.state.RestoredFrom()
	shared := t.stored.Shared(t.staged.Chain)
	switch {
	case t.staged.Count == 0:
		return "", fmt.Errorf("%s holds no export: it has no %s\nGive the stage and the path that export was given",
			t.stage, t.staged.Next())
	case exported == "":
		return "", problemf("the export in %s names no account that sealed it\n"+
			"Export again after verify --seal", t.stage)
	case held != "" && (held == exported || shared > 0):
		return held, nil
	case held == "" && t.isUnused():
		return exported, nil
	case held == "" && exported == t.state.Account:
		return exported, nil
	case held == "" && shared == len(t.staged.Chain): // an earlier release has mixed the two, and this mends its rows
		return t.state.Account, nil
	}
	return "", problemf("the export in %s is of account %s, and %s holds the history of account %s\n"+
		"Two accounts' ids and dates collide, so each needs a schema of its own. "+
		"Restore into an empty one, with no up before it: restore creates the tables",
		t.stage, terminal.Inline(exported), t.state.Schema, cmp.Or(held, t.state.Account))
}

func (t *transfer) isUnused() bool {
	for _, archive := range t.state.Archives {
		if archive.Table != nil {
			return false
		}
	}
	return !t.state.Deployed() && len(t.stored) == 0
}

// joinChains returns the chain that the schema is to have: one with all that the export's records.
func (t *transfer) joinChains() (chain.Chain, error) {
	shared := t.stored.Shared(t.staged.Chain)
	switch {
	case shared == len(t.staged.Chain):
		return t.stored, nil
	case shared == len(t.stored):
		return t.staged.Chain, nil
	case t.isOtherAccount() && shared > 0:
		return t.graft(shared)
	case !t.isOtherAccount() && t.canMakeWay(t.stored[shared:]):
		return t.staged.Chain, nil
	}
	return nil, t.otherChainError(shared)
}

func (t *transfer) otherChainError(shared int) error {
	return problemf("the export in %s is from another chain: its entry %d is not that of %s\n"+
		"Restore into an empty schema\n%s", t.stage, shared+1, t.state.Schema, t.chainAdvice())
}

// canMakeWay reports whether entries that the export lacks record nothing that would be missed: only restores, and
// young seals from after the export's end, which verify --seal makes again.
func (t *transfer) canMakeWay(own []chain.Link) bool {
	exportEnd := t.staged.Chain.Head().At
	for _, link := range own {
		isYoung := !link.At.Before(exportEnd) && t.state.Now.Sub(link.At) <= newChainAge
		isYoungSeal := link.Kind == chain.Seal && !link.IsOrder() && isYoung
		if link.Kind != chain.Restore && !isYoungSeal {
			return false
		}
	}
	return true
}

// graft goes on with a chain that has left the export's, by an erasure or an expiry in this schema. It appends the
// export's further entries under new numbers, so every head that was taken here still passes.
func (t *transfer) graft(shared int) (chain.Chain, error) {
	taken := slices.DeleteFunc(slices.Clone(t.stored[shared:]), t.isMadeHere)
	offered := slices.DeleteFunc(slices.Clone(t.staged.Chain[shared:]), t.isMadeHere)
	both := min(len(taken), len(offered))
	if !slices.EqualFunc(taken[:both], offered[:both], isSameEvent) {
		return nil, t.otherChainError(shared)
	}
	expiredHere := map[sqltext.Ident]days.Date{}
	for _, link := range t.stored {
		if link.Kind == chain.Expire && t.isMadeHere(link) {
			expiredHere[link.Archive] = max(expiredHere[link.Archive], link.Before)
		}
	}
	whole := t.stored
	for _, link := range offered[both:] {
		entry := link.Entry
		entry.Days = nil
		for _, day := range link.Days {
			if day.Date >= expiredHere[link.Archive] {
				entry.Days = append(entry.Days, day)
			}
		}
		whole = whole.Append(entry)
	}
	return whole, nil
}

func (t *transfer) isMadeHere(link chain.Link) bool {
	return link.Account == t.state.Account && link.Schema == t.state.Schema.String()
}

func isSameEvent(a, b chain.Link) bool {
	return a.Kind == b.Kind && a.At.Equal(b.At) && a.Archive == b.Archive && a.Rows == b.Rows && a.Reason == b.Reason
}

// checkHold refuses to follow an export's erasures, expiries and accepted changes under a legal hold.
func (t *transfer) checkHold(brought []chain.Link) error {
	chosen, _ := t.state.Settings() // a hold cannot be damaged
	if chosen.Hold != "" && slices.ContainsFunc(brought, chain.Link.IsOrder) {
		return t.state.HeldError(chosen.Hold)
	}
	return nil
}
