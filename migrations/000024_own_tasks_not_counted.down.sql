-- The view as migration 22 made it.
CREATE OR REPLACE VIEW {{.Schema}}.TASK_ERRORS_MONTHLY
  COPY GRANTS
  COMMENT = 'histmig report'
AS
WITH attempts AS (
  SELECT
    DATABASE_NAME,
    SCHEMA_NAME,
    NAME AS TASK_NAME,
    GRAPH_RUN_GROUP_ID,
    COALESCE(ATTEMPT_NUMBER, 0) AS ATTEMPT,
    -- An adopted run that was frozen while EXECUTING never completed.
    COALESCE(COMPLETED_TIME, QUERY_START_TIME, SCHEDULED_TIME) AS ENDED_AT,
    -- The state alone decides: a skipped run has an error code too.
    CASE REGEXP_REPLACE(UPPER(STATE), '[^A-Z]', '')
      WHEN 'SUCCEEDED' THEN 'succeeded'
      WHEN 'FAILED' THEN 'failed'
      WHEN 'FAILEDANDAUTOSUSPENDED' THEN 'failed'
      WHEN 'SKIPPED' THEN 'skipped'
      WHEN 'CANCELLED' THEN 'cancelled'
      ELSE 'unknown'
    END AS OUTCOME,
    ERROR_MESSAGE
  FROM {{.Schema}}.TASK_HISTORY
  -- histmig's own tasks are left out: these four by name, and any other by the comment in its body.
  WHERE NOT COALESCE(
      DATABASE_NAME = {{.Schema.Database.Literal}}
      AND SCHEMA_NAME = {{.Schema.Name.Literal}}
      AND NAME IN ('BACKUP_LOGIN_HISTORY', 'BACKUP_QUERY_HISTORY', 'BACKUP_COPY_HISTORY', 'BACKUP_TASK_HISTORY'),
      FALSE)
    AND NOT COALESCE(CONTAINS(QUERY_TEXT, '-- histmig: copy new rows'), FALSE)
),
-- A run is one task in one run group. Its last attempt gives its outcome and its month. Retries are counted from the
-- rows, since a graph's later tasks may first run in its second attempt. A row with no group is a run by itself.
runs AS (
  SELECT
    attempts.*,
    DATE_TRUNC('MONTH', TO_DATE(ENDED_AT)) AS MONTH,
    IFF(OUTCOME = 'failed', 1, 0) AS IS_FAILURE,
    IFF(OUTCOME IN ('succeeded', 'failed'), 1, 0) AS IS_COUNTED,
    IFF(GRAPH_RUN_GROUP_ID IS NULL, 0, DENSE_RANK() OVER (
      PARTITION BY GRAPH_RUN_GROUP_ID, DATABASE_NAME, SCHEMA_NAME, TASK_NAME
      ORDER BY ATTEMPT) - 1) AS EARLIER_ATTEMPTS
  FROM attempts
  QUALIFY GRAPH_RUN_GROUP_ID IS NULL OR ROW_NUMBER() OVER (
    PARTITION BY GRAPH_RUN_GROUP_ID, DATABASE_NAME, SCHEMA_NAME, TASK_NAME
    ORDER BY ATTEMPT DESC, ENDED_AT DESC) = 1
)
SELECT
  MONTH,
  DATABASE_NAME,
  SCHEMA_NAME,
  TASK_NAME,
  COUNT(*) AS RUNS,
  SUM(IS_COUNTED) AS COUNTED,
  SUM(IS_FAILURE) AS FAILURES,
  100 * SUM(IS_FAILURE) / NULLIF(SUM(IS_COUNTED), 0) AS FAILURE_PERCENT,
  SUM(IFF(OUTCOME = 'succeeded', 1, 0)) AS SUCCEEDED,
  SUM(IFF(OUTCOME = 'skipped', 1, 0)) AS SKIPPED,
  SUM(IFF(OUTCOME = 'cancelled', 1, 0)) AS CANCELLED,
  SUM(IFF(OUTCOME = 'unknown', 1, 0)) AS UNKNOWN,
  SUM(EARLIER_ATTEMPTS) AS RETRIES,
  MAX(IFF(IS_FAILURE = 1, ENDED_AT, NULL)) AS LAST_ERROR_TIME,
  MAX_BY(IFF(IS_FAILURE = 1, ERROR_MESSAGE, NULL), IFF(IS_FAILURE = 1, ENDED_AT, NULL)) AS LAST_ERROR_MESSAGE
FROM runs
GROUP BY MONTH, DATABASE_NAME, SCHEMA_NAME, TASK_NAME;
