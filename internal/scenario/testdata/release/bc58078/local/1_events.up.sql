-- histmig:archive EVENTS
-- histmig:source  SNOWFLAKE.ACCOUNT_USAGE.EVENTS
-- histmig:time    HAPPENED_AT
-- histmig:key     EVENT_ID
-- histmig:hash    HAPPENED_AT, NAME
-- histmig:person  USER_NAME
CREATE TABLE IF NOT EXISTS {{.Schema}}.EVENTS (
  EVENT_ID VARCHAR, HAPPENED_AT TIMESTAMP_LTZ(6), NAME VARCHAR, USER_NAME VARCHAR
) COMMENT = 'histmig archive';
CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_EVENTS {{.TaskSettings}} AS {{copyNewRows "EVENTS"}};
