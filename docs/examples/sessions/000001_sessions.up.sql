-- Every session, as it stood when it was first copied.
-- histmig:archive SESSIONS
-- histmig:source  SNOWFLAKE.ACCOUNT_USAGE.SESSIONS
-- histmig:time    CREATED_ON
-- histmig:key     SESSION_ID
CREATE TABLE IF NOT EXISTS {{.Schema}}.SESSIONS (
  SESSION_ID                 NUMBER(38,0),
  CREATED_ON                 TIMESTAMP_LTZ(6),
  USER_NAME                  VARCHAR,
  AUTHENTICATION_METHOD      VARCHAR,
  LOGIN_EVENT_ID             NUMBER(38,0),
  CLIENT_APPLICATION_VERSION VARCHAR,
  CLIENT_APPLICATION_ID      VARCHAR,
  CLIENT_ENVIRONMENT         VARCHAR,
  CLIENT_BUILD_ID            VARCHAR,
  CLIENT_VERSION             VARCHAR
) DEFAULT_DDL_COLLATION = '' COMMENT = 'histmig archive';

CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_SESSIONS
  {{.TaskSettings}}
AS {{copyNewRows "SESSIONS"}};
