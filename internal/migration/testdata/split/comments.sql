SELECT 1; -- done; it's
SELECT 2; // done;
SELECT 3 -- just before
;
/* a;
b */ SELECT /* ; */ 4;;
SELECT '--', '//';
-- the end