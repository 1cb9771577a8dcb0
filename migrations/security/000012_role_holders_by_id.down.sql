DROP VIEW IF EXISTS {{.Schema}}.USER_NAMES;

-- Who held which account role and when, with a row for each chain of grants that gave it.
-- Inside, the year 9999 stands for "not ended", since LEAST gives NULL for a NULL.
CREATE OR REPLACE VIEW {{.Schema}}.ROLE_HOLDERS
  COPY GRANTS
  COMMENT = 'histmig report'
AS
WITH RECURSIVE
-- Each grant as it last stood. One that left the view unrevoked ended, at the latest, when a run missed it.
to_users AS (
  SELECT
    GRANTEE_NAME,
    ROLE,
    CREATED_ON,
    LEAST(COALESCE(DELETED_ON, '9999-01-01'::TIMESTAMP_LTZ), COALESCE(EXPIRES_ON, '9999-01-01'::TIMESTAMP_LTZ)) AS ENDED_AT,
    MIN(HISTMIG_SEEN_AT) OVER (PARTITION BY GRANTS_TO_USERS_ID) AS FIRST_SEEN_AT,
    IFF(HISTMIG_GONE, HISTMIG_SEEN_AT, '9999-01-01'::TIMESTAMP_LTZ) AS GONE_AT
  FROM {{.Schema}}.GRANTS_TO_USERS
  QUALIFY RANK() OVER (PARTITION BY GRANTS_TO_USERS_ID ORDER BY HISTMIG_SEEN_AT DESC) = 1
),
user_names AS (
  SELECT
    USER_ID,
    NAME,
    HISTMIG_SEEN_AT,
    CREATED_ON,
    COALESCE(MAX(DELETED_ON) OVER (PARTITION BY USER_ID), '9999-01-01'::TIMESTAMP_LTZ) AS DROPPED_AT
  FROM {{.Schema}}.USERS
),
role_names AS (
  SELECT
    NAME,
    CREATED_ON,
    COALESCE(MAX(DELETED_ON) OVER (PARTITION BY ROLE_ID), '9999-01-01'::TIMESTAMP_LTZ) AS DROPPED_AT
  FROM {{.Schema}}.ROLES
  WHERE ROLE_TYPE = 'ROLE'
),
grants (TO_USER, GRANTEE_NAME, ROLE, CREATED_ON, HELD_FROM, HELD_TO) AS (
  -- When a user is renamed, one run sees a grant leave and its twin arrive. The new name takes over from that run.
  SELECT
    TRUE,
    given.GRANTEE_NAME,
    given.ROLE,
    given.CREATED_ON,
    COALESCE(earlier.GONE_AT, given.CREATED_ON),
    LEAST(given.ENDED_AT, given.GONE_AT, COALESCE(later.ENDED_AT, given.ENDED_AT))
  FROM to_users AS given
  LEFT JOIN to_users AS earlier
    ON earlier.ROLE = given.ROLE AND earlier.CREATED_ON = given.CREATED_ON AND earlier.GONE_AT = given.FIRST_SEEN_AT
  LEFT JOIN to_users AS later
    ON later.ROLE = given.ROLE AND later.CREATED_ON = given.CREATED_ON AND later.FIRST_SEEN_AT = given.GONE_AT
  UNION ALL
  -- Every user has PUBLIC, and no view says so.
  SELECT TRUE, MAX_BY(NAME, HISTMIG_SEEN_AT), 'PUBLIC', MIN(CREATED_ON), MIN(CREATED_ON), MAX(DROPPED_AT)
  FROM user_names
  GROUP BY USER_ID
  UNION ALL
  SELECT
    FALSE,
    GRANTEE_NAME,
    NAME,
    CREATED_ON,
    CREATED_ON,
    COALESCE(DELETED_ON, IFF(HISTMIG_GONE, HISTMIG_SEEN_AT, '9999-01-01'::TIMESTAMP_LTZ))
  FROM {{.Schema}}.GRANTS_TO_ROLES
  WHERE PRIVILEGE = 'USAGE'
    AND GRANTED_ON = 'ROLE'
    AND GRANTED_TO IN ('ROLE', 'ACCOUNT ROLE', 'ACCOUNT_ROLE')
  QUALIFY RANK() OVER (PARTITION BY GRANTS_TO_ROLES_ID ORDER BY HISTMIG_SEEN_AT DESC) = 1
),
-- A grant also ends with its user or its role. Grants have no ids, so of namesakes the one that lasted longest counts.
periods (TO_USER, GRANTEE_NAME, ROLE, HELD_FROM, HELD_TO) AS (
  SELECT
    grants.TO_USER,
    grants.GRANTEE_NAME,
    grants.ROLE,
    grants.HELD_FROM,
    LEAST(
      MAX(grants.HELD_TO),
      COALESCE(MAX(user_names.DROPPED_AT), MAX(grants.HELD_TO)),
      COALESCE(MAX(role_names.DROPPED_AT), MAX(grants.HELD_TO)))
  FROM grants
  LEFT JOIN user_names
    ON user_names.NAME = grants.GRANTEE_NAME
    AND grants.TO_USER
    AND grants.CREATED_ON BETWEEN user_names.CREATED_ON AND user_names.DROPPED_AT
  LEFT JOIN role_names
    ON role_names.NAME = grants.ROLE
    AND grants.CREATED_ON BETWEEN role_names.CREATED_ON AND role_names.DROPPED_AT
  GROUP BY grants.TO_USER, grants.GRANTEE_NAME, grants.ROLE, grants.HELD_FROM
),
-- Snowflake allows no cycle of roles, but the ends that a run only guessed can make one.
chains (USER_NAME, ROLE, HELD_FROM, HELD_TO, ABOVE) AS (
  SELECT GRANTEE_NAME, ROLE, HELD_FROM, HELD_TO, ARRAY_CONSTRUCT()
  FROM periods
  WHERE TO_USER AND HELD_FROM < HELD_TO
  UNION ALL
  SELECT
    chains.USER_NAME,
    below.ROLE,
    GREATEST(chains.HELD_FROM, below.HELD_FROM),
    LEAST(chains.HELD_TO, below.HELD_TO),
    ARRAY_APPEND(chains.ABOVE, chains.ROLE::VARIANT)
  FROM chains
  JOIN periods AS below
    ON below.GRANTEE_NAME = chains.ROLE
  WHERE NOT below.TO_USER
    AND GREATEST(chains.HELD_FROM, below.HELD_FROM) < LEAST(chains.HELD_TO, below.HELD_TO)
    AND NOT ARRAY_CONTAINS(below.ROLE::VARIANT, ARRAY_APPEND(chains.ABOVE, chains.ROLE::VARIANT))
)
SELECT
  USER_NAME,
  ROLE,
  HELD_FROM,
  NULLIF(HELD_TO, '9999-01-01'::TIMESTAMP_LTZ) AS HELD_TO,
  NULLIF(ARRAY_TO_STRING(ABOVE, ' > '), '') AS THROUGH
FROM chains
WHERE ROLE <> 'PUBLIC';
