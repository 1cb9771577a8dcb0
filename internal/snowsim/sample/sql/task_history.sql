-- Tasks 1 to 12 run every hour, 13 to 20 once a day. Failures come at a stride, not by chance, so that every month has
-- the same rate. On the twelfth day of the bad month, task 9 fails ten times, suspends itself, and rests for a day.
{{define "runs"}}
WITH slots AS (
  SELECT range AS n, range // 20 AS hour, 1 + range % 20 AS task, {{roll "range" 30}} AS luck,
    range // 20 * 12 + range % 20 + {{.Seed}} AS turn,
    range // 20 - {{.BadFrom}} // 3600000 - 11 * 24 AS into_outage
  FROM range({{.FirstHour}} * 20, ({{.LastHour}} + 1) * 20)
),
ticks AS (
  SELECT *,
    hour * 3600000 + [0, 0, 5, 5, 10, 15, 15, 20, 30, 30, 40, 45, 0, 0, 30, 0, 15, 0, 0, 12][task] * 60000
      + CASE WHEN task = 20 THEN luck % 600000 ELSE 0 END AS tick_ms,
    CASE WHEN task = 9 AND into_outage BETWEEN 0 AND 8 THEN 'FAILED'
         WHEN task = 9 AND into_outage = 9 THEN 'FAILED_AND_AUTO_SUSPENDED'
         WHEN turn % CASE WHEN hour * 3600000 >= {{.BadFrom}} AND hour * 3600000 < {{.BadTo}} THEN 41 ELSE 347 END = 0 THEN 'FAILED'
         WHEN turn % 2003 = 1 THEN 'CANCELLED'
         WHEN task IN (3, 4) AND luck % 6 = 0 THEN 'SKIPPED'
         ELSE 'SUCCEEDED'
    END AS first_state
  FROM slots
  WHERE (task <= 12 OR hour % 24 = [1, 2, 2, 3, 3, 4, 6, 10][task - 12]) AND NOT (task = 9 AND into_outage BETWEEN 10 AND 33)
),
attempts AS (
  SELECT *,
    CASE WHEN task = 9 AND into_outage BETWEEN 0 AND 9 THEN 1 ELSE 1 + luck // 7 % 4 END AS fault,
    unnest(CASE WHEN first_state = 'FAILED' AND task <= 6 THEN [1, 2] ELSE [1] END) AS attempt
  FROM ticks
),
lengths AS (
  SELECT *,
    CASE WHEN attempt = 1 THEN first_state ELSE 'SUCCEEDED' END AS outcome,
    300 + luck % 1500 AS waited,
    CASE WHEN first_state = 'SKIPPED' THEN 0
         WHEN first_state = 'FAILED' AND fault = 2 THEN 300000
         ELSE 900 + luck // 13 % CASE WHEN task <= 12 THEN 45000 ELSE 280000 END
    END AS took
  FROM attempts
),
runs AS (
  SELECT *,
    tick_ms + (attempt - 1) * (waited + took) AS scheduled_ms,
    tick_ms + attempt * (waited + took) - (attempt - 1) * (took // 3) AS completed_ms,
    outcome <> 'SKIPPED' AS ran,
    ['LOAD', 'LOAD', 'MERGE_ORDERS', 'MERGE_CUSTOMERS', 'LOAD_SUPPLY', 'SESSIONIZE_CLICKS', 'REFRESH_INVENTORY',
     'MATCH_PAYMENTS', 'REFRESH_HOURLY_SALES', 'TRACK_SHIPMENTS', 'CHECK_FRESHNESS', 'SCORE_ORDERS',
     'PURGE_PAGE_VIEWS', 'BUILD_DAILY_SALES', 'SNAPSHOT_INVENTORY', 'TRAIN_FORECAST', 'BUILD_COHORTS', 'SYNC_CONNECTOR',
     'EXPORT_PARTNER_FEED', 'REBUILD_PRICES'][task] AS task_name,
    [1, 2, 4, 4, 3, 4, 4, 4, 5, 4, 5, 4, 2, 5, 4, 4, 5, 3, 5, 4][task] AS area
  FROM lengths
  ORDER BY completed_ms, n -- here, while rows are narrow
),
described AS (
  SELECT *,
    ['SALES', 'WEB', 'SUPPLY', 'CORE', 'MARTS'][area] AS schema_of,
    CASE WHEN area <= 3 THEN 'RAW' ELSE 'ANALYTICS' END AS database_of,
    CASE WHEN task = 16 THEN 'EXECUTE JOB SERVICE IN COMPUTE POOL ml_pool FROM @analytics.core.specs SPEC = ''train.yaml'''
         ELSE 'CALL ' || lower(database_of || '.' || schema_of || '.' || task_name) || '()'
    END AS body,
    printf('01a0%04x-7c1e-4b52-0000-%012x', task * 2749, task) AS task_id
  FROM runs
  WHERE completed_ms >= {{.From}} AND completed_ms < {{.To}} AND tick_ms >= {{.Earliest}}
)
{{end}}
{{template "runs" .}}
SELECT
  task_name AS NAME,
  body AS QUERY_TEXT,
  CASE task WHEN 3 THEN 'SYSTEM$STREAM_HAS_DATA(''RAW.SALES.NEW_ORDERS'')'
            WHEN 4 THEN 'SYSTEM$STREAM_HAS_DATA(''RAW.SALES.NEW_CUSTOMERS'')'
  END AS CONDITION_TEXT,
  schema_of AS SCHEMA_NAME,
  100 + area AS TASK_SCHEMA_ID,
  database_of AS DATABASE_NAME,
  CASE WHEN area <= 3 THEN 11 ELSE 12 END AS TASK_DATABASE_ID,
  {{at "scheduled_ms"}} AS SCHEDULED_TIME,
  {{at "completed_ms"}} AS COMPLETED_TIME,
  outcome AS STATE,
  CASE WHEN task = 11 AND outcome = 'SUCCEEDED' THEN '12 tables are fresh' END AS RETURN_VALUE,
  CASE WHEN ran THEN printf('%08x-%04x-%04x-0001-%012x', scheduled_ms // 60000, luck % 65536, attempt, n) END AS QUERY_ID,
  CASE WHEN ran THEN {{at "scheduled_ms + waited"}} END AS QUERY_START_TIME,
  CASE outcome WHEN 'SUCCEEDED' THEN NULL WHEN 'SKIPPED' THEN '0040003' WHEN 'CANCELLED' THEN '000604'
    ELSE ['002003', '000630', '100038', '100090'][fault]
  END AS ERROR_CODE,
  CASE outcome WHEN 'SUCCEEDED' THEN ''
    WHEN 'SKIPPED' THEN 'Conditional expression for task evaluated to false.'
    WHEN 'CANCELLED' THEN 'SQL execution canceled'
    ELSE [E'SQL compilation error:\nObject ''ANALYTICS.CORE.STORES'' does not exist or not authorized.',
          'Statement reached its statement or warehouse timeout of 300 second(s) and was canceled.',
          'Numeric value ''N/A'' is not recognized',
          E'Duplicate row detected during DML action\nRow Values: [4711, "OPEN"]'][fault]
  END AS ERROR_MESSAGE,
  1 + task % 3 AS GRAPH_VERSION,
  epoch_ms({{at "tick_ms"}}) AS RUN_ID,
  CASE WHEN task <> 17 THEN task_id END AS ROOT_TASK_ID,
  CASE WHEN attempt > 1 THEN 'AUTOMATIC RETRY' WHEN task = 20 THEN 'EXECUTE TASK' ELSE 'SCHEDULE' END AS SCHEDULED_FROM,
  CASE WHEN task = 18 THEN 7 END AS INSTANCE_ID,
  attempt AS ATTEMPT_NUMBER,
  CASE WHEN task IN (12, 16) THEN '{"environment": "production", "window_days": 28}' END AS CONFIG,
  CASE WHEN ran THEN {{digests 20}}[task] END AS QUERY_HASH,
  CASE WHEN ran THEN 2 END AS QUERY_HASH_VERSION,
  CASE WHEN ran THEN {{digests 20}}[task] END AS QUERY_PARAMETERIZED_HASH,
  CASE WHEN ran THEN 1 END AS QUERY_PARAMETERIZED_HASH_VERSION,
  printf('%08x-%04x-4%03x-8%03x-%012x', luck % 4294967296, luck >> 32 & 65535, luck >> 48 & 4095, task, n) AS GRAPH_RUN_GROUP_ID,
  CASE WHEN task = 14 THEN '{"partition":"' || (DATE '1900-01-01' + (hour // 24 - 1)::INT) || '"}' END AS BACKFILL_INFO,
  CASE WHEN task = 16 THEN hour // 24 END AS SPCS_JOB_ID,
  CASE WHEN task = 20 THEN 'ETL_SERVICE' ELSE 'DROPPED_USER(0)' END AS SCHEDULED_BY_USER,
  CASE WHEN task = 17 THEN task_id END AS GRAPH_ID
FROM described
