{{/* Adds a session's login and user to "slots", whose batch and seat say which session it is. */}}
{{define "sessions"}}
timed AS (
  SELECT *,
    batch * 5 + seat AS session,
    {{timeOf (printf "(batch - 1) * %d * 1000 + (seat * 1000 + %s %% 1000) * %d // 5" .Batch (roll "batch * 5 + seat" 1) .Batch)}} AS login_ms
  FROM slots
),
chosen AS (
  SELECT *,
    login_ms * 100 + session % 99 AS login_id,
    CASE WHEN {{roll "session" 2}} % 100 <
              CASE WHEN login_ms // 86400000 % 7 < 5 AND login_ms // 3600000 % 24 BETWEEN 8 AND 18 THEN 75 ELSE 4 END
         THEN 5 + {{roll "session" 3}} % 12
         ELSE [1, 1, 2, 2, 3, 3, 4][1 + {{roll "session" 3}} % 7]
    END AS who
  FROM timed
),
sessions AS (
  SELECT *,
    who > 4 AS is_person,
    ['ETL_SERVICE', 'DBT_SERVICE', 'BI_SERVICE', 'FORECAST_SERVICE',
     'ANALYST_01', 'ANALYST_02', 'ANALYST_03', 'ANALYST_04', 'ANALYST_05', 'ANALYST_06', 'SCIENTIST_01',
     'ENGINEER_01', 'ENGINEER_02', 'ENGINEER_03', 'AUDITOR_01', 'ADMIN_01'][who] AS login_name
  FROM chosen
)
{{end}}
