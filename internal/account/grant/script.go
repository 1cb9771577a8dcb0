package grant

import (
	_ "embed" // for scriptTemplate
	"strings"
	"text/template"

	"histmig/internal/snowflake/sqltext"
)

//go:embed script.sql.tmpl
var scriptTemplate string

// Setup is what an administrator's script sets up.
type Setup struct {
	Install
	Deployer, Reader, User  sqltext.Ident
	Stage                   sqltext.Object // may be zero
	Auditor                 sqltext.Ident  // may be empty
	PublicKey               string         // from rsakey.Public; may be empty
	OIDCIssuer, OIDCSubject string         // the subject may be empty
	OIDCAudience            string         // empty for Snowflake's default
}

// Script returns the SQL that makes the roles and the service user. It can be run again.
func (s Setup) Script() (string, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{"literal": sqltext.Literal}).Parse(scriptTemplate)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = parsed.Execute(&b, s)
	return b.String(), err
}
