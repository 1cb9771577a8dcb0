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
DECLARE v INT; BEGIN SELECT 1 + (SELECT COUNT(*) FROM t) INTO :v; END
=> error: 001003 INTO clause is not allowed in this context
BEGIN IF ((SELECT COUNT(*) FROM t) > 0) THEN RETURN 'some'; END IF; END
=> some
DECLARE v INT; BEGIN DELETE FROM t WHERE n = v; END
=> error: 000904 'V'
BEGIN RETURN 1 / 0; END
=> error: 100051 EXPRESSION_ERROR
SELECT 1 INTO :v
=> error: 001003
SELECT :v
=> error: 002049
DECLARE
    counter NUMBER(8, 0) DEFAULT 1;
    power NUMBER(8, 0) DEFAULT 1;
  BEGIN
    WHILE (counter <= 8) DO
      power := power * 2;
      counter := counter + 1;
    END WHILE;
    WHILE (NULL) LOOP power := 0; END LOOP;
    RETURN power;
  END
=> 256
BEGIN WHILE (TRUE) DO RETURN 1; END LOOP; END
=> error: 001003
BEGIN WHILE TRUE DO RETURN 1; END WHILE; END
=> error: 001003
BEGIN
    LET statement := 'INSERT INTO t (n) VALUES (1), (2)' || ', (3)';
    EXECUTE IMMEDIATE :statement;
    RETURN SQLROWCOUNT;
  END
=> 3
DECLARE
    n NUMBER DEFAULT 1;
  BEGIN
    BEGIN n := 2; SELECT * FROM absent; n := 0; EXCEPTION WHEN OTHER THEN n := n * 10; END;
    BEGIN n := n + 1; EXCEPTION WHEN OTHER THEN n := 0; END;
    RETURN n;
  END
=> 21
BEGIN SELECT 1 / 0; EXCEPTION WHEN OTHER THEN RETURN SQLERRM; END
=> Division by zero
DECLARE n NUMBER DEFAULT 1 / 0; BEGIN RETURN n; EXCEPTION WHEN OTHER THEN RETURN 0; END
=> error: 100051
BEGIN DELETE FROM t; SELECT 1; RETURN SQLROWCOUNT; END
=> NULL
DECLARE
    kinds VARCHAR;
  BEGIN
    SHOW COLUMNS IN TABLE t;
    SELECT LISTAGG("column_name" || ' ' || PARSE_JSON("data_type"):type::VARCHAR, ', ') WITHIN GROUP (ORDER BY "column_name")
    INTO :kinds FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
    RETURN kinds;
  END
=> AT TIMESTAMP_LTZ, N FIXED
SHOW COLUMNS IN TABLE t
SELECT column_name FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))
=> error: 000904

-- IF runs its statements only for TRUE, and RAISE ends the block with a declared exception.
DECLARE
    too_many EXCEPTION (-20002, 'Over one.');
    n NUMBER DEFAULT 1;
  BEGIN
    IF (NULL) THEN RAISE too_many; END IF;
    IF (n = 1) THEN n := 2; END IF;
    IF (n > 1) THEN RAISE too_many; END IF;
    RETURN n;
  END
=> error: -20002 Uncaught exception of type 'TOO_MANY' on line 7 at position 20 : Over one.
BEGIN
    RAISE undeclared;
  END
=> error: 000904

-- In a pipe, $n counts back from its own statement. The last result is the answer, and an error ends the chain.
SELECT 1 AS a ->> SELECT 20 AS a ->> SELECT (SELECT a FROM $2) - (SELECT a FROM $1)
=> -19
SHOW COLUMNS IN TABLE t ->> SELECT "column_name" FROM $1 WHERE "column_name" <> 'AT'
=> N
SHOW COLUMNS IN TABLE missing ->> SELECT 1
=> error: 002003
SELECT 1 ->> SELECT * FROM $2
=> error: 002143
