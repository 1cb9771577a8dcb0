-- histmig:archive  USERS
-- histmig:source   SNOWFLAKE.ACCOUNT_USAGE.USERS
-- histmig:mode     snapshot
-- histmig:key      USER_ID
-- histmig:person   NAME
-- histmig:personal EMAIL
CREATE TABLE IF NOT EXISTS {{.Schema}}.USERS (
  USER_ID         NUMBER(38,0),
  NAME            VARCHAR,
  CREATED_ON      TIMESTAMP_LTZ(6),
  DELETED_ON      TIMESTAMP_LTZ(6),
  EMAIL           VARCHAR,
  DATABASE_ID     NUMBER(38,0),
  HISTMIG_SEEN_AT TIMESTAMP_LTZ(6),
  HISTMIG_GONE    BOOLEAN
) COMMENT = 'histmig archive';

CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_USERS
  {{.TaskSettings}}
AS {{copyNewRows "USERS"}};
