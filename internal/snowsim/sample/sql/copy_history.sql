-- Twelve tables take turns to load a file, each once an hour. Faults come at a stride, not by chance, so that every
-- month has the same rate and any three days have every status.
WITH slots AS (
  SELECT range AS n, 1 + range % 12 AS target, {{roll "range" 20}} AS luck, range + {{.Seed}} AS turn,
    range * 300000 + 60000 + {{roll "range" 21}} % 200000 AS load_ms
  FROM range({{.FirstHour}} * 12, ({{.LastHour}} + 1) * 12)
),
files AS (
  SELECT *,
    CASE WHEN turn % CASE WHEN load_ms >= {{.BadFrom}} AND load_ms < {{.BadTo}} THEN 41 ELSE 367 END = 0
         THEN CASE WHEN turn % 2 = 0 THEN 'Load failed' ELSE 'Partially loaded' END
         WHEN turn % 859 = 1 THEN 'Load skipped'
         ELSE 'Loaded'
    END AS outcome,
    ['ORDERS', 'ORDER_ITEMS', 'CUSTOMERS', 'PAYMENTS', '売上明細', 'PAGE_VIEWS', 'CLICKS', 'APP_EVENTS',
     'INVENTORY', 'SHIPMENTS', 'PRODUCTS', 'SUPPLIERS'][target] AS tbl,
    CASE WHEN target <= 5 THEN 1 WHEN target <= 8 THEN 2 ELSE 3 END AS area,
    target IN (4, 6, 7, 8, 10) AS piped,
    (20 + luck % 4000) * CASE WHEN load_ms // 86400000 % 7 < 5 AND load_ms // 3600000 % 24 BETWEEN 8 AND 19 THEN 5 ELSE 1 END AS parsed,
    load_ms - 5000 - luck % 50000 AS received_ms,
    1 + luck // 7 % 4 AS fault
  FROM slots
  WHERE load_ms >= {{.From}} AND load_ms < {{.To}}
),
loads AS (
  SELECT *,
    outcome IN ('Load failed', 'Partially loaded') AS faulty,
    CASE outcome WHEN 'Load failed' THEN 1 WHEN 'Partially loaded' THEN 1 + luck % 9 ELSE 0 END AS errors,
    ['SALES', 'WEB', 'SUPPLY'][area] AS schema_name
  FROM files
  WHERE received_ms >= {{.Earliest}}
)
SELECT
  lower(tbl) || strftime(DATE '1900-01-01' + (n // 288)::INT, '/%Y/%m/%d/') || printf('part_%02d.csv.gz', n // 12 % 24) AS FILE_NAME,
  's3://example-landing/' || lower(schema_name) || '/' AS STAGE_LOCATION,
  {{at "load_ms"}} AS LAST_LOAD_TIME,
  CASE WHEN outcome IN ('Loaded', 'Partially loaded') THEN parsed - errors ELSE 0 END AS ROW_COUNT,
  CASE WHEN outcome = 'Load skipped' THEN 0 ELSE parsed END AS ROW_PARSED,
  parsed * 37 + luck % 512 AS FILE_SIZE,
  CASE WHEN faulty THEN
    ['Numeric value ''N/A'' is not recognized',
     'Timestamp ''0000-00-00 00:00:00'' is not recognized',
     'Invalid UTF8 detected in string ''0x930x8C0x8B0x9E''',
     'NULL result in a non-nullable column'][fault]
  END AS FIRST_ERROR_MESSAGE,
  CASE WHEN faulty THEN 2 + luck // 11 % (parsed - 10) END AS FIRST_ERROR_LINE_NUMBER,
  CASE WHEN faulty THEN [48, 21, 63, 1][fault] END AS FIRST_ERROR_CHARACTER_POS,
  CASE WHEN faulty THEN '"' || tbl || '"[' || ['"AMOUNT":4', '"UPDATED_AT":3', '"NOTE":6', '"ID":1'][fault] || ']' END AS FIRST_ERROR_COLUMN_NAME,
  errors AS ERROR_COUNT,
  CASE WHEN outcome = 'Partially loaded' THEN parsed ELSE 1 END AS ERROR_LIMIT,
  outcome AS STATUS,
  5000 + target AS TABLE_ID,
  tbl AS TABLE_NAME,
  100 + area AS TABLE_SCHEMA_ID,
  schema_name AS TABLE_SCHEMA_NAME,
  11 AS TABLE_CATALOG_ID,
  'RAW' AS TABLE_CATALOG_NAME,
  CASE WHEN piped THEN 'RAW' END AS PIPE_CATALOG_NAME,
  CASE WHEN piped THEN schema_name END AS PIPE_SCHEMA_NAME,
  CASE WHEN piped THEN tbl || '_PIPE' END AS PIPE_NAME,
  CASE WHEN piped THEN {{at "received_ms"}} END AS PIPE_RECEIVED_TIME,
  CASE WHEN outcome IN ('Loaded', 'Partially loaded') THEN {{at "load_ms - luck % 900"}} END AS FIRST_COMMIT_TIME,
  CASE WHEN piped THEN parsed * 148 END AS BYTES_BILLED
FROM loads
