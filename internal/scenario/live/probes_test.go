//go:build live

package live_test

import (
	"strings"
	"time"

	"histmig/internal/account/archive"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// A probe tries what histmig relies on and Snowflake does not document. None depends on another, or on a scenario.

// firstProbes are those of the short form. They need no more than a new trial account has.
func firstProbes() []step {
	return []step{
		{"a task runs the body on Snowflake's own view", bodyOnTheRealView},
		{"a task runs the body, which copies each row once", taskBody},
		{"the body fits itself to a changed view", fitting},
		{"a task and its run read back as defined", taskReadsBack},
		{"a load returns its number of rows", blockCounts},
		{"insert-only MERGEs at once double no row", mergesAtOnce},
		{"a statement sent again under its request id runs once", sentAgain},
		{"a revised row is updated", revising},
		{"a revised archive has its view's lines, repeats included", revisedLines},
		{"a snapshot adds each version once, and fails on an empty view", snapshots},
		{"the hash has its documented value", hashValue},
		{"the archives take their sources' types", sourceTypes},
	}
}

func otherProbes() []step {
	return []step{
		{"the body keeps a structured array", structuredArray},
		{"a failed run keeps its earlier spans", spansSurvive},
		{"SHOW TASKS can be read in pages", tasksInPages},
		{"a pipe reads several SHOW commands", pipedShows},
		{"the body prunes the archive", pruning},
		{"the run of an EXECUTE TASK is found", findingTheRun},
		{"one statement reads the runs of several tasks", severalHistories},
		{"a failed run is followed through its retries", retries},
		{"a task takes its properties in either order", eitherOrder},
		{"a displaced tick leaves no row", displacedTicks},
		{"the alert reads back, and runs as far as sending", alertRuns},
		{"the alert sends through a real integration", alertSends},
		{"DESCRIBE lists recipients that are unset", unsetRecipients},
		{"statements and SHOW OBJECTS count rows", rowCounts},
		{"the lease has one winner", leaseRace},
		{"an object's text does not depend on the order of its keys", objectText},
		{"a seal's digest has its documented value", digestValue},
		{"a day's values have the same digest in SQL and in Go", valueDigests},
		{"awkward values come back whole from an export", exportRoundTrip},
		{"a TIME and a BINARY come back whole from an export", timesAndBytes},
		{"the offline check reads the account's Parquet files", parquetIsRead},
		{"an export goes into a write-once bucket", writeOnce},
		{"an unload to one file does not overwrite it", singleFile},
		{"an unloaded file's name starts with its prefix", filePrefix},
		{"LISTAGG fills 16 MB", longList},
		{"a snapshot's versions are erased and expired", forgetting},
		{"SHOW COLUMNS lists all of a source's columns", sourcesListed},
		{"the views read back as defined", viewsReadBack},
		{"loads keep a dropped table's id", droppedTableID},
		{"task runs keep a dropped schema's id", droppedSchemaID},
		{"the optional archives' keys are unique", trackKeys},
		{"ROLE_HOLDERS follows a role through another", trackViews},
		{"every finished row has a time", rowsHaveTimes},
		{"a view keeps its rows for a year", retention},
		{"a repeated query ends within the margin", repeatsAreClose},
		{"a renamed user's grants keep their times", renamedUsers},
		{"a renamed user's logins keep the old name", renamedLogins},
		{"a renamed user's grants show the new name", renamedGrantees},
		{"a renamed user or role keeps its time of creation", renamedKeepCreation},
		{"a dropped user's grants end with the user", droppedUsersGrants},
		{"a renamed table's new name is among its properties", renamedTables},
		{"Standard Edition has no access history", standardEdition},
		{"the function and the view give a run one id", runsHaveTwins},
		{"the function and the view give a load one name and time", loadsHaveTwins},
		{"a load in progress keeps its time of receipt", loadInProgress},
		{"carries at once double no row", carriesAtOnce},
		{"a MERGE saves a task's definition", savingATask},
		{"a renamed table's grants can be repeated", repeatingGrants},
		{"SHOW GRANTS spells EXECUTE TASK as GRANT does", accountPrivilege},
		{"a block's USE ROLE outlasts its failure", roleInABlock},
		{"a database role that was not granted can be revoked", withSecondRole(revokingUngranted)},
		{"a database role sees every row of its views", withSecondRole(viewerSeesAll)},
		{"MONITOR shows a task's parameters", withSecondRole(monitorSeesTask)},
		{"MONITOR shows an alert", withSecondRole(monitorSeesAlert)},
		{"a missing object and a taken name have their codes", missingOrTaken},
		{"a missing privilege and another role's table have their codes", withSecondRole(notGranted)},
		{"a bad file and a bad value have their codes", badLoads},
		{"a lock's timeout is a passing fault", lockTimeout},
		{"an ended session is a passing fault", endedSession},
		{"a task's timeout has its code", taskTimeout},
	}
}

// stage returns the product's copy of an embedded archive, pointed at two empty tables: name, and its source.
func (s *scratch) stage(like, name sqltext.Ident) archive.Copy {
	s.t.Helper()
	a, ok := s.set.Catalog(s.set.Latest()).Archive(like)
	if !ok {
		s.t.Fatalf("no migration declares %s", like)
	}
	a.Name, a.Source = name, s.schema.Object(name+"_SOURCE")
	for _, table := range []sqltext.Object{s.schema.Object(name), a.Source} {
		s.exec("CREATE OR REPLACE TABLE %s (%s)", table, columnList(a))
	}
	s.clearSpans(name)
	return archive.NewCopy(a, s.schema, nil, s.settings())
}

// second returns another scratch schema, for a probe that installs. It is dropped when that probe ends.
func (s *scratch) second() *scratch {
	own := *s
	own.schema.Name += "_2"
	own.create()
	return &own
}

// installOnly deploys the local migrations of a folder, and copies none of the account's history.
func (s *scratch) installOnly(local string) {
	s.t.Helper()
	s.histmig("up", "--dir", local, "--schedule", s.schedule(7), "--without", s.allBut(""))
}

// allBut returns the value of --without that leaves just that one of the usual archives.
func (s *scratch) allBut(kept sqltext.Ident) string {
	var others []sqltext.Ident
	for _, a := range s.archives() {
		if a.Name != kept {
			others = append(others, a.Name)
		}
	}
	return sqltext.JoinIdents(others, ",")
}

func columnList(a migration.Archive) string {
	var columns []string
	for _, column := range a.Columns {
		columns = append(columns, column.Name.String()+" "+column.Type.String())
	}
	return strings.Join(columns, ", ")
}

// addLogin puts a row in the source of a copy staged like LOGIN_HISTORY.
func (s *scratch) addLogin(c archive.Copy, id int, at time.Time) {
	s.t.Helper()
	s.exec("INSERT INTO %s (EVENT_ID, EVENT_TIMESTAMP) SELECT %d, %s", c.Source, id, sqltext.Timestamp(at))
}

// archivedLogins returns the ids in a copy staged like LOGIN_HISTORY, in order, as a new session sees them.
func (s *scratch) archivedLogins(c archive.Copy) string {
	s.t.Helper()
	s.account.Renew()
	return strings.Join(s.column("SELECT TO_VARCHAR(EVENT_ID) FROM %s ORDER BY EVENT_ID", c.Table), " ")
}

// everything is a range that holds all the rows that a probe stages in the past.
func (s *scratch) everything() days.Range {
	return days.Range{From: days.Earliest(), To: s.ago(0)}
}
