CREATE TABLE log (who VARCHAR, zone VARCHAR)
CREATE TASK bad WAREHOUSE = wh AS SELEC 1
=> error: 001003
CREATE TASK bad WAREHOUSE = nope AS SELECT 1
=> error: 091083
CREATE TASK bad WAREHOUSE = wh WAREHOUSE = wh AS SELECT 1
=> error: 001421
CREATE TASK bad WAREHOUSE = wh TIMEZONE = 'UTC' AUTOCOMMIT = TRUE AS SELECT 1
=> error: 001003
CREATE NOTIFICATION INTEGRATION queue TYPE = QUEUE ENABLED = TRUE
CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE
CREATE TASK bad WAREHOUSE = wh ERROR_INTEGRATION = mail AS SELECT 1
=> error: 091085 not a valid notification integration
CREATE TASK bad WAREHOUSE = wh ERROR_INTEGRATION = 'queue' AS SELECT 1
=> error: 002003

CREATE TASK t WAREHOUSE = wh SCHEDULE = '60 MINUTES' TIMEZONE = 'Asia/Tokyo', AUTOCOMMIT = TRUE ERROR_INTEGRATION = queue COMMENT = 'it''s'
  AS BEGIN INSERT INTO log SELECT CURRENT_USER(), TO_CHAR(CURRENT_TIMESTAMP(), 'TZH'); END;
=> Task T successfully created.
SHOW TASKS LIKE 't' IN SCHEMA db.s
=> only: name | state | warehouse | error_integration
=> T | suspended | WH | QUEUE
SHOW PARAMETERS LIKE 'timezone' IN TASK t
=> only: value | level
=> Asia/Tokyo | TASK
SELECT GET_DDL('TASK', 't')
=> create or replace task T warehouse=WH schedule='60 MINUTES' error_integration=QUEUE COMMENT='it''s' AUTOCOMMIT=true, TIMEZONE='Asia/Tokyo' as BEGIN INSERT INTO log SELECT CURRENT_USER(), TO_CHAR(CURRENT_TIMESTAMP(), 'TZH'); END;
EXECUTE TASK t AWAIT
SELECT * FROM log
=> SYSTEM | +09
ALTER TASK t RESUME
ALTER TASK t SET COMMENT = 'x'
=> error: 091421
@advance 150m
SELECT state, scheduled_from FROM TABLE(information_schema.task_history(TASK_NAME => 't',
  SCHEDULED_TIME_RANGE_START => DATEADD(hour, -3, CURRENT_TIMESTAMP()))) ORDER BY scheduled_time
=> SUCCEEDED | EXECUTE TASK
=> SUCCEEDED | SCHEDULE
=> SUCCEEDED | SCHEDULE
=> SCHEDULED | SCHEDULE
-- The view lags by 45 minutes, and the function lists a pending run once.
SELECT COUNT(*) FROM snowflake.account_usage.task_history WHERE name = 'T' AND task_schema_id IS NOT NULL
=> 2
SELECT COUNT(*) FROM TABLE(db.information_schema.task_history()) h JOIN log ON TRUE
=> 12
SELECT * FROM TABLE(information_schema.task_history(SCHEDULED_TIME_RANGE_START => DATEADD(day, -8, CURRENT_TIMESTAMP())))
=> error: 0 more than 7 days ago
SELECT * FROM TABLE(information_schema.task_history(COLOUR => 'red'))
=> error: 000937
DROP TASK t
DROP TASK IF EXISTS t
=> Drop statement executed successfully (T already dropped).
ALTER TASK IF EXISTS t SUSPEND
ALTER TASK t SUSPEND
=> error: 002003

-- Text inside $$ is not checked until it runs.
CREATE TASK late WAREHOUSE = wh AS EXECUTE IMMEDIATE $$ SELEC 1 $$
EXECUTE TASK late
CREATE TASK slow USER_TASK_TIMEOUT_MS = 60000 AS CALL SYSTEM$WAIT(1, 'HOURS')
EXECUTE TASK slow
CREATE TASK stuck AS SELECT SYSTEM$WAIT(50, 'MINUTES')
EXECUTE TASK stuck
CREATE TASK idle WHEN 1 = 2 AS SELECT 1
EXECUTE TASK idle
@advance 2m
SELECT SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS('db.s.stuck')
@advance 1s
SELECT name, state, IFF(state = 'FAILED', error_code::INT, NULL) FROM TABLE(information_schema.task_history()) WHERE name <> 'T' ORDER BY name
=> IDLE | SKIPPED | NULL
=> LATE | FAILED | 1003
=> SLOW | FAILED | 630
=> STUCK | CANCELLED | NULL

ALTER ACCOUNT SET AUTOCOMMIT = FALSE
CREATE OR ALTER TASK late WAREHOUSE = wh AS DELETE FROM log
EXECUTE TASK late AWAIT
=> error: 091770 AUTOCOMMIT
ALTER TASK late SET AUTOCOMMIT = TRUE
EXECUTE TASK late AWAIT
SELECT COUNT(*) FROM log
=> 0
