package ledger

import (
	"fmt"
	"strings"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// restoredMark, and then an account, is the log's comment in a schema that holds that other account's history. It is a
// stored format. Earlier releases take it for a format that they do not know, and so never start a task there.
const restoredMark = mark + format + ", history of account "

// RestoredFrom returns the account whose history the schema holds, or "" if it is the schema's own account.
func RestoredFrom(relations snowflake.Relations) string {
	account, marked := strings.CutPrefix(relations[LogTable].Comment, restoredMark)
	if !marked {
		return ""
	}
	return account
}

// MarkRestored returns the statement that gives the schema over to another account's history. It is never undone.
func (st Statements) MarkRestored(account string) string {
	comment := sqltext.Literal(restoredMark + account)
	return fmt.Sprintf("ALTER TABLE %s SET COMMENT = %s", st.Schema.Object(LogTable), comment)
}

// CutChain returns the statement that removes the chain's entries after that many.
func (st Statements) CutChain(entries int) string {
	guard := strings.Replace(st.WhileLocked(), "WHERE", "AND", 1)
	return fmt.Sprintf("DELETE FROM %s\n  WHERE SEQUENCE_NUMBER > %d%s", st.Schema.Object(ChainTable), entries, guard)
}
