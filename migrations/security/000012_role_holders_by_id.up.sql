-- Inside these views the year 9999 stands for "not ended", since LEAST gives NULL for a NULL.
-- A time in text has its format beside it, or it would follow the reader's TIMESTAMP_INPUT_FORMAT.

-- Whose rows are those with a user's name, at each time. A run sees a rename late, so a name reaches back as far as it
-- can: to the user's creation, or to when its last bearer was seen to have lost it.
CREATE VIEW IF NOT EXISTS {{.Schema}}.USER_NAMES
  COMMENT = 'histmig report'
AS
WITH renames AS (
  SELECT
    USER_ID,
    NAME,
    HISTMIG_SEEN_AT,
    COALESCE(MIN(CREATED_ON) OVER (PARTITION BY USER_ID), TO_TIMESTAMP_LTZ(0)) AS BORN_AT,
    COALESCE(MAX(DELETED_ON) OVER (PARTITION BY USER_ID), TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD')) AS DROPPED_AT
  FROM {{.Schema}}.USERS
  QUALIFY NAME IS DISTINCT FROM LAG(NAME) OVER (PARTITION BY USER_ID ORDER BY HISTMIG_SEEN_AT)
),
ends AS (
  SELECT
    USER_ID,
    NAME,
    BORN_AT,
    LEAST(
      DROPPED_AT,
      COALESCE(LEAD(HISTMIG_SEEN_AT) OVER (PARTITION BY USER_ID ORDER BY HISTMIG_SEEN_AT), DROPPED_AT)) AS ENDED_AT
  FROM renames
)
SELECT
  USER_ID,
  NAME,
  GREATEST(BORN_AT, COALESCE(LAG(ENDED_AT) OVER (PARTITION BY NAME ORDER BY ENDED_AT, BORN_AT), BORN_AT)) AS NAMED_FROM,
  NULLIF(ENDED_AT, TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD')) AS NAMED_TO
FROM ends
WHERE NAME <> '[erased]';

-- Who held which account role and when, with a row for each chain of grants that gave it.
-- A grant has names and no ids. Snowflake does not say whether its names follow a rename, so each of its rows is tied
-- to those who bore the names when a run first saw it, which is right either way. Chains are then joined by id.
CREATE OR REPLACE VIEW {{.Schema}}.ROLE_HOLDERS
  COPY GRANTS
  COMMENT = 'histmig report'
AS
WITH RECURSIVE
versions (KIND, ID, NAME, CREATED_ON, DELETED_ON, SEEN_AT, IS_GONE) AS (
  SELECT 'USER', USER_ID, NAME, CREATED_ON, DELETED_ON, HISTMIG_SEEN_AT, HISTMIG_GONE
  FROM {{.Schema}}.USERS
  UNION ALL
  SELECT 'ROLE', ROLE_ID, NAME, CREATED_ON, DELETED_ON, HISTMIG_SEEN_AT, HISTMIG_GONE
  FROM {{.Schema}}.ROLES
  WHERE ROLE_TYPE = 'ROLE' AND NAME <> 'PUBLIC'
),
lives AS (
  SELECT
    KIND,
    ID,
    COALESCE(MIN(CREATED_ON), TO_TIMESTAMP_LTZ(0)) AS BORN_AT,
    COALESCE(
      MAX_BY(COALESCE(DELETED_ON, IFF(IS_GONE, SEEN_AT, NULL)), SEEN_AT),
      TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD')) AS DROPPED_AT
  FROM versions
  GROUP BY KIND, ID
),
renames AS (
  SELECT KIND, ID, NAME, SEEN_AT
  FROM versions
  QUALIFY NAME IS DISTINCT FROM LAG(NAME) OVER (PARTITION BY KIND, ID ORDER BY SEEN_AT)
),
-- A name counts from the run that saw it, and the first from the beginning.
names AS (
  SELECT
    renames.KIND,
    renames.ID,
    NAME,
    BORN_AT,
    DROPPED_AT,
    IFF(LAG(SEEN_AT) OVER (PARTITION BY renames.KIND, renames.ID ORDER BY SEEN_AT) IS NULL,
      TO_TIMESTAMP_LTZ(0), SEEN_AT) AS NAMED_FROM,
    COALESCE(LEAD(SEEN_AT) OVER (PARTITION BY renames.KIND, renames.ID ORDER BY SEEN_AT),
      TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD')) AS NAMED_TO
  FROM renames
  JOIN lives ON lives.KIND = renames.KIND AND lives.ID = renames.ID
),
grant_versions (GRANT_ID, GRANTEE_KIND, GRANTEE_NAME, ROLE, CREATED_ON, ENDED_AT, SEEN_AT, IS_GONE) AS (
  SELECT
    GRANTS_TO_USERS_ID,
    'USER',
    GRANTEE_NAME,
    ROLE,
    CREATED_ON,
    LEAST(
      COALESCE(DELETED_ON, TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD')),
      COALESCE(EXPIRES_ON, TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD'))),
    HISTMIG_SEEN_AT,
    HISTMIG_GONE
  FROM {{.Schema}}.GRANTS_TO_USERS
  UNION ALL
  SELECT
    GRANTS_TO_ROLES_ID,
    'ROLE',
    GRANTEE_NAME,
    NAME,
    CREATED_ON,
    COALESCE(DELETED_ON, TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD')),
    HISTMIG_SEEN_AT,
    HISTMIG_GONE
  FROM {{.Schema}}.GRANTS_TO_ROLES
  WHERE PRIVILEGE = 'USAGE'
    AND GRANTED_ON = 'ROLE'
    AND GRANTED_TO IN ('ROLE', 'ACCOUNT ROLE', 'ACCOUNT_ROLE')
),
-- Each row as it last stood. One that left the view unrevoked ended, at the latest, when a run missed it.
grant_rows AS (
  SELECT
    GRANT_ID,
    GRANTEE_KIND,
    GRANTEE_NAME,
    ROLE,
    CREATED_ON,
    ENDED_AT,
    MIN(SEEN_AT) OVER (PARTITION BY GRANT_ID) AS FIRST_SEEN_AT,
    IFF(IS_GONE, SEEN_AT, TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD')) AS GONE_AT
  FROM grant_versions
  QUALIFY ROW_NUMBER() OVER (PARTITION BY GRANT_ID ORDER BY SEEN_AT DESC, ENDED_AT DESC) = 1
),
-- A grant has two sides: its grantee and its role.
sides (GRANT_ID, IS_GRANTEE, KIND, NAME, OTHER_NAME, CREATED_ON, ENDED_AT, FIRST_SEEN_AT, GONE_AT) AS (
  SELECT GRANT_ID, TRUE, GRANTEE_KIND, GRANTEE_NAME, ROLE, CREATED_ON, ENDED_AT, FIRST_SEEN_AT, GONE_AT FROM grant_rows
  UNION ALL
  SELECT GRANT_ID, FALSE, 'ROLE', ROLE, GRANTEE_NAME, CREATED_ON, ENDED_AT, FIRST_SEEN_AT, GONE_AT FROM grant_rows
),
-- If names follow a rename, one run sees a row leave and its twin arrive. A side's name dates from that run if that
-- side was renamed, and otherwise from the first of the twins.
dated_sides AS (
  SELECT
    sides.*,
    MAX(earlier.GONE_AT) OVER (
      PARTITION BY sides.IS_GRANTEE, sides.KIND, sides.NAME, sides.CREATED_ON
      ORDER BY sides.FIRST_SEEN_AT) AS RENAMED_AT,
    MIN(sides.FIRST_SEEN_AT) OVER (
      PARTITION BY sides.IS_GRANTEE, sides.KIND, sides.NAME, sides.CREATED_ON) AS NAME_SEEN_AT
  FROM sides
  LEFT JOIN sides AS earlier
    ON earlier.IS_GRANTEE = sides.IS_GRANTEE
    AND earlier.KIND = sides.KIND
    AND earlier.OTHER_NAME = sides.OTHER_NAME
    AND earlier.CREATED_ON = sides.CREATED_ON
    AND earlier.GONE_AT = sides.FIRST_SEEN_AT
),
-- The tasks do not run at the same instant, and one view may show a rename a run before another. So the bearer is,
-- of those who existed at the grant: who took the name around that rename, else who had it when it was first seen,
-- else whose end fits the grant's. A name with no bearer stands for itself, and so does one of several erased.
bearers AS (
  SELECT
    GRANT_ID,
    IS_GRANTEE,
    IFF(side.NAME = '[erased]'
        AND MIN(ID) OVER (PARTITION BY GRANT_ID, IS_GRANTEE) < MAX(ID) OVER (PARTITION BY GRANT_ID, IS_GRANTEE),
      NULL, ID) AS BEARER_ID,
    COALESCE(MAX(DROPPED_AT) OVER (PARTITION BY GRANT_ID, IS_GRANTEE),
      TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD')) AS ALL_DROPPED_AT
  FROM dated_sides AS side
  LEFT JOIN names
    ON names.KIND = side.KIND
    AND names.NAME = side.NAME
    AND side.CREATED_ON BETWEEN DATEADD(HOUR, -1, BORN_AT) AND DROPPED_AT
    AND NAMED_FROM < DATEADD(DAY, 32, FIRST_SEEN_AT)
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY GRANT_ID, IS_GRANTEE
    ORDER BY
      IFF(BORN_AT <= CREATED_ON, 0, 1),
      LEAST(COALESCE(ABS(DATEDIFF(HOUR, NAMED_FROM, RENAMED_AT)), 32 * 24), 32 * 24),
      GREATEST(
        DATEDIFF(MINUTE, COALESCE(RENAMED_AT, NAME_SEEN_AT), NAMED_FROM) - 30,
        DATEDIFF(MINUTE, NAMED_TO, COALESCE(RENAMED_AT, NAME_SEEN_AT)) + 30,
        0),
      ABS(DATEDIFF(HOUR, ENDED_AT, DROPPED_AT)),
      ID) = 1
),
-- Of a grant's twins, the one that was in the view last says how it ended.
grants (GRANTEE_KIND, GRANTEE_ID, GRANTEE_NAME, ROLE_ID, ROLE, HELD_FROM, HELD_TO) AS (
  SELECT
    GRANTEE_KIND,
    grantee.BEARER_ID,
    GRANTEE_NAME,
    granted.BEARER_ID,
    ROLE,
    CREATED_ON,
    LEAST(ENDED_AT, GONE_AT, grantee.ALL_DROPPED_AT)
  FROM grant_rows
  JOIN bearers AS grantee ON grantee.GRANT_ID = grant_rows.GRANT_ID AND grantee.IS_GRANTEE
  JOIN bearers AS granted ON granted.GRANT_ID = grant_rows.GRANT_ID AND NOT granted.IS_GRANTEE
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY
      GRANTEE_KIND,
      COALESCE('#' || grantee.BEARER_ID, '=' || GRANTEE_NAME),
      COALESCE('#' || granted.BEARER_ID, '=' || ROLE),
      CREATED_ON
    ORDER BY GONE_AT DESC, ENDED_AT DESC) = 1
  UNION ALL
  -- Every user has PUBLIC, and no view says so.
  SELECT 'USER', ID, NULL, NULL, 'PUBLIC', BORN_AT, DROPPED_AT
  FROM lives
  WHERE KIND = 'USER'
),
-- A grant is cut at each rename of its user or its role, and ends with either.
periods AS (
  SELECT
    GRANTEE_KIND,
    GRANTEE_ID,
    COALESCE(grantee.NAME, GRANTEE_NAME) AS HOLDER_NAME,
    COALESCE('#' || GRANTEE_ID, '=' || GRANTEE_NAME) AS GRANTEE_KEY,
    COALESCE(granted.NAME, ROLE) AS ROLE_NAME,
    COALESCE('#' || ROLE_ID, '=' || ROLE) AS ROLE_KEY,
    GREATEST(HELD_FROM, COALESCE(grantee.NAMED_FROM, HELD_FROM), COALESCE(granted.NAMED_FROM, HELD_FROM)) AS BEGAN_AT,
    LEAST(
      HELD_TO,
      COALESCE(LEAST(grantee.NAMED_TO, grantee.DROPPED_AT), HELD_TO),
      COALESCE(LEAST(granted.NAMED_TO, granted.DROPPED_AT), HELD_TO)) AS ENDED_AT
  FROM grants
  LEFT JOIN names AS grantee ON grantee.KIND = 'USER' AND GRANTEE_KIND = 'USER' AND grantee.ID = GRANTEE_ID
  LEFT JOIN names AS granted ON granted.KIND = 'ROLE' AND granted.ID = ROLE_ID
),
-- Snowflake allows no cycle of roles, but the ends that a run only guessed can make one.
chains (USER_ID, USER_NAME, ROLE_KEY, ROLE, HELD_FROM, HELD_TO, KEYS_ABOVE, ABOVE) AS (
  SELECT GRANTEE_ID, HOLDER_NAME, ROLE_KEY, ROLE_NAME, BEGAN_AT, ENDED_AT, ARRAY_CONSTRUCT(), ARRAY_CONSTRUCT()
  FROM periods
  WHERE GRANTEE_KIND = 'USER' AND BEGAN_AT < ENDED_AT
  UNION ALL
  SELECT
    chains.USER_ID,
    chains.USER_NAME,
    below.ROLE_KEY,
    below.ROLE_NAME,
    GREATEST(chains.HELD_FROM, below.BEGAN_AT),
    LEAST(chains.HELD_TO, below.ENDED_AT),
    ARRAY_APPEND(chains.KEYS_ABOVE, chains.ROLE_KEY::VARIANT),
    ARRAY_APPEND(chains.ABOVE, chains.ROLE::VARIANT)
  FROM chains
  JOIN periods AS below
    ON below.GRANTEE_KEY = chains.ROLE_KEY
  WHERE below.GRANTEE_KIND = 'ROLE'
    AND GREATEST(chains.HELD_FROM, below.BEGAN_AT) < LEAST(chains.HELD_TO, below.ENDED_AT)
    AND NOT ARRAY_CONTAINS(below.ROLE_KEY::VARIANT, ARRAY_APPEND(chains.KEYS_ABOVE, chains.ROLE_KEY::VARIANT))
)
SELECT
  USER_NAME,
  ROLE,
  HELD_FROM,
  NULLIF(HELD_TO, TO_TIMESTAMP_LTZ('9999-01-01', 'YYYY-MM-DD')) AS HELD_TO,
  NULLIF(ARRAY_TO_STRING(ABOVE, ' > '), '') AS THROUGH,
  USER_ID
FROM chains
WHERE ROLE <> 'PUBLIC';
