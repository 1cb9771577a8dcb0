CREATE TABLE t (a NUMBER, b VARCHAR(10) NOT NULL, c TIMESTAMP_LTZ(6), d FLOAT, PRIMARY KEY (a)) COMMENT = 'mine'
=> Table T successfully created.
CREATE TABLE t (a INT)
=> error: 002002
CREATE TABLE IF NOT EXISTS t AS SELECT 1 AS z
=> T already exists, statement succeeded.
CREATE OR REPLACE TABLE IF NOT EXISTS t (a INT)
=> error: 001003
CREATE TABLE twice (a INT, a INT)
=> error: 002025
DESCRIBE TABLE t
=> only: name | type | null? | primary key
=> A | NUMBER(38,0) | N | Y
=> B | VARCHAR(10) | N | N
=> C | TIMESTAMP_LTZ(6) | Y | N
=> D | FLOAT | Y | N
SHOW COLUMNS IN TABLE t
=> only: column_name | data_type
=> A | {"type":"FIXED","precision":38,"scale":0,"nullable":false}
=> B | {"type":"TEXT","length":10,"byteLength":40,"nullable":false,"fixed":false}
=> C | {"type":"TIMESTAMP_LTZ","precision":0,"scale":6,"nullable":true}
=> D | {"type":"REAL","nullable":true}
INSERT INTO t (a, b, c) VALUES (1, 'x', '2024-01-01 20:00')

ALTER TABLE t ADD COLUMN IF NOT EXISTS a INT, IF NOT EXISTS e INT
ALTER TABLE t ADD COLUMN IF NOT EXISTS f INT, e INT
=> error: 001430
ALTER TABLE t ADD COLUMN f INT, COLUMN g INT
=> error: 001003
ALTER TABLE t ADD COLUMN f INT NOT NULL
=> error: 100072
ALTER TABLE t ADD COLUMN f INT NOT NULL DEFAULT 7
ALTER TABLE t DROP COLUMN IF EXISTS nope
ALTER TABLE t DROP COLUMN nope
=> error: 000904
ALTER TABLE t DROP COLUMN b, d
ALTER TABLE t ADD COLUMN b VARCHAR
ALTER TABLE t RENAME COLUMN e TO z
ALTER TABLE IF EXISTS missing ADD COLUMN a INT
ALTER TABLE IF EXISTS nowhere.missing ADD COLUMN a INT
=> error: 002003 Schema 'DB.NOWHERE'
SELECT * EXCLUDE c FROM t
=> columns: A NUMBER(38,0) | Z NUMBER(38,0) | F NUMBER(38,0) | B VARCHAR(16777216)
=> 1 | NULL | 7 | NULL

-- A table made from a query takes its types, narrow as they may be.
CREATE TABLE narrow AS SELECT 'ab' AS s, 1 AS n
INSERT INTO narrow VALUES ('abc', 1)
=> error: 100078
INSERT INTO narrow VALUES ('a', 10)
=> error: 100046
CREATE OR REPLACE TABLE narrow (s VARCHAR, n INT) COMMENT = 'wide' AS SELECT s || s, n FROM narrow
CREATE TABLE unnamed AS SELECT 1 + 1
=> error: 002022
CREATE TABLE empty LIKE t
ALTER TABLE empty RENAME TO t
=> error: 002002
ALTER TABLE empty RENAME TO db.s.renamed
COMMENT ON TABLE renamed IS 'copy'
ALTER TABLE t UNSET COMMENT
SHOW TABLES IN SCHEMA db.s
=> only: name | kind | comment | rows | owner
=> NARROW | TABLE | wide | 1 | ACCOUNTADMIN
=> RENAMED | TABLE | copy | 0 | ACCOUNTADMIN
=> T | TABLE | | 1 | ACCOUNTADMIN
SHOW TABLES IN SCHEMA nowhere
=> error: 002043
SELECT GET_DDL('TABLE', 'narrow')
=> create or replace TABLE NARROW ( S VARCHAR(16777216), N NUMBER(38,0) )COMMENT='wide' ;
SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'NARROW' ORDER BY ordinal_position
=> S | TEXT
=> N | NUMBER
SELECT COUNT(1) FROM db.information_schema.tables WHERE table_schema = (SELECT current_schema()) AND table_type = 'BASE TABLE'
=> 3

DROP TABLE narrow
SELECT * FROM narrow
=> error: 002003
DROP TABLE IF EXISTS narrow
=> Drop statement executed successfully (NARROW already dropped).
UNDROP TABLE narrow
SELECT s FROM narrow
=> abab
DROP TABLE narrow
@advance 25h
UNDROP TABLE narrow
=> error: 002003

-- A view is bound when read, in the reader's zone and its own schema.
CREATE VIEW v COPY GRANTS COMMENT = 'days' AS SELECT c::DATE AS day, z FROM t
CREATE VIEW broken AS SELECT a, COUNT(*) n FROM t
=> error: 000979
USE SCHEMA public
SELECT day FROM s.v
=> 2024-01-01
USE SCHEMA s
ALTER SESSION SET TIMEZONE = 'UTC'
SELECT v.day FROM v
=> 2024-01-02
SHOW OBJECTS LIKE 'v'
=> only: name | kind | comment
=> V | VIEW | days
DELETE FROM v
=> error: 002203
DROP TABLE v
=> error: 002203
ALTER TABLE t DROP COLUMN z
SELECT day FROM v
=> error: 002037 invalid identifier 'Z'
DROP VIEW v

DROP WAREHOUSE wh
SELECT 1
=> 1
SELECT * FROM t
=> error: 000606
DELETE FROM t
=> error: 000606
CREATE TABLE no_warehouse_needed (a INT)
DROP SCHEMA s
CREATE TABLE t (a INT)
=> error: 090106
DROP DATABASE db
CREATE TABLE t (a INT)
=> error: 090105
