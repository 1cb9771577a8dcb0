package action

import (
	"context"

	"histmig/internal/account/inspect"
	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/snowflake"
)

// ReadChain reads the chain of the schema that a look found.
func (w Writer) ReadChain(ctx context.Context, state *inspect.State, keepTexts bool) (stored ledger.StoredChain, err error) {
	err = w.Account.With(ctx, func(s *snowflake.Session) (err error) {
		stored, err = ledger.ReadChain(ctx, s, w.Schema, state.Relations, keepTexts)
		return err
	})
	return stored, err
}

// Origin returns what this run's entries in the chain say of it.
func (w Writer) Origin(state *inspect.State) chain.Origin {
	return chain.Origin{At: state.Now, Account: state.Account, Schema: w.Schema.String(), Role: state.Role, Binary: w.Actor.Binary}
}

// Record returns what stores new links at the chain's end.
func Record(doer Doer, state *inspect.State, links []chain.Link) (actions []Action) {
	if len(links) > 0 && !state.Relations.Has(ledger.ChainTable) {
		actions = append(actions, Create{doer.Ledger().CreateChain()})
	}
	for _, batch := range ledger.Batches(links) {
		actions = append(actions, SQL{Text: doer.Ledger().AppendChain(batch), Guarded: true, Failure: "cannot add to the chain"})
	}
	return actions
}
