SELECT OBJECT_DELETE(OBJECT_CONSTRUCT('a', 1, 'b', 2, 'c', 3), 'a', 'b', 'z')
=> { "c": 3 }
SELECT OBJECT_DELETE(PARSE_JSON('{"a":1,"n":null}'), 'a'), OBJECT_DELETE(NULL::OBJECT, 'a')
=> { "n": null } | NULL
SELECT OBJECT_INSERT(OBJECT_INSERT(OBJECT_INSERT(OBJECT_CONSTRUCT(), 'f', 'null'), 'e', NULL), 'd', PARSE_JSON('null'))
=> { "d": null, "f": "null" }
SELECT OBJECT_INSERT(OBJECT_CONSTRUCT('a', 1), 'a', 2)
=> error: 100103 Duplicate
SELECT OBJECT_INSERT('text', 'a', 2)
=> error: 001044
SELECT NULLIF(OBJECT_CONSTRUCT('a', NULL), OBJECT_CONSTRUCT())
=> NULL
SELECT IS_OBJECT(PARSE_JSON('{}')), IS_OBJECT(PARSE_JSON('[]')), IS_ARRAY(PARSE_JSON('[]')), IS_ARRAY(NULL)
=> true | false | true | NULL
SELECT REGEXP_LIKE('FIXED 38 0', column1) FROM VALUES ('FIXED.*'), ('FIXED')
=> true
=> false
