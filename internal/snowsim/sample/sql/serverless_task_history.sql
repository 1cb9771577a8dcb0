-- The hourly tasks are serverless. A run counts in the hour in which it ended.
{{template "runs" .}},
hours AS (
  SELECT completed_ms // 3600000 * 3600000 AS ms, task, task_name, area, schema_of, database_of, sum(took) AS worked
  FROM described
  WHERE ran AND task <= 12
  GROUP BY ALL
)
SELECT
  {{at "ms"}} AS START_TIME,
  {{at "ms + 3600000"}} AS END_TIME,
  (worked * 0.9 / 3600000 * {{template "growth" .}})::DECIMAL(18,9) AS CREDITS_USED,
  8000 + task AS TASK_ID,
  task_name AS TASK_NAME,
  100 + area AS SCHEMA_ID,
  schema_of AS SCHEMA_NAME,
  CASE WHEN area <= 3 THEN 11 ELSE 12 END AS DATABASE_ID,
  database_of AS DATABASE_NAME
FROM hours
ORDER BY ms, task
