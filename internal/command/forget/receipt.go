package forget

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"histmig/internal/audit/chain"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

// Receipt is what was done, or in a dry run what would be. It never holds the name that was erased.
type Receipt struct {
	Kind       chain.Kind       `json:"kind"`
	Account    string           `json:"account"`
	Schema     string           `json:"schema"`
	At         time.Time        `json:"at"`
	Reason     string           `json:"reason"`
	Before     days.Date        `json:"before,omitzero"`
	Rows       int64            `json:"rows"`
	Archives   []ArchiveReceipt `json:"archives"`
	LedgerRows int64            `json:"ledger_rows"`
	// Remains says where the data may still be found.
	Remains []string    `json:"remains"`
	Head    *chain.Head `json:"head"`
	DryRun  bool        `json:"dry_run"`
	SQL     string      `json:"sql,omitempty"`

	// OtherNames are those that the erased person's own rows also give them.
	OtherNames []string `json:"-"`
}

// ArchiveReceipt is what was done to one archive.
type ArchiveReceipt struct {
	Name       sqltext.Ident   `json:"name"`
	Rows       int64           `json:"rows"`
	Days       int             `json:"days"`
	Columns    []sqltext.Ident `json:"columns,omitempty"` // that were overwritten
	RowsCopied int64           `json:"rows_copied"`       // beforehand
	RowsKept   int64           `json:"rows_kept"`         // on expired days
}

// IsEmpty reports that no row was found to change.
func (r *Receipt) IsEmpty() bool { return r.Rows+r.LedgerRows == 0 }

func (r *Receipt) tally(parts []*part) {
	r.Archives = []ArchiveReceipt{}
	r.Rows = 0
	for _, p := range parts {
		if p.done.Rows > 0 {
			r.Archives = append(r.Archives, p.done)
			r.Rows += p.done.Rows
		}
	}
}

func isArchive(r snowflake.Relation) bool {
	return strings.HasPrefix(r.Comment, migration.ArchiveMark) && r.Kind == "table"
}

// copies says where rows outlive whatever is done to the archives.
func (j *job) copies() []string {
	exports := "Exports, clones and backups that were made earlier. Remove those yourself."
	var stages, aside []string
	for _, link := range j.chain {
		if link.Kind == chain.Export && !slices.Contains(stages, link.Stage) {
			stages = append(stages, link.Stage)
		}
	}
	if len(stages) > 0 {
		exports += " The chain knows of exports to " + strings.Join(stages, ", ") + "."
	}
	remains := []string{exports, "Time Travel, for the tables' retention time, and then 7 days of Fail-safe."}
	for _, name := range slices.Sorted(maps.Keys(j.state.Relations)) {
		if strings.HasSuffix(string(name), "_BEFORE_HISTMIG") {
			aside = append(aside, name.String())
		}
	}
	if len(aside) > 0 {
		remains = append(remains,
			"The tables that adopt set aside, which histmig never changes: "+strings.Join(aside, ", ")+".")
	}
	return remains
}

func (j *job) remainsOf(whom Whom) []string {
	remains := []string{"Other queries whose text holds the same values. If it was a secret, change it."}
	if whom.User != "" {
		remains = []string{
			"Other people's query text that mentions the name, and objects that are named after the person. " +
				"Erase such a query with --query.",
			"Rows that Snowflake's views do not show yet. Run this again a day after the user's last activity.",
		}
	}
	if n := len(j.receipt.OtherNames); n > 0 {
		remains = append(remains, fmt.Sprintf("Rows under %s that the user has had, or signed in with. Erase each too.",
			terminal.Plural(n, "other name")))
	}
	var stopped []string
	for _, p := range j.parts {
		if !p.HasSource() {
			stopped = append(stopped, p.Name.String())
		}
	}
	if len(stopped) > 0 {
		remains = append(remains,
			"Rows that a stopped archive would copy if it were started again: "+strings.Join(stopped, ", ")+".")
	}
	remains = append(remains, "Hashes against which a guess could be checked: "+
		"in hashed keys, in earlier seals, and in this command's archived statements.")
	remains = append(remains, j.copies()...)
	return append(remains, "Snowflake's own views, for up to a year.")
}
