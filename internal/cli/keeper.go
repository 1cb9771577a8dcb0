package cli

import (
	"errors"

	"histmig/internal/account/run"
	"histmig/internal/audit/chain"
	"histmig/internal/command/verify"
)

// keeper is the head that a command is given, and the file in which it is to save the next. Either may be nil.
type keeper struct {
	head *chain.Head
	file *headFile
}

// keeperOptions are those of a command that gives an order.
func keeperOptions() []option {
	return []option{
		{name: "head", value: "FILE", usage: "with --write-head: audit the archives against the head saved in FILE"},
		{name: "write-head", value: "FILE", usage: "approve the order, by saving a head that covers it in FILE"},
	}
}

func (l *line) keeper() keeper {
	return keeper{head: l.head(), file: parsed(l, "write-head", l.parseHeadFile)}
}

// last returns the head that a new one must prove itself against, or nil for a first head.
func (k keeper) last() *chain.Head {
	if k.head == nil && k.file != nil {
		return k.file.replaces
	}
	return k.head
}

// approve audits all of the schema against the last head, and only then saves a new one: a head vouches for every entry
// before it. approves picks the orders that the keeper stands by, for that reason. With no file it does nothing.
func (k keeper) approve(in *invocation, r *run.Runner, reason string, approves func(chain.Link) bool) error {
	if k.file == nil || r.DryRun {
		return nil
	}
	result, err := verify.Audit(in.ctx, r, k.last(), approves)
	if result == nil {
		return err
	}
	if err := errors.Join(asProblem(result.Tampering()), err); err != nil {
		return k.file.kept(err)
	}
	return k.file.save(in.progress, result, reason)
}
