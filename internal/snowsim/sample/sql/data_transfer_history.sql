-- Each hour's unloads, which go to a bucket in another region.
{{template "queries" .}},
hours AS (
  SELECT end_ms // 3600000 * 3600000 AS ms, sum(row_count * 48) AS bytes
  FROM measured
  WHERE ok AND kind = 11
  GROUP BY 1
)
SELECT
  {{at "ms"}} AS START_TIME,
  {{at "ms + 3600000"}} AS END_TIME,
  'aws' AS SOURCE_CLOUD,
  'ap-northeast-1' AS SOURCE_REGION,
  'aws' AS TARGET_CLOUD,
  'us-west-2' AS TARGET_REGION,
  bytes::DOUBLE AS BYTES_TRANSFERRED,
  'COPY' AS TRANSFER_TYPE
FROM hours
ORDER BY ms
