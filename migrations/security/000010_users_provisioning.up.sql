-- Accounts have these two columns in USERS, though Snowflake's page does not list them.
ALTER TABLE {{.Schema}}.USERS ADD COLUMN IF NOT EXISTS PROVISIONED_BY VARCHAR;
ALTER TABLE {{.Schema}}.USERS ADD COLUMN IF NOT EXISTS IS_EMAIL_VERIFIED BOOLEAN;
