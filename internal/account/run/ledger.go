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

// ReadChain reads the chain of the schema that a look found.
func (r *Runner) ReadChain(ctx context.Context, state *inspect.State, keepTexts bool) (ledger.StoredChain, error) {
	var stored ledger.StoredChain
	err := r.Read(ctx, func(s snowflake.Reader) (err error) {
		stored, err = ledger.ReadChain(ctx, s, r.Schema, state.Relations, keepTexts)
		return err
	})
	return stored, err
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
