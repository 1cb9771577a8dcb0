package run

import (
	"context"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/snowflake"
)

// CreateTables makes tables of histmig's own.
func (r *Runner) CreateTables(ctx context.Context, statements ...string) error {
	if len(statements) > 0 {
		r.Comment("histmig's own records")
	}
	for _, sql := range statements {
		create := Statement{SQL: sql, Failure: "cannot create histmig's own tables in " + r.Schema.String()}
		if err := r.Exec(ctx, create); err != nil {
			return err
		}
	}
	return nil
}

// LockHolder returns who has the lock, or had it until the lease lapsed. It is nil if the lock is free.
func (r *Runner) LockHolder(ctx context.Context, state *inspect.State) (holder *ledger.Holder, err error) {
	if !state.Relations.Has(ledger.LockTable) {
		return nil, nil
	}
	err = r.Read(ctx, func(s snowflake.Reader) (err error) {
		holder, err = ledger.ReadHolder(ctx, s, r.Schema)
		return err
	})
	return holder, err
}

// FreeLock takes the lock from its holder.
func (r *Runner) FreeLock(ctx context.Context, holder *ledger.Holder) error {
	return r.withSession(ctx, func(s *snowflake.Session) error { return holder.Free(ctx, s, r.Schema) })
}

// ReadChain reads the chain of the schema that a look found. Unless it is to be whole, its links are shed.
func (r *Runner) ReadChain(ctx context.Context, state *inspect.State, whole bool) (ledger.StoredChain, error) {
	var stored ledger.StoredChain
	err := r.Read(ctx, func(s snowflake.Reader) (err error) {
		stored, err = ledger.ReadChain(ctx, s, r.Schema, state.Relations, func(link *chain.Link) {
			if !whole {
				link.Shed(state.Now)
			}
		})
		return err
	})
	return stored, err
}

// ReadErasures returns the erasures that stand in that schema.
func (r *Runner) ReadErasures(ctx context.Context, state *inspect.State) (orders []chain.Whom, err error) {
	if !state.Chain.NamesErased {
		return nil, nil
	}
	err = r.Read(ctx, func(s snowflake.Reader) (err error) {
		orders, err = ledger.ReadErasures(ctx, s, r.Schema)
		return err
	})
	return orders, err
}

// Origin returns what this run's entries in the chain say of it.
func (r *Runner) Origin(state *inspect.State) chain.Origin {
	return chain.Origin{
		At:      state.Now,
		Account: state.Account,
		Schema:  r.Schema.String(),
		Role:    state.Role,
		Binary:  r.Actor.Binary,
	}
}

// AppendChain stores new links at the chain's end.
func (r *Runner) AppendChain(ctx context.Context, state *inspect.State, links []chain.Link) error {
	if len(links) > 0 && !state.Relations.Has(ledger.ChainTable) {
		if err := r.CreateTables(ctx, r.Ledger().CreateChain()); err != nil {
			return err
		}
	}
	for _, batch := range ledger.Batches(links) {
		add := Statement{SQL: r.Ledger().AppendChain(batch), Guarded: true, Failure: "cannot add to the chain"}
		if err := r.Exec(ctx, add); err != nil {
			return err
		}
	}
	return nil
}
