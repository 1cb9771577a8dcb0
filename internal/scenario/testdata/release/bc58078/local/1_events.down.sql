DROP TASK IF EXISTS {{.Schema}}.BACKUP_EVENTS;
{{if .DropData}}DROP TABLE IF EXISTS {{.Schema}}.EVENTS;{{end}}
