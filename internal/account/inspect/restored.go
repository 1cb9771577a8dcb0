package inspect

import (
	"fmt"

	"histmig/internal/account/ledger"
	"histmig/internal/terminal"
)

// RestoredFrom returns the other account whose history the schema holds, or "" if it holds this account's. Such a
// schema has no task: restore alone fills it, and this account's views say nothing about it.
func (s *State) RestoredFrom() string { return terminal.Inline(ledger.RestoredFrom(s.Relations)) }

// OwnHistory fails in a schema that holds another account's history, where no row of this account may go.
func (s *State) OwnHistory() error {
	if s.RestoredFrom() == "" {
		return nil
	}
	return fmt.Errorf("%s holds the history of account %s, so nothing of account %s is copied into it\n"+
		"Archive this account in another --schema. To bring this one up to date, run restore again",
		s.Schema, s.RestoredFrom(), s.Account)
}
