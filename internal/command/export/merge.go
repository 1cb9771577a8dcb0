package export

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/account/archive"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/days"
	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// Each statement here is safe to send twice. A MERGE waits for a task's run, as an INSERT would not.

const addByKey = `MERGE INTO %[1]s AS archived
USING (
  SELECT * FROM %[2]s
  WHERE %[3]s
) AS exported
ON %[4]s
WHEN NOT MATCHED THEN INSERT (%[5]s)
  VALUES (%[6]s)`

// Equal rows are counted, and so each is kept. A time that has a row which the export lacks was revised since, and
// gets none: its amounts would be counted twice.
const addByValue = `MERGE INTO %[1]s AS archived
USING (
  SELECT %[5]s
  FROM (
    SELECT
      *,
      SUM(IFF(HISTMIG_EXPORTED, 1, -1)) OVER (PARTITION BY HISTMIG_ROW) AS HISTMIG_LACKING,
      ROW_NUMBER() OVER (PARTITION BY HISTMIG_ROW, HISTMIG_EXPORTED ORDER BY HISTMIG_ROW) AS HISTMIG_NTH
    FROM (
      SELECT
        *,
        %[7]s AS HISTMIG_ROW
      FROM (
        SELECT %[5]s, TRUE AS HISTMIG_EXPORTED FROM %[2]s WHERE %[3]s
        UNION ALL
        SELECT %[5]s, FALSE FROM %[1]s WHERE %[3]s
      )
    )
  )
  QUALIFY HISTMIG_EXPORTED
    AND HISTMIG_NTH <= HISTMIG_LACKING
    AND MIN(HISTMIG_LACKING) OVER (PARTITION BY %[4]s) >= 0
) AS exported
ON FALSE
WHEN NOT MATCHED THEN INSERT (%[5]s)
  VALUES (%[6]s)`

// addMissingSQL adds the transfer table's rows of some days that the archive lacks.
func addMissingSQL(table digestsql.Table, declared archive.Copy, dates []days.Date) string {
	transfer := inTransfer(table).From
	within := table.Within(days.Runs(dates)...)
	names := namesOf("", table.Columns)
	values := namesOf("exported.", table.Columns)
	if declared.Mode == migration.Revise {
		row := digest.RowSQL(table.Columns)
		return fmt.Sprintf(addByValue, table.Name, transfer, within, table.DatedBy, names, values, row)
	}
	same := sameRow("archived", "exported", table, declared, dates)
	return fmt.Sprintf(addByKey, table.Name, transfer, within, same, names, values)
}

// rowKey has the time too: a schema that an earlier release has mixed holds two accounts' rows with one id.
func rowKey(table digestsql.Table, declared archive.Copy) []sqltext.Ident {
	key := declared.RowKey()
	if slices.Contains(key, table.DatedBy) {
		return key
	}
	return append(slices.Clip(key), table.DatedBy)
}

func sameRow(left, right string, table digestsql.Table, declared archive.Copy, dates []days.Date) string {
	same := listOf(rowKey(table, declared), "\n  AND ", func(name sqltext.Ident) string {
		return fmt.Sprintf("(%s.%s IS NOT DISTINCT FROM %s.%[2]s)", left, name, right)
	})
	if dates[0] > digest.Undated {
		around := days.Between(dates[0]-1, dates[len(dates)-1]+1) // a day wider than needed, for a time of any type
		same += fmt.Sprintf("\n  AND %s.%s >= %s AND %[1]s.%[2]s < %[4]s",
			left, table.DatedBy, sqltext.Timestamp(around.From), sqltext.Timestamp(around.To))
	}
	return same
}

// One statement deletes the days and inserts them, so no reader and no kill finds them gone. The second SELECT gives
// one row for each day, which matches all that the archive has of it. The rows of the first match nothing.
const replaceDays = `MERGE INTO %[1]s AS archived
USING (
  SELECT %[4]s, NULL::DATE AS HISTMIG_DAY FROM %[2]s WHERE %[3]s
  UNION ALL
  SELECT %[4]s, %[6]s FROM %[2]s WHERE %[3]s
  QUALIFY ROW_NUMBER() OVER (PARTITION BY %[6]s ORDER BY %[6]s) = 1
) AS exported
ON %[7]s = exported.HISTMIG_DAY
WHEN MATCHED THEN DELETE
WHEN NOT MATCHED AND exported.HISTMIG_DAY IS NULL THEN INSERT (%[4]s)
  VALUES (%[5]s)`

// replaceDaysSQL makes some days of the archive hold just the transfer table's rows.
func replaceDaysSQL(table digestsql.Table, dates []days.Date) string {
	return fmt.Sprintf(replaceDays, table.Name, inTransfer(table).From, table.Within(days.Runs(dates)...),
		namesOf("", table.Columns), namesOf("exported.", table.Columns), table.DaySQL(), table.DayOfSQL("archived."))
}

func deleteDaysSQL(table digestsql.Table, dates []days.Date) string {
	return fmt.Sprintf("DELETE FROM %s\nWHERE %s", table.Name, table.Within(days.Runs(dates)...))
}

const copyErasures = `MERGE INTO %s AS clear
USING (
  SELECT * FROM %s
  WHERE %s
    AND %s
  QUALIFY ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s) = 1
) AS erased
ON %s
WHEN MATCHED AND NOT %s THEN UPDATE SET
  %s`

// copyErasuresSQL erases each row of the archive whose twin in the transfer table is erased.
func copyErasuresSQL(to digestsql.Table, declared archive.Copy, dates []days.Date) string {
	from := inTransfer(to)
	assignments := listOf(declared.Personal, ",\n  ", func(name sqltext.Ident) string {
		return fmt.Sprintf("%s = erased.%[1]s", name)
	})
	key := sqltext.JoinIdents(declared.RowKey(), ", ") + ", " + from.DatedBy.String()
	return fmt.Sprintf(copyErasures,
		to.Relation(), from.Relation(), from.Within(days.Runs(dates)...), declared.IsErased(""), key, from.DatedBy,
		sameRow("clear", "erased", to, declared, dates), declared.IsErased("clear"), assignments)
}

// The source has each exported row that has one twin in the archive, and is that row's only one.
const putBackValues = `MERGE INTO %[1]s AS archived
USING (
  SELECT %[4]s
  FROM (
    SELECT %[4]s, TRUE AS HISTMIG_EXPORTED FROM %[2]s WHERE %[3]s
    UNION ALL
    SELECT %[4]s, FALSE FROM %[1]s WHERE %[3]s
  )
  QUALIFY HISTMIG_EXPORTED
    AND COUNT(*) OVER (PARTITION BY %[5]s) = 2
    AND COUNT(*) OVER (PARTITION BY %[5]s, HISTMIG_EXPORTED) = 1
) AS exported
ON %[6]s
WHEN MATCHED AND (%[7]s)
THEN UPDATE SET
  %[8]s`

// putBackValuesSQL gives the archive's rows the values that their twins in the transfer table have. An up before the
// restore copies a row as the view has it now: under a later name, and without what is excluded or was dropped.
func putBackValuesSQL(table digestsql.Table, declared archive.Copy, dates []days.Date) string {
	var differences, assignments []string
	for _, c := range table.Columns {
		value := valuePutBack(declared, c.Name)
		differences = append(differences, fmt.Sprintf("(archived.%s IS DISTINCT FROM %s)", c.Name, value))
		assignments = append(assignments, c.Name.String()+" = "+value)
	}
	return fmt.Sprintf(putBackValues,
		table.Name, inTransfer(table).From, table.Within(days.Runs(dates)...), namesOf("", table.Columns),
		sqltext.JoinIdents(rowKey(table, declared), ", "), sameRow("archived", "exported", table, declared, dates),
		strings.Join(differences, "\n  OR "), strings.Join(assignments, ",\n  "))
}

// valuePutBack is the sealed value, a NULL too, so that it makes no difference whether up or restore came first. It
// keeps what the view has revised since the export, and leaves a row that only one side has erased to others.
func valuePutBack(declared archive.Copy, name sqltext.Ident) string {
	value := "exported." + name.String()
	if declared.Mode == migration.Revise && declared.IsCompared(name) {
		value = fmt.Sprintf("COALESCE(archived.%s, exported.%[1]s)", name)
	}
	if !declared.IsPersonal(name) {
		return value
	}
	return fmt.Sprintf("IFF(%s = %s, %s, archived.%s)",
		declared.IsErased("archived"), declared.IsErased("exported"), value, name)
}
