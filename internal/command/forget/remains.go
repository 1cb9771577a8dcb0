package forget

import (
	"maps"
	"slices"
	"strings"

	"histmig/internal/account/erasure"
	"histmig/internal/audit/chain"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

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
		exports += " The chain knows of exports to " + strings.Join(stages, ", ") + "." +
			" Export again now: should the schema be lost, only a later export knows of this order."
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

// remains says where the erased values may still be found.
func (e *eraser) remains() []string {
	remains := []string{"Other queries whose text holds the same values. If it was a secret, change it."}
	if e.whom.User != "" {
		remains = e.remainsOfUser()
	}
	if e.isRestored() {
		remains = append(remains, "The archive of the account that this one was restored from. Erase there too.")
	} else {
		remains = append(remains, "Rows that Snowflake's views do not show yet. A task copies them as they are, "+
			"and status --check then fails until up, verify --fix or --seal has erased them.")
	}
	if skipped := e.receipt.Skipped; len(skipped) > 0 {
		remains = append(remains, "All rows of the archives that were skipped: "+sqltext.JoinIdents(skipped, ", ")+".")
	}
	remains = append(remains, e.copies()...)
	return append(remains, "Snowflake's own views, for up to a year.")
}

func (e *eraser) remainsOfUser() []string {
	remains := []string{
		"Other people's query text that mentions the name, and objects that are named after the person. " +
			"Erase such a query with --query.",
		"Whatever the user does from now on.",
	}
	if slices.ContainsFunc(e.archives, isUsers) {
		remains = append(remains, "Rows under a name that the user gave up before USERS was archived. Erase it too.")
	} else {
		remains = append(remains, "Rows under any other name that the user has had: USERS is not archived, "+
			"so histmig knows of none. Erase each name.")
	}
	if rows := e.person.unclaimed; rows > 0 {
		remains = append(remains, terminal.Plural(rows, "row")+" with that name, from times when it is not known "+
			"whose it was. If they are this person's, erase them with --user-id 0.")
	}
	if names := namesOf(filter(e.concerned(), hidesPerson)); names != "" {
		remains = append(remains, "Rows that do not say whose they are, since the user's name is excluded: "+names+".")
	}
	if names := namesOf(filter(e.archives, isLoads)); names != "" {
		remains = append(remains, "The file names and error messages of loads, which name no user "+
			"and may quote a row of the file, an address included: "+names+".")
	}
	return append(remains, "Hashes against which a guessed name could be checked: in the chain, which keeps them "+
		"to know the name again, in hashed keys, and in this command's archived statements.")
}

func hidesPerson(a *erasure.Archive) bool { return slices.ContainsFunc(a.Person, a.Excludes) }

func isLoads(a *erasure.Archive) bool {
	_, ok := a.Values.Columns.Find("FIRST_ERROR_MESSAGE")
	return ok
}

func namesOf(archives []*erasure.Archive) string {
	var names []string
	for _, a := range archives {
		names = append(names, a.Name.String())
	}
	return strings.Join(names, ", ")
}
