-- Every attempt to sign in. Snowflake does not promise that EVENT_ID alone is unique.
-- histmig:archive LOGIN_HISTORY
-- histmig:source  SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY
-- histmig:time    EVENT_TIMESTAMP
-- histmig:key     EVENT_ID, EVENT_TIMESTAMP
CREATE TABLE IF NOT EXISTS {{.Schema}}.LOGIN_HISTORY (
  EVENT_ID                     NUMBER(38,0),
  EVENT_TIMESTAMP              TIMESTAMP_LTZ(6),
  EVENT_TYPE                   VARCHAR,
  USER_NAME                    VARCHAR,
  CLIENT_IP                    VARCHAR,
  REPORTED_CLIENT_TYPE         VARCHAR,
  REPORTED_CLIENT_VERSION      VARCHAR,
  FIRST_AUTHENTICATION_FACTOR  VARCHAR,
  SECOND_AUTHENTICATION_FACTOR VARCHAR,
  IS_SUCCESS                   VARCHAR,
  ERROR_CODE                   NUMBER(38,0),
  ERROR_MESSAGE                VARCHAR,
  RELATED_EVENT_ID             NUMBER(38,0),
  CONNECTION                   VARCHAR
) DEFAULT_DDL_COLLATION = '' COMMENT = 'histmig archive';

CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_LOGIN_HISTORY
  {{.TaskSettings}}
AS {{copyNewRows "LOGIN_HISTORY"}};
