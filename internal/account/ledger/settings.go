package ledger

import (
	"context"
	"fmt"
	"strings"

	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

const settingsColumns = `
  NAME       VARCHAR NOT NULL,
  VALUE      VARCHAR NOT NULL,
  CHANGED_AT TIMESTAMP_LTZ(3),
  CHANGED_BY VARCHAR`

const storeSettingsSQL = `MERGE INTO %s AS stored
USING (
  SELECT column1 AS NAME, column2 AS VALUE
  FROM VALUES
    %s%s
) AS given
ON stored.NAME = given.NAME
WHEN MATCHED THEN UPDATE SET VALUE = given.VALUE, CHANGED_AT = CURRENT_TIMESTAMP(), CHANGED_BY = CURRENT_USER()
WHEN NOT MATCHED THEN INSERT (NAME, VALUE, CHANGED_AT, CHANGED_BY)
  VALUES (given.NAME, given.VALUE, CURRENT_TIMESTAMP(), CURRENT_USER())`

// StoreSettings returns the statement that stores the new values.
func (st Statements) StoreSettings(changes []settings.Change) string {
	rows := make([]string, len(changes))
	for i, change := range changes {
		rows[i] = fmt.Sprintf("(%s, %s)", sqltext.Literal(change.Name), sqltext.Literal(change.New))
	}
	return fmt.Sprintf(storeSettingsSQL, st.Schema.Object(SettingsTable), strings.Join(rows, ",\n    "),
		st.WhileLocked())
}

// RaiseFormat returns the statement after which earlier releases refuse the schema. It is never undone.
func (st Statements) RaiseFormat() string {
	return fmt.Sprintf("ALTER TABLE %s SET COMMENT = '%s%s'", st.Schema.Object(SettingsTable), mark, currentFormat)
}

// IsOutdated reports whether the schema is in the format of an earlier release.
func IsOutdated(relations snowflake.Relations) bool {
	return relations.Has(SettingsTable) && relations[SettingsTable].Comment != mark+currentFormat
}

// ReadSettings returns what the last deploy stored.
func ReadSettings(ctx context.Context, s snowflake.Reader, schema sqltext.Schema) ([]settings.Setting, error) {
	var chosen []settings.Setting
	query := "SELECT NAME, VALUE FROM " + schema.Object(SettingsTable).String()
	err := s.Query(ctx, query, func(row snowflake.Row) error {
		var setting settings.Setting
		err := row.Scan(&setting.Name, &setting.Value)
		chosen = append(chosen, setting)
		return err
	})
	return chosen, err
}

const stopIfDeployedSQL = `EXECUTE IMMEDIATE $$
DECLARE
  already_deployed EXCEPTION (-20001, 'This schema is deployed, so nothing was changed. Use: histmig up --dry-run');
BEGIN
  IF ((SELECT COUNT(*) FROM %s) > 0 OR (SELECT COUNT(*) FROM %s) > 0) THEN
    USE SECONDARY ROLES NONE;
    USE ROLE PUBLIC;
    RAISE already_deployed;
  END IF;
END;
$$`

// StopIfDeployed returns the statement that fails if the ledger has a record.
func (st Statements) StopIfDeployed() string {
	return fmt.Sprintf(stopIfDeployedSQL, st.Schema.Object(LogTable), st.Schema.Object(SettingsTable))
}
