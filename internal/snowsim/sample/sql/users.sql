-- The contractor is here under the later name, and has been dropped.
WITH people AS (
  SELECT range AS who, {{template "users"}}[who] AS called, who > 4 AS is_person, who = 18 AS gone,
    CASE WHEN who = 18 THEN {{scene "hired"}} ELSE {{template "founded" .}} + who * 60000 END AS created_ms
  FROM range(1, 19)
  WHERE range <> 17
),
latest AS (
  {{template "logins" .}}
  SELECT who, max(login_ms) AS login_ms FROM logins WHERE NOT failed GROUP BY who
)
SELECT
  100 + least(who, 17) AS USER_ID,
  called AS NAME,
  {{at "created_ms"}} AS CREATED_ON,
  CASE WHEN gone THEN {{at (scene "dropped")}} END AS DELETED_ON,
  called AS LOGIN_NAME,
  called AS DISPLAY_NAME,
  CASE WHEN is_person THEN lower(split_part(called, '_', 1)) END AS FIRST_NAME,
  CASE WHEN is_person THEN split_part(called, '_', 2) END AS LAST_NAME,
  CASE WHEN is_person THEN lower(called) || '@example.com' END AS EMAIL,
  false AS MUST_CHANGE_PASSWORD,
  CASE WHEN is_person THEN who >= 10 END AS HAS_PASSWORD,
  CASE WHEN gone THEN 'Helps with the order system' END AS "COMMENT",
  'false' AS DISABLED,
  'false' AS SNOWFLAKE_LOCK,
  ['LOAD_WH', 'TRANSFORM_WH', 'REPORTING_WH', 'TRANSFORM_WH', 'ADHOC_WH'][least(who, 5)] AS DEFAULT_WAREHOUSE,
  CASE WHEN who = 1 THEN 'RAW' ELSE 'ANALYTICS' END AS DEFAULT_NAMESPACE,
  {{template "role"}} AS DEFAULT_ROLE,
  who BETWEEN 10 AND 16 AND who % 3 = 2 AS EXT_AUTHN_DUO,
  who BETWEEN 10 AND 16 AS HAS_MFA,
  {{at (printf "coalesce(login_ms, CASE WHEN gone THEN %s END)" (scene "last seen"))}} AS LAST_SUCCESS_LOGIN,
  who <= 2 AS HAS_RSA_PUBLIC_KEY,
  CASE WHEN who >= 10 THEN {{at "created_ms"}} END AS PASSWORD_LAST_SET_TIME,
  'SECURITYADMIN' AS OWNER,
  CASE WHEN who BETWEEN 12 AND 14 THEN 'ALL' END AS DEFAULT_SECONDARY_ROLE,
  who = 4 AS HAS_PAT,
  false AS HAS_WORKLOAD_IDENTITY,
  CASE WHEN is_person THEN 'PERSON' WHEN who = 4 THEN 'SNOWFLAKE_SERVICE' ELSE 'SERVICE' END AS "TYPE",
  CASE WHEN who = 4 THEN 'ANALYTICS' END AS DATABASE_NAME,
  CASE WHEN who = 4 THEN 12 END AS DATABASE_ID,
  CASE WHEN who = 4 THEN 'CORE' END AS SCHEMA_NAME,
  CASE WHEN who = 4 THEN 104 END AS SCHEMA_ID,
  false AS IS_FROM_ORGANIZATION_USER,
  CASE WHEN who BETWEEN 5 AND 9 THEN 'SCIM' END AS PROVISIONED_BY,
  is_person AND NOT gone AS IS_EMAIL_VERIFIED
FROM people LEFT JOIN latest USING (who)
ORDER BY who
