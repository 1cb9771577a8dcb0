CREATE TABLE t (a INT NOT NULL, b VARCHAR DEFAULT 'x') COMMENT = 'kept'
INSERT INTO t (a) VALUES (1), (2)

-- A clone has the rows, columns and comment, and then goes its own way.
CREATE TABLE c CLONE t
DELETE FROM t WHERE a = 2
INSERT INTO c (a) VALUES (3)
SELECT * FROM c ORDER BY a
=> 1 | x
=> 2 | x
=> 3 | x
CREATE TRANSIENT TABLE brief CLONE t
CREATE TABLE lasting CLONE brief
=> error: 002120
CREATE TABLE logins CLONE snowflake.account_usage.login_history
=> error: 002203
CREATE TRANSIENT VIEW v AS SELECT 1 AS a
=> error: 001003

-- A temporary table hides another of its name, in its own session only.
CREATE TEMPORARY TABLE t AS SELECT 9 AS z
CREATE TEMP TABLE t (a INT)
=> error: 002002
CREATE OR REPLACE TABLE t (a INT)
=> error: 000002
ALTER TABLE t ADD COLUMN y INT
SELECT * FROM t
=> 9 | NULL
SHOW TABLES
=> only: name | kind | comment
=> BRIEF | TRANSIENT | kept
=> C | TABLE | kept
=> T | TEMPORARY |
=> T | TABLE | kept
@session other ADMIN
SELECT * FROM t
=> 1 | x
@session main ADMIN
ALTER TABLE t RENAME TO mine
SELECT a, z FROM t, mine
=> 1 | 9
@session other ADMIN
SELECT * FROM mine
=> error: 002003
@session main ADMIN
DROP TABLE mine
SELECT * FROM mine
=> error: 002003

-- It takes no CREATE TABLE, and gives no right over the table that it hides.
CREATE ROLE guest
GRANT ROLE guest TO USER admin
GRANT USAGE ON DATABASE db TO guest
GRANT USAGE ON SCHEMA s TO guest
GRANT USAGE ON WAREHOUSE wh TO guest
USE ROLE guest
CREATE TEMPORARY TABLE t AS SELECT 7 AS z
SELECT * FROM t
=> 7
GRANT SELECT ON TABLE t TO guest
=> error: 000002
DROP TABLE t
SELECT * FROM t
=> error: 002003
SHOW ROLES
=> only: name | is_default | is_current | is_inherited | owner
=> GUEST | N | Y | N | ACCOUNTADMIN
=> PUBLIC | N | N | Y |
USE ROLE accountadmin
SHOW ROLES LIKE '%admin' LIMIT 2
=> only: name | is_default | is_current | is_inherited
=> ACCOUNTADMIN | Y | Y | N
=> SECURITYADMIN | N | N | Y

-- Tables in a transient schema are transient, and temporary ones go with their schema.
CREATE TRANSIENT SCHEMA scratch
CREATE TABLE plain CLONE s.brief
CREATE TEMPORARY TABLE passing (a INT)
CREATE VIEW v AS SELECT 1 AS a
SELECT table_name, table_type, is_transient FROM information_schema.tables WHERE table_schema = 'SCRATCH' ORDER BY 1
=> PASSING | TEMPORARY TABLE | NO
=> PLAIN | BASE TABLE | YES
=> V | VIEW | NO
SELECT table_schema, table_name, view_definition FROM information_schema.views
=> SCRATCH | V | CREATE VIEW v AS SELECT 1 AS a
SELECT schema_name, is_transient FROM information_schema.schemata ORDER BY 1
=> INFORMATION_SCHEMA | NO
=> PUBLIC | NO
=> S | NO
=> SCRATCH | YES
CREATE OR REPLACE SCHEMA scratch
SELECT * FROM passing
=> error: 002003

USE db
SELECT CURRENT_SCHEMA()
=> PUBLIC
USE db.s
SELECT CURRENT_SCHEMA()
=> S
USE s
=> error: 002043
