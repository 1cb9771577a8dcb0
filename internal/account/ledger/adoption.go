package ledger

import (
	"fmt"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// OldTasksTable holds the tasks that adopt has dropped.
const OldTasksTable sqltext.Ident = "HISTMIG_OLD_TASKS"

// Adoption is how far an adopt has come. It is that table's comment, so every look sees it at no cost.
type Adoption string

// The stages of an adoption. They are a stored format.
const (
	Adopted            Adoption = "histmig adopt, format 1"
	AdoptionUnfinished Adoption = Adopted + ", unfinished"
	AdoptionWaiting    Adoption = Adopted + ", rows waiting"
)

// AdoptionIn returns the schema's stage. It is empty if adopt has never run there.
func AdoptionIn(relations snowflake.Relations) Adoption {
	return Adoption(relations[OldTasksTable].Comment)
}

// MarkAdoption returns the statement that records a stage.
func (st Statements) MarkAdoption(stage Adoption) string {
	return fmt.Sprintf("ALTER TABLE IF EXISTS %s SET COMMENT = '%s'", st.Schema.Object(OldTasksTable), stage)
}
