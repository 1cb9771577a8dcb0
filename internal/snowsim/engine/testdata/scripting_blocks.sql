CREATE TABLE t (n INT, at TIMESTAMP_LTZ)
EXECUTE IMMEDIATE $$
  DECLARE
    total INT DEFAULT 1;
    newest TIMESTAMP_LTZ;
  BEGIN
    LET label := 'sum';
    INSERT INTO t VALUES (:total, '2024-01-01 00:00:00.000001 +00:00'), (2, :newest);
    SELECT SUM(n), MAX(at) INTO :total, :newest FROM t;
    BEGIN
      total := total * 10;
      LET label := 'inner';
    END;
    label := label || ' of rows ';
    RETURN label || total || ' ' || DATE_PART(epoch_microsecond, :newest);
  END;
  $$
=> columns: anonymous block VARCHAR(50331649)
=> sum of rows 30 1704067200000001
BEGIN
  DELETE FROM t WHERE n = 2;
  END
=> NULL
EXECUTE IMMEDIATE 'SELECT COUNT(*) FROM t'
=> 1
BEGIN
  INSERT INTO t (n) VALUES (5);
  SELECT * FROM missing;
  END
=> error: 002003 Uncaught exception of type 'STATEMENT_ERROR' on line 3 at position 2 : SQL compilation error
DECLARE v INT; BEGIN SELECT n INTO :v FROM t; END
=> error: 092228 but got 2
DECLARE v INT; BEGIN SELECT n INTO :v FROM t WHERE FALSE; END
=> error: 092228 but got 0
DECLARE v INT; BEGIN DELETE FROM t WHERE n = v; END
=> error: 000904 'V'
BEGIN RETURN 1 / 0; END
=> error: 100051 EXPRESSION_ERROR
SELECT 1 INTO :v
=> error: 001003
SELECT :v
=> error: 002049
