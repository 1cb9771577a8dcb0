-- An at sign and a number is midnight that many days ago. The archive's first run was 200 days ago.
-- User 117 was FIRST until before that run, then MIDDLE, and LAST from 50 days ago. User 8 then took the name MIDDLE.
INSERT INTO USERS
  (USER_ID, NAME, CREATED_ON, DELETED_ON, DISABLED, HAS_PASSWORD, HAS_MFA, BYPASS_MFA_UNTIL, LAST_SUCCESS_LOGIN, HISTMIG_SEEN_AT, HISTMIG_GONE)
          SELECT 117, 'MIDDLE',   @300, NULL, 'false'::VARIANT, TRUE, FALSE, NULL, @201, @200, FALSE
UNION ALL SELECT 117, 'LAST',     @300, NULL, 'false'::VARIANT, TRUE, TRUE,  NULL, @201, @50,  FALSE
UNION ALL SELECT 8,   'OTHER',    @400, NULL, 'false'::VARIANT, TRUE, TRUE,  NULL, @201, @200, FALSE
UNION ALL SELECT 8,   'MIDDLE',   @400, NULL, 'false'::VARIANT, TRUE, TRUE,  NULL, @41,  @40,  FALSE
-- Disabled from the start, before the archive and in its time.
UNION ALL SELECT 1,   'UNUSED',   @500, NULL, 'true'::VARIANT,  TRUE, FALSE, NULL, NULL, @200, FALSE
UNION ALL SELECT 9,   'SPARE',    @151, NULL, 'true'::VARIANT,  TRUE, FALSE, NULL, NULL, @150, FALSE
-- Disabled on leaving, and changed and dropped long after.
UNION ALL SELECT 2,   'LEAVER',   @500, NULL, 'false'::VARIANT, TRUE, TRUE,  NULL, @201, @200, FALSE
UNION ALL SELECT 2,   'LEAVER',   @500, NULL, 'true'::VARIANT,  TRUE, TRUE,  NULL, @191, @190, FALSE
UNION ALL SELECT 2,   'LEAVER',   @500, NULL, 'true'::VARIANT,  TRUE, FALSE, NULL, @191, @60,  FALSE
UNION ALL SELECT 2,   'LEAVER',   @500, @11,  'true'::VARIANT,  TRUE, FALSE, NULL, @191, @10,  FALSE
UNION ALL SELECT 3,   'LINGERER', @500, NULL, 'false'::VARIANT, TRUE, TRUE,  NULL, @250, @200, FALSE
UNION ALL SELECT 3,   'LINGERER', @500, NULL, 'true'::VARIANT,  TRUE, TRUE,  NULL, @250, @100, FALSE
UNION ALL SELECT 4,   'BYPASSER', @500, NULL, 'false'::VARIANT, TRUE, TRUE,  @29,  @31,  @30,  FALSE
UNION ALL SELECT 5,   'SLEEPER',  @500, NULL, 'false'::VARIANT, TRUE, TRUE,  NULL, @201, @200, FALSE;

INSERT INTO LOGIN_HISTORY
  (EVENT_ID, EVENT_TIMESTAMP, USER_NAME, IS_SUCCESS, FIRST_AUTHENTICATION_FACTOR, SECOND_AUTHENTICATION_FACTOR)
          SELECT 1, @60,  'MIDDLE',  'YES', 'PASSWORD', NULL
UNION ALL SELECT 2, @120, 'SLEEPER', 'YES', 'PASSWORD', NULL
UNION ALL SELECT 3, @5,   'SLEEPER', 'NO',  'PASSWORD', NULL
UNION ALL SELECT 4, @5,   'MIDDLE',  'YES', 'PASSWORD', 'DUO_PUSH';
INSERT INTO SESSIONS (SESSION_ID, LOGIN_EVENT_ID, CLIENT_APPLICATION_ID) VALUES (1, 1, 'JDBC'), (2, 1, 'JDBC');

-- One grant follows the rename, one ends as the day asked for begins, and one begins on that day.
INSERT INTO GRANTS_TO_USERS (GRANTS_TO_USERS_ID, ROLE, GRANTEE_NAME, CREATED_ON, DELETED_ON, HISTMIG_SEEN_AT, HISTMIG_GONE)
          SELECT 'a', 'ACCOUNTADMIN', 'MIDDLE',   @150, NULL, @149, FALSE
UNION ALL SELECT 'a', 'ACCOUNTADMIN', 'MIDDLE',   @150, NULL, @50,  TRUE
UNION ALL SELECT 'b', 'ACCOUNTADMIN', 'LAST',     @150, NULL, @50,  FALSE
UNION ALL SELECT 'c', 'ACCOUNTADMIN', 'SLEEPER',  @140, @90,  @89,  FALSE
UNION ALL SELECT 'd', 'ACCOUNTADMIN', 'BYPASSER', @90,  NULL, @89,  FALSE;

INSERT INTO QUERY_HISTORY (QUERY_ID, START_TIME, END_TIME, USER_NAME, EXECUTION_STATUS, QUERY_TYPE, QUERY_TEXT)
          SELECT 'an earlier first',        @350, @350, 'FIRST',  'SUCCESS', 'SELECT', 'SELECT 1'
UNION ALL SELECT 'as first',                @280, @280, 'FIRST',  'SUCCESS', 'SELECT', 'SELECT 1'
UNION ALL SELECT 'rename',                  @250, @250, 'BOSS',   'SUCCESS', 'RENAME_USER', 'alter user if exists "FIRST"\n  rename to middle;'
UNION ALL SELECT 'refused rename',          @240, @240, 'CLERK',  'FAIL',    'RENAME_USER', 'ALTER USER BOSS RENAME TO MIDDLE'
UNION ALL SELECT 'a later first',           @230, @230, 'FIRST',  'SUCCESS', 'SELECT', 'SELECT 1'
UNION ALL SELECT 'as middle',               @100, @100, 'MIDDLE', 'SUCCESS', 'SELECT', 'SELECT 1'
UNION ALL SELECT 'as last, before the run', @51,  @51,  'LAST',   'SUCCESS', 'SELECT', 'SELECT 1'
UNION ALL SELECT 'as last',                 @20,  @20,  'LAST',   'SUCCESS', 'SELECT', 'SELECT 1'
UNION ALL SELECT 'a later middle',          @20,  @20,  'MIDDLE', 'SUCCESS', 'SELECT', 'SELECT 1'
UNION ALL SELECT 'grant',                   @150, @150, 'BOSS',   'SUCCESS', 'GRANT', 'grant role accountadmin to user middle'
UNION ALL SELECT 'grant at the same time',  @150, @150, 'DEPUTY', 'SUCCESS', 'GRANT', 'GRANT USAGE ON WAREHOUSE WH TO ROLE ACCOUNTADMIN'
UNION ALL SELECT 'refused grant',           @140, @140, 'CLERK',  'FAIL',    'GRANT', 'GRANT ROLE ACCOUNTADMIN TO USER SLEEPER';

-- An unload that reads a column by two paths, the upload of a file, and a rename into the place of ORDERS.
INSERT INTO ACCESS_HISTORY
  (QUERY_ID, QUERY_START_TIME, USER_NAME, DIRECT_OBJECTS_ACCESSED, BASE_OBJECTS_ACCESSED, OBJECTS_MODIFIED, OBJECT_MODIFIED_BY_DDL)
SELECT column1, @3, column2, PARSE_JSON(column3)::ARRAY, PARSE_JSON(column3)::ARRAY, PARSE_JSON(column4)::ARRAY, PARSE_JSON(column5)::OBJECT
FROM VALUES
  ('unload', 'LAST',
   '[{"objectDomain":"Table","objectName":"ANALYTICS.CORE.ORDERS"},
     {"objectDomain":"Table","objectName":"ANALYTICS.CORE.CUSTOMERS","columns":[{"columnName":"SEGMENT"},{"columnName":"SEGMENT"}]}]',
   '[{"location":"s3://example/out"}]', NULL),
  ('upload', 'CLERK', '[{"location":"file:///orders.csv"}]', '[{"objectDomain":"Stage","objectName":"RAW.PUBLIC.INBOX"}]', NULL),
  ('namesake', 'CLERK', '[{"objectDomain":"Table","objectName":"TEST.CORE.CUSTOMERS","columns":[{"columnName":"SEGMENT"}]}]', '[]', NULL),
  ('rename', 'BOSS', '[]', '[]',
   '{"objectDomain":"Table","objectName":"ANALYTICS.CORE.DRAFT","properties":{"objectName":{"value":"ANALYTICS.CORE.ORDERS"}}}');

-- Within the region, to a region of the same name in another cloud, and to somewhere that has no region.
INSERT INTO DATA_TRANSFER_HISTORY (START_TIME, SOURCE_CLOUD, SOURCE_REGION, TARGET_CLOUD, TARGET_REGION, BYTES_TRANSFERRED)
SELECT @3, 'aws', 'east', column1, column2, column3 FROM VALUES ('aws', 'east', 1), ('gcp', 'east', 2), (NULL, NULL, 4);

-- Months with gaps between them, and with no figure for storage.
INSERT INTO METERING_DAILY_HISTORY (USAGE_DATE, SERVICE_TYPE, CREDITS_BILLED)
VALUES ('2025-03-31', 'PIPE', 5), ('2026-02-28', 'PIPE', 7), ('2026-03-01', 'PIPE', 4), ('2026-03-01', 'COPY_FILES', 5);

INSERT INTO QUERY_ATTRIBUTION_HISTORY (END_TIME, USER_NAME, QUERY_TAG, CREDITS_ATTRIBUTED_COMPUTE)
          SELECT @3,  'LAST', '',    1
UNION ALL SELECT @30, 'LAST', NULL,  2
UNION ALL SELECT @3,  'LAST', 'etl', 4
UNION ALL SELECT @31, 'LAST', 'etl', 8;
INSERT INTO WAREHOUSE_METERING_HISTORY (START_TIME, WAREHOUSE_NAME, CREDITS_USED_COMPUTE, CREDITS_ATTRIBUTED_COMPUTE_QUERIES)
          SELECT @3, 'WH', 10, 7
UNION ALL SELECT @2, 'WH', 20, NULL;
