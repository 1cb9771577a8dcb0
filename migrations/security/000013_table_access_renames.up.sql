-- Who read, wrote or redefined which table or view. A query through a view reads both the view and its tables.
-- Where Snowflake cut a list short, it left an object named TRUNCATED, which stays so that the gap shows.
CREATE OR REPLACE VIEW {{.Schema}}.TABLE_ACCESS
  COPY GRANTS
  COMMENT = 'histmig report'
AS
WITH uses (ACCESSED_AT, USER_NAME, QUERY_ID, ACCESS, USED) AS (
  SELECT QUERY_START_TIME, USER_NAME, QUERY_ID, 'READ', listed.VALUE
  FROM {{.Schema}}.ACCESS_HISTORY, LATERAL FLATTEN(INPUT => DIRECT_OBJECTS_ACCESSED) AS listed
  UNION ALL
  SELECT QUERY_START_TIME, USER_NAME, QUERY_ID, 'READ', listed.VALUE
  FROM {{.Schema}}.ACCESS_HISTORY, LATERAL FLATTEN(INPUT => BASE_OBJECTS_ACCESSED) AS listed
  UNION ALL
  SELECT QUERY_START_TIME, USER_NAME, QUERY_ID, 'WRITE', listed.VALUE
  FROM {{.Schema}}.ACCESS_HISTORY, LATERAL FLATTEN(INPUT => OBJECTS_MODIFIED) AS listed
  UNION ALL
  -- Snowflake lists here all that an outside engine does to change an Iceberg table, its writing of rows too.
  SELECT
    QUERY_START_TIME,
    USER_NAME,
    QUERY_ID,
    IFF(EVENT_SOURCE = 'horizon_irc' AND ADDITIONAL_PROPERTIES:operation::VARCHAR IN ('append', 'overwrite', 'delete', 'truncate'),
      'WRITE', 'DDL'),
    OBJECT_MODIFIED_BY_DDL::VARIANT
  FROM {{.Schema}}.ACCESS_HISTORY
  WHERE OBJECT_MODIFIED_BY_DDL IS NOT NULL
  UNION ALL
  -- A swap has a row for each of its names. A rename has one, with the new name among its properties.
  SELECT
    QUERY_START_TIME,
    USER_NAME,
    QUERY_ID,
    'DDL',
    OBJECT_CONSTRUCT(
      'objectDomain', OBJECT_MODIFIED_BY_DDL:objectDomain,
      'objectName', OBJECT_MODIFIED_BY_DDL:properties:objectName:value)::VARIANT
  FROM {{.Schema}}.ACCESS_HISTORY
  WHERE OBJECT_MODIFIED_BY_DDL:properties:objectName:value::VARCHAR IS NOT NULL
)
SELECT DISTINCT
  ACCESSED_AT,
  USER_NAME,
  USED:objectName::VARCHAR AS OBJECT_NAME,
  ACCESS,
  QUERY_ID
FROM uses
WHERE USED:objectDomain::VARCHAR ILIKE '%TABLE'
  OR USED:objectDomain::VARCHAR ILIKE '%VIEW'
  OR USED:objectName::VARCHAR = 'TRUNCATED';
