-- histmig:archive  CHARGES
-- histmig:source   SNOWFLAKE.ACCOUNT_USAGE.CHARGES
-- histmig:mode     revise
-- histmig:time     HAPPENED
-- histmig:key      ID
-- histmig:person   USER_NAME
-- histmig:personal ADDRESS
-- histmig:renamed  PLACE
CREATE TABLE IF NOT EXISTS {{.Schema}}.CHARGES (
  ID            NUMBER(38,0),
  HAPPENED      TIMESTAMP_LTZ(6),
  USER_NAME     VARCHAR,
  ADDRESS       VARCHAR,
  AMOUNT        NUMBER(38,0),
  PLACE         VARCHAR,
  CLIENT        VARCHAR,
  HISTMIG_EXTRA OBJECT
) COMMENT = 'histmig archive';

CREATE TASK IF NOT EXISTS {{.Schema}}.BACKUP_CHARGES
  {{.TaskSettings}}
AS {{copyNewRows "CHARGES"}};
