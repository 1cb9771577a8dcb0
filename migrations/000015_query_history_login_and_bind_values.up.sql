-- QUERY_HISTORY gained the login of a query and its bound values in bundle 2025_06 (BCR 1980 and 2050).
-- BIND_VALUES may hold secrets, and stays NULL until --include query_history.bind_values.
ALTER TABLE {{.Schema}}.QUERY_HISTORY ADD COLUMN IF NOT EXISTS AUTHN_EVENT_ID NUMBER(38,0);
ALTER TABLE {{.Schema}}.QUERY_HISTORY ADD COLUMN IF NOT EXISTS BIND_VALUES VARIANT;
