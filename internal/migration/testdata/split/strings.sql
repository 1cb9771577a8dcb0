SELECT 'a;b';
SELECT 'it''s';
SELECT 'it\'s;';
SELECT 'ends in \\';
SELECT "a;""b" FROM "back\";
