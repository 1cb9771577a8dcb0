-- QUERY_HISTORY has these two columns on some accounts, with no announcement or documentation.
-- Where the view lacks them, they stay NULL.
ALTER TABLE {{.Schema}}.QUERY_HISTORY ADD COLUMN IF NOT EXISTS RESOURCE_CONSTRAINT VARCHAR;
ALTER TABLE {{.Schema}}.QUERY_HISTORY ADD COLUMN IF NOT EXISTS GENERATION VARCHAR;
