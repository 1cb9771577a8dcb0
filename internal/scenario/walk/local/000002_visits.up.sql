-- histmig:archive  VISITS
-- histmig:source   SNOWFLAKE.ACCOUNT_USAGE.VISITS
-- histmig:mode     append
-- histmig:time     HAPPENED
-- histmig:key      ID
-- histmig:person   USER_NAME
-- histmig:personal ADDRESS
-- histmig:renamed  PLACE
CREATE TABLE IF NOT EXISTS {{.Schema}}.VISITS (
  ID            NUMBER(38,0),
  HAPPENED      TIMESTAMP_LTZ(6),
  USER_NAME     VARCHAR,
  ADDRESS       VARCHAR,
  AMOUNT        NUMBER(38,0),
  PLACE         VARCHAR,
  CLIENT        VARCHAR,
  HISTMIG_EXTRA OBJECT
) COMMENT = 'histmig archive';

CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_VISITS
  {{.TaskSettings}}
AS {{copyNewRows "VISITS"}};
