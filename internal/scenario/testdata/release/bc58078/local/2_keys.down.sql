DROP TASK IF EXISTS {{.Schema}}.BACKUP_KEYS;
{{if .DropData}}DROP TABLE IF EXISTS {{.Schema}}.KEYS;{{end}}
