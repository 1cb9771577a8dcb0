-- TASK_HISTORY gained the instance and the configuration of a run in bundle 2023_04 (BCR 1100 and 1080).
-- ATTEMPT_NUMBER came with them, but is part of a row's identity, so the table starts with it.
ALTER TABLE {{.Schema}}.TASK_HISTORY ADD COLUMN IF NOT EXISTS INSTANCE_ID NUMBER(38,0);
ALTER TABLE {{.Schema}}.TASK_HISTORY ADD COLUMN IF NOT EXISTS CONFIG VARCHAR;
