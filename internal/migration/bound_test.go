package migration

import (
	"errors"
	"strings"
	"testing"

	"histmig/migrations"
)

func TestATemplateThatRunsAwayIsRefused(t *testing.T) {
	const twice = `{{define "a"}}{{if .}}{{template "a" slice . 1}}{{template "a" slice . 1}}{{end}}{{end}}`
	for text, want := range map[string]error{
		`{{range 9000000000000000000}}{{end}}`:                          errEndless,
		`{{- range 99999}}{{range 99999 -}} {{continue}}{{end}}{{end}}`: errEndless,
		twice + `{{template "a" printf "%60s" "x"}}`:                    errEndless,
		`{{$s := "x"}}{{range 28}}{{$s = print $s $s}}{{end}}`:          errTooLong,
	} {
		_, err := Read(migrations.Files, pair(text, ""))
		if !errors.Is(err, want) || !strings.HasPrefix(err.Error(), "000001_x.up.sql: ") {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
}

func TestATemplateMayLoopOverAThousandStatements(t *testing.T) {
	set := mustRead(t, pair(`{{range $i := 1000}}SELECT {{printf "%03d" $i}};{{end}}`, ""))
	statements := set.Track(Local)[0].declares.statements
	if len(statements) != 1000 || statements[7].SQL != "SELECT 007" {
		t.Errorf("got %d statements: %.60v", len(statements), statements)
	}
}
