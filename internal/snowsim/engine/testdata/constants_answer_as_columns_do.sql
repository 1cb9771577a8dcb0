-- Operations on constants are worked out without DuckDB. Each is asked of constants, and then of columns.
ALTER SESSION SET TIMEZONE = 'UTC'
CREATE TABLE t (at TIMESTAMP_LTZ(6), later TIMESTAMP_LTZ(6), n NUMBER, nothing NUMBER, text VARCHAR)
INSERT INTO t VALUES ('2024-02-28 23:30:00.123956', '2024-03-01', 2, NULL, 'it''s')
SELECT DATEADD(DAY, 2, '2024-02-28 23:30:00.123956'::TIMESTAMP_LTZ(3)), DATEADD(HOUR, -(1 + 1), TO_TIMESTAMP_LTZ(2, 3)),
  DATE_PART(EPOCH_MILLISECOND, '2024-02-28 23:30:00.123956'::TIMESTAMP_LTZ) || 'it''s' || (2 - 5)
=> 2024-03-01 23:30:00.123 | 1969-12-31 22:00:00.002 | 1709163000123it's-3
SELECT DATEADD(DAY, n, at::TIMESTAMP_LTZ(3)), DATEADD(HOUR, -n, TO_TIMESTAMP_LTZ(n, 3)),
  DATE_PART(EPOCH_MILLISECOND, at) || text || (n - 5) FROM t
=> 2024-03-01 23:30:00.123 | 1969-12-31 22:00:00.002 | 1709163000123it's-3
SELECT LEAST(2, 10), GREATEST(2, 10), LEAST(2, NULL), COALESCE(NULL, 2, 10), 2 < 10, 2 >= 10, NOT 2 = 2, 2 IS NULL
=> 2 | 10 | NULL | 2 | true | false | false | false
SELECT LEAST(n, 10), GREATEST(n, 10), LEAST(n, nothing), COALESCE(nothing, n, 10), n < 10, n >= 10, NOT n = 2, n IS NULL FROM t
=> 2 | 10 | NULL | 2 | true | false | false | false
SELECT COUNT(*) FROM (SELECT 1 LIMIT 0)
=> 0

-- A MERGE is spared when its source is empty, which one that counts no rows is not.
MERGE INTO t USING (SELECT * FROM (SELECT n FROM t WHERE n > 2)) AS s ON FALSE WHEN NOT MATCHED THEN INSERT (n) VALUES (s.n)
=> 0
MERGE INTO t USING (SELECT COUNT(*) AS n FROM (SELECT n FROM t WHERE n > 2)) AS s ON FALSE WHEN NOT MATCHED THEN INSERT (n) VALUES (s.n)
=> 1
