package grant

import (
	_ "embed" // for scriptTemplate
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"unicode/utf8"

	"histmig/internal/migration"
	"histmig/internal/settings"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/terminal"
)

//go:embed script.sql.tmpl
var scriptTemplate string

// Setup is what an administrator's script sets up. Script fills in the Install's settings and archives.
type Setup struct {
	Install
	Deployer, Reader, User  sqltext.Ident
	Stage                   sqltext.Object // may be zero
	Auditor                 sqltext.Ident  // may be empty
	PublicKey               string         // from rsakey.Public; may be empty
	OIDCIssuer, OIDCSubject string         // the subject may be empty
	OIDCAudience            string         // needed with a subject
}

// Script is the SQL that makes the roles and the service user. It can be run again.
type Script struct {
	SQL      string   `json:"sql"`
	Warnings []string `json:"-"`
}

// Text is the script for a person.
func (s *Script) Text() string { return terminal.Printable(s.SQL) }

// CheckRoles fails unless each role has a name of its own.
func (s Setup) CheckRoles() error {
	switch {
	case s.Deployer == s.Reader:
		return errors.New("--deploy-role and --reader-role are one role, so the reader could write\nGive two names")
	case s.Auditor == s.Deployer || s.Auditor == s.Reader:
		return errors.New("--auditor-role names the role that deploys or previews\nGive it a name of its own")
	}
	return nil
}

// Script grants what an up with those settings needs.
func (s Setup) Script(set *migration.Set, asked settings.Overrides) (*Script, error) {
	chosen, err := asked.Resolve(nil, s.Warehouse)
	if err != nil {
		return nil, err
	}
	var tracks []migration.Track
	for _, name := range chosen.With {
		tracks = append(tracks, migration.Track(name))
	}
	using, err := set.Using(tracks...)
	if err != nil {
		return nil, err
	}
	isStopped := func(a migration.Archive) bool { return slices.Contains(chosen.Without, a.Name) }
	s.Settings = chosen
	s.Archives = slices.DeleteFunc(using.Catalog(using.Latest()).Archives, isStopped)
	sql, err := s.render(everyViewer(set))
	if err != nil {
		return nil, err
	}
	return &Script{SQL: sql, Warnings: s.warnings()}, nil
}

// everyViewer returns the roles that an earlier script may have given the reader, for any track or local archive.
func everyViewer(set *migration.Set) []Privilege {
	all := viewers(set.Known().Archives)
	for _, role := range []sqltext.Ident{"GOVERNANCE_VIEWER", "OBJECT_VIEWER", "SECURITY_VIEWER", "USAGE_VIEWER"} {
		if !slices.Contains(all, viewer(role)) {
			all = append(all, viewer(role))
		}
	}
	return all
}

func (s Setup) render(viewers []Privilege) (string, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{"literal": sqltext.Literal}).Parse(scriptTemplate)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = parsed.Execute(&b, struct {
		Setup
		Viewers []Privilege
	}{s, viewers})
	return b.String(), err
}

func (s Setup) warnings() []string {
	var warnings []string
	for _, a := range s.Archives {
		if opener, known := Source(a); !known || !opener.OpensViews() {
			warning := fmt.Sprintf("the script does not open %s: let %s read it", a.Source, s.Deployer)
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// ParseSubject refuses an OIDC subject that Snowflake would refuse halfway through the script, or take for a prefix.
func ParseSubject(text string) (string, error) {
	const advice = "Give the whole of the token's claim sub"
	switch length := utf8.RuneCountInString(text); {
	case strings.Contains(text, "*"):
		return "", errors.New("a * at its end is a wildcard, with which other jobs could sign in as the deployer, " +
			"and Snowflake refuses one elsewhere\n" + advice)
	case length < 3:
		return "", errors.New("it is shorter than Snowflake's limit of 3 characters\n" + advice)
	case length > 255:
		return "", errors.New("it is longer than Snowflake's limit of 255 characters\n" + advice + ", not the token")
	}
	return text, nil
}
