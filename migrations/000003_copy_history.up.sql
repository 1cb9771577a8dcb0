-- Every file loaded. The view has no key, and renaming a table rewrites TABLE_NAME in past rows.
-- histmig:archive COPY_HISTORY
-- histmig:source  SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY
-- histmig:time    LAST_LOAD_TIME
-- histmig:key     COPY_HISTORY_ID
-- histmig:hash    TABLE_ID, STAGE_LOCATION, FILE_NAME, LAST_LOAD_TIME, STATUS
CREATE TABLE IF NOT EXISTS {{.Schema}}.COPY_HISTORY (
  COPY_HISTORY_ID           VARCHAR,
  FILE_NAME                 VARCHAR,
  STAGE_LOCATION            VARCHAR,
  LAST_LOAD_TIME            TIMESTAMP_LTZ(6),
  ROW_COUNT                 NUMBER(38,0),
  ROW_PARSED                NUMBER(38,0),
  FILE_SIZE                 NUMBER(38,0),
  FIRST_ERROR_MESSAGE       VARCHAR,
  FIRST_ERROR_LINE_NUMBER   NUMBER(38,0),
  FIRST_ERROR_CHARACTER_POS NUMBER(38,0),
  FIRST_ERROR_COLUMN_NAME   VARCHAR,
  ERROR_COUNT               NUMBER(38,0),
  ERROR_LIMIT               NUMBER(38,0),
  STATUS                    VARCHAR,
  TABLE_ID                  NUMBER(38,0),
  TABLE_NAME                VARCHAR,
  TABLE_SCHEMA_ID           NUMBER(38,0),
  TABLE_SCHEMA_NAME         VARCHAR,
  TABLE_CATALOG_ID          NUMBER(38,0),
  TABLE_CATALOG_NAME        VARCHAR,
  PIPE_CATALOG_NAME         VARCHAR,
  PIPE_SCHEMA_NAME          VARCHAR,
  PIPE_NAME                 VARCHAR,
  PIPE_RECEIVED_TIME        TIMESTAMP_LTZ(6),
  FIRST_COMMIT_TIME         TIMESTAMP_LTZ(6)
) DEFAULT_DDL_COLLATION = '' COMMENT = 'histmig archive';

CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_COPY_HISTORY
  {{.TaskSettings}}
AS {{copyNewRows "COPY_HISTORY"}};
