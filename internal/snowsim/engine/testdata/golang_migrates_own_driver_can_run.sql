-- Its $1 is meant as a bind variable, but to Snowflake it is the first column, so the table is never found.
CREATE TABLE if not exists "schema_migrations" (version bigint not null primary key, dirty boolean not null)
SELECT COUNT(1) FROM information_schema.tables WHERE table_name = $1 AND table_schema = (SELECT current_schema()) LIMIT 1
=> 0
BEGIN
DELETE FROM "schema_migrations"
INSERT INTO "schema_migrations" (version, dirty) VALUES (-1, true)
COMMIT
SELECT version, dirty FROM "schema_migrations" LIMIT 1
=> -1 | true
SELECT table_name FROM information_schema.tables WHERE table_schema=(SELECT current_schema()) AND table_type='BASE TABLE'
=> schema_migrations
DROP TABLE IF EXISTS "schema_migrations" CASCADE
=> schema_migrations successfully dropped.
