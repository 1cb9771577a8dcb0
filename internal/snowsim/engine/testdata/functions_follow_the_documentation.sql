-- NULL spreads
SELECT CONCAT('a', NULL), 'a' || NULL, CONCAT_WS('-', 'a', NULL), CONCAT_WS('-', 'a', 1), LEAST(1, NULL), GREATEST(1, 2.5)
=> NULL | NULL | NULL | a-1 | NULL | 2.5
SELECT COALESCE(NULL, 2), NVL(NULL, 'a'), IFNULL(1, 2), NULLIF(1, 1), IFF(NULL, 1, 2), ZEROIFNULL(NULL), EQUAL_NULL(NULL, NULL)
=> 2 | a | 1 | NULL | 2 | 0 | true
SELECT DECODE(NULL, 1, 'one', NULL, 'none'), DECODE(3, 1, 'one'), DECODE(3, 1, 'one', 'other'), CASE 2 WHEN 2 THEN 'two' END
=> none | NULL | other | two

-- Numbers are exact
SELECT 7 / 2, 2 / 3, -2 / 3, 1.5 * 2.25, 7 % 3, MOD(-7, 3), 0.1 + 0.2, 1700000000000001 / 1000, 1 / 0.3, 100000 * 100000
=> 3.500000 | 0.666667 | -0.666667 | 3.375 | 1 | -1 | 0.3 | 1700000000000.001000 | 3.333333 | 10000000000
SELECT ROUND(2.5), ROUND(-2.5), ROUND(1.255, 2), ROUND(1250, -2), FLOOR(-1.5), CEIL(1.2), ABS(-3), 2.5::INT, '1.5'::INT, 2.5::FLOAT::INT
=> 3 | -3 | 1.26 | 1300 | -2 | 2 | 3 | 3 | 2 | 3
SELECT DIV0(1, 0), DIV0(1, 4), DIV0(NULL, 0), 16777217::FLOAT, 0.1::FLOAT + 0.2, (1 / 3::FLOAT)::VARCHAR
=> 0.000000 | 0.250000 | NULL | 1.6777217e+07 | 0.30000000000000004 | 0.3333333333
SELECT 1 / 0
=> error: 100051
SELECT 1::FLOAT / 0
=> error: 100051
SELECT 9223372036854775807 + 1
=> error: 100046
SELECT 1000::NUMBER(3,0)
=> error: 100046
SELECT 'abc'::INT
=> error: 100038 Numeric value 'abc' is not recognized
SELECT TRY_CAST('abc' AS INT), TRY_TO_NUMBER('1_0'), TRY_TO_NUMBER('12'), TO_NUMBER('1.25', 10, 1), '1' = 1, 'yes'::BOOLEAN
=> NULL | NULL | 12 | 1.3 | true | true
SELECT TRY_CAST(1 AS VARCHAR)
=> error: 001065
SELECT SUM(TO_NUMBER(column1, 'XXXXXXXXXXXXXXXX')), MOD(SUM(TO_NUMBER(column1, 'XXXXXXXXXXXXXXXX')), 1000)::VARCHAR
  FROM VALUES ('FFFFFFFFFFFFFFFF'), ('ffffffffffffffff'), ('1')
=> 36893488147419103231 | 231
SELECT TO_NUMBER('FFF', 'XX')
=> error: 100140

-- Text
SELECT UPPER('é'), LOWER('A'), TRIM(' a '), TRIM('xax', 'x'), LENGTH('é😀'), LEFT('abc', 2), RIGHT('abc', -1), SUBSTR('abc', 0, 2), SUBSTR('abc', -2)
=> É | a | a | a | 2 | ab | | ab | bc
SELECT REPLACE('aba', 'a'), LPAD(7, 3, '0'), REPEAT('ab', 2), CHR(65), SPLIT_PART('a.b.c', '.', -1), SPLIT_PART('a.b', '.', 0)
=> b | 007 | abab | A | c | a
SELECT CONTAINS('abc', 'b'), STARTSWITH('abc', 'b'), ENDSWITH('abc', 'c'), 'abc' LIKE 'A%', 'abc' ILIKE 'A_C', 'axb' NOT LIKE 'a!_b' ESCAPE '!'
=> true | false | true | false | true | true
SELECT REGEXP_LIKE('abc', 'b'), 'abc' RLIKE 'a.*', REGEXP_LIKE('A', 'a', 'i'), REGEXP_REPLACE('a1b22', '\\d+', '#'), REGEXP_REPLACE('ab', '(a)(b)', '\\2\\1')
=> false | true | true | a#b# | ba
SELECT HEX_ENCODE('é:'), MD5('abc'), SHA2('abc', 256), SHA2(NULL)
=> C3A93A | 900150983cd24fb0d6963f7d28e17f72 | ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad | NULL
SELECT 'abc'::VARCHAR(2)
=> error: 100078

-- Semi-structured data
SELECT TO_JSON(PARSE_JSON('{"b": 1, "a": [true, null]}')), TO_JSON(OBJECT_CONSTRUCT('z', 'x"', 'gone', NULL, 'n', 1.5)), TO_JSON(TO_VARIANT('a'))
=> {"a":[true,null],"b":1} | {"n":1.5,"z":"x\""} | "a"
SELECT v, v:a.b[1]::INT, v['c']::VARCHAR, v:c = 'x' FROM (SELECT PARSE_JSON('{"a":{"b":[1,2]},"c":"x"}') v)
=> { "a": { "b": [ 1, 2 ] }, "c": "x" } | 2 | x | true
SELECT PARSE_JSON('{')
=> error: 100069

SELECT CURRENT_USER, CURRENT_ROLE(), CURRENT_WAREHOUSE(), CURRENT_DATABASE(), CURRENT_SCHEMA(), CURRENT_ACCOUNT_NAME()
=> ADMIN | ACCOUNTADMIN | WH | DB | S | SNOWSIM
