WITH policies(id, called, purpose, allowed, blocked) AS (VALUES
  (1, 'OFFICE', 'The office and its VPN', '192.0.2.0/24', '192.0.2.99'),
  (2, 'SERVICES', 'Where the pipelines run', '198.51.100.0/24', NULL)
)
SELECT
  id AS ID,
  called AS NAME,
  'SECURITYADMIN' AS OWNER,
  'ROLE' AS OWNER_ROLE_TYPE,
  purpose AS "COMMENT",
  {{at "ms"}} AS CREATED,
  CREATED AS LAST_ALTERED,
  allowed AS ALLOWED_IP_LIST,
  blocked AS BLOCKED_IP_LIST
FROM policies, (SELECT {{template "founded" .}} AS ms)
ORDER BY id
