-- histmig:archive KEYS
-- histmig:source  SNOWFLAKE.ACCOUNT_USAGE.KEYS
-- histmig:mode    snapshot
-- histmig:key     ID
CREATE TABLE IF NOT EXISTS {{.Schema}}.KEYS (
  ID NUMBER(38,0), HOLDER VARCHAR, HISTMIG_SEEN_AT TIMESTAMP_LTZ(6), HISTMIG_GONE BOOLEAN
) COMMENT = 'histmig archive';
CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_KEYS {{.TaskSettings}} AS {{copyNewRows "KEYS"}};
