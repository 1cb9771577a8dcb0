CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(3), note VARCHAR DEFAULT 'none', v VARIANT)
INSERT INTO t (id, name) VALUES (1, 'a'), (1, 'b'), ('2', 'éée')
=> columns: number of rows inserted NUMBER(19,0)
=> 3
INSERT INTO t (name) VALUES ('a')
=> error: 100072
INSERT INTO t (id, name) VALUES (3, 'ok'), (4, 'long')
=> error: 100078 column NAME with error: String 'long' is too long
UPDATE t SET name = name || 'x'
=> error: 100078
INSERT INTO t (id) VALUES (9223372036854775808)
=> error: 100046
INSERT INTO t VALUES (1)
=> error: 002020 expecting 4 but got 1
INSERT INTO t (id, nope) VALUES (1, 2)
=> error: 000904
INSERT INTO t (id, v) VALUES (1, '{}')
=> error: 002023
INSERT INTO t (id, v) VALUES (1, PARSE_JSON('{}'))
=> error: 002014
INSERT INTO t (id) SELECT CURRENT_DATE
=> error: 002023
SELECT id, name, note FROM t ORDER BY name
=> 1 | a | none
=> 1 | b | none
=> 2 | éée | none
UPDATE t SET note = s.column2 FROM (VALUES (2, 'two')) s WHERE id = s.column1
=> 1 | 0
DELETE FROM t AS x USING (SELECT 'b' AS name) s WHERE x.name = s.name
=> 1

MERGE INTO t USING (SELECT column1 id FROM VALUES (1), (2), (3), (4)) s ON t.id = s.id
  WHEN MATCHED AND s.id = 1 THEN DELETE
  WHEN MATCHED THEN UPDATE SET t.name = 'new'
  WHEN NOT MATCHED THEN INSERT (id) VALUES (id)
=> columns: number of rows inserted NUMBER(19,0) | number of rows updated NUMBER(19,0) | number of rows deleted NUMBER(19,0)
=> 2 | 1 | 1
MERGE INTO t USING (SELECT column1 id FROM VALUES (5), (5), (2), (2)) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)
=> 2
MERGE INTO t USING (SELECT column1 id FROM VALUES (2), (2)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET name = 'x'
=> error: 100090
MERGE INTO t USING (SELECT 2 id, 'long' name) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, name) VALUES (NULL, s.name)
=> 0
-- A clause's values count only for the rows that it takes.
MERGE INTO t USING (SELECT * FROM VALUES (2, 'long'), (3, 'long'), (6, 'six'), (7, 'long')) s (id, name) ON t.id = s.id
  WHEN MATCHED AND s.id = 3 THEN DELETE
  WHEN MATCHED THEN UPDATE SET id = t.id, name = IFF(s.id = 2, t.name, s.name)
  WHEN NOT MATCHED AND s.id = 7 THEN INSERT (id) VALUES (s.id)
  WHEN NOT MATCHED THEN INSERT (id, name) VALUES (s.id, s.name)
=> 2 | 1 | 1
SELECT LISTAGG(id || COALESCE(name, ''), ' ') WITHIN GROUP (ORDER BY id) FROM t
=> 2new 4 5 5 6six 7
TRUNCATE TABLE t
TRUNCATE TABLE IF EXISTS missing
SELECT * FROM t
=> no rows

CREATE TRANSIENT TABLE instants (t TIMESTAMP_LTZ)
MERGE INTO instants USING (SELECT CURRENT_TIMESTAMP()::TIMESTAMP_TZ AS t) AS s ON FALSE WHEN NOT MATCHED THEN INSERT (t) VALUES (s.t)
=> error: 002023
SHOW OBJECTS LIKE 'instants'
=> only: kind
=> TABLE
