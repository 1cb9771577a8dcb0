CREATE TABLE t (n INT NOT NULL)
ALTER SESSION SET AUTOCOMMIT = FALSE
INSERT INTO t VALUES (1)
-- A failed statement is undone, and its transaction stays open.
INSERT INTO t VALUES (2), (NULL)
=> error: 100072
SELECT COUNT(*) FROM t
=> 1
@session other ADMIN
ALTER SESSION SET LOCK_TIMEOUT = 0
SELECT COUNT(*) FROM t
=> 0
-- An INSERT does not wait, nor does an UPDATE that changes nothing. The others do.
INSERT INTO t VALUES (10)
UPDATE t SET n = 0 WHERE n = 99
=> 0 | 0
UPDATE t SET n = 11
=> error: 000625 has locked table 'T'
MERGE INTO t USING (SELECT 5 n) s ON t.n = s.n WHEN NOT MATCHED THEN INSERT VALUES (s.n)
=> error: 000625
@session main
ROLLBACK
INSERT INTO t VALUES (2)
-- DDL commits.
CREATE TABLE u (n INT)
ROLLBACK
@session other
SELECT SUM(n) FROM t
=> 12
BEGIN
DELETE FROM t WHERE n = 2
@session main
SELECT SUM(n) FROM t
=> 12
@session other
COMMIT
@session main
SELECT SUM(n) FROM t
=> 10
