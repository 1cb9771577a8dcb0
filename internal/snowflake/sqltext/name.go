// Package sqltext knows Snowflake's SQL at the level of names, literals, types and tokens.
package sqltext

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Ident is a name exactly as Snowflake stores it. It prints as SQL, in quotes where it needs them.
type Ident string

const maxIdentLength = 255

var quotedIdent = regexp.MustCompile(`^"([^"]|"")+"$`)

// reserved holds the words that cannot stand bare in at least one place where histmig writes a name.
const reserved = " ACCOUNT ALL ALTER AND ANY AS BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONNECTION CONSTRAINT" +
	" CREATE CROSS CURRENT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER" +
	" DATABASE DELETE DISTINCT DROP ELSE EXISTS FALSE" +
	" FOLLOWING FOR FROM FULL GRANT GROUP GSCLUSTER HAVING ILIKE IN INCREMENT INNER INSERT INTERSECT INTO IS ISSUE" +
	" JOIN LATERAL LEFT LIKE LOCALTIME LOCALTIMESTAMP MINUS NATURAL NOT NULL OF ON OR ORDER ORGANIZATION QUALIFY" +
	" REGEXP REVOKE RIGHT RLIKE ROW ROWS SAMPLE SCHEMA SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER TRUE" +
	" TRY_CAST UNION UNIQUE UPDATE USING VALUES VIEW WHEN WHENEVER WHERE WINDOW WITH "

// ParseIdent reads a name as a person writes it in SQL: bare, which folds to upper case, or in double quotes.
func ParseIdent(text string) (Ident, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "" || text == `""`:
		return "", errors.New("the name is empty")
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%q holds a control character or is not UTF-8", text)
	case strings.Contains(text, "$$"):
		return "", fmt.Errorf("%s holds $$, which would end a task's body: choose another name", text)
	}
	var name Ident
	switch {
	case isBare(text):
		name = Ident(strings.ToUpper(text))
	case quotedIdent.MatchString(text):
		name = Ident(strings.ReplaceAll(text[1:len(text)-1], `""`, `"`))
	default:
		return "", UnquotedError{text, Ident(text).quoted()}
	}
	if utf8.RuneCountInString(string(name)) > maxIdentLength {
		return "", fmt.Errorf("the name is longer than Snowflake's limit of %d characters", maxIdentLength)
	}
	return name, nil
}

func (i Ident) String() string {
	name := string(i)
	if isBare(name) && name == strings.ToUpper(name) && !strings.Contains(reserved, " "+name+" ") {
		return name
	}
	return i.quoted()
}

// isBare reports whether text is a name that needs no quotes, reserved words aside.
func isBare(text string) bool {
	for i := range len(text) {
		if !isWordByte(text[i]) && text[i] != '$' {
			return false
		}
	}
	return text != "" && !isDigit(text[0]) && text[0] != '$'
}

func (i Ident) quoted() string { return `"` + strings.ReplaceAll(string(i), `"`, `""`) + `"` }

// Literal returns the stored name as a string constant, to compare with a column of names.
func (i Ident) Literal() string { return Literal(string(i)) }

// JoinIdents returns the names as SQL, with sep between them.
func JoinIdents(names []Ident, sep string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = name.String()
	}
	return strings.Join(parts, sep)
}

// Schema is a fully qualified schema.
type Schema struct{ Database, Name Ident }

func (s Schema) String() string { return s.Database.String() + "." + s.Name.String() }

// Object returns the table, view or task of that name in the schema.
func (s Schema) Object(name Ident) Object { return Object{Schema: s, Name: name} }

// AccountUsage returns the schema of Snowflake's history views.
func AccountUsage() Schema { return Schema{Database: "SNOWFLAKE", Name: "ACCOUNT_USAGE"} }

// Object is a fully qualified table, view or task.
type Object struct {
	Schema Schema
	Name   Ident
}

func (o Object) String() string { return o.Schema.String() + "." + o.Name.String() }

// ParseObject reads DATABASE.SCHEMA.NAME.
func ParseObject(text string) (Object, error) {
	parts, err := ParsePath(text)
	if err != nil || len(parts) != 3 {
		return Object{}, fmt.Errorf("%s is not a full name: write DATABASE.SCHEMA.NAME, "+
			"with double quotes around a part that needs them", text)
	}
	return Schema{Database: parts[0], Name: parts[1]}.Object(parts[2]), nil
}

// ParsePath reads names joined by dots.
func ParsePath(text string) ([]Ident, error) {
	var parts []Ident
	start := 0
	inQuotes := false
	for i, c := range text + "." {
		if c == '"' {
			inQuotes = !inQuotes
		}
		endsName := i == len(text) || c == '.' && !inQuotes
		if !endsName {
			continue
		}
		name, err := ParseIdent(text[start:i])
		if err != nil {
			return nil, err
		}
		parts = append(parts, name)
		start = i + 1
	}
	return parts, nil
}

// UnquotedError is a name that Snowflake would take only in double quotes.
type UnquotedError struct{ Typed, Quoted string }

func (e UnquotedError) Error() string {
	return e.Cause() + "\nIn a TOML file or a shell, write: " + e.InTOML()
}

// Cause is the error without its advice.
func (e UnquotedError) Cause() string {
	return fmt.Sprintf("%s is not a plain Snowflake name. If that is its exact spelling, "+
		"write it with its double quotes: %s", e.Typed, e.Quoted)
}

// InTOML returns the quoted name as a TOML value.
func (e UnquotedError) InTOML() string {
	if strings.Contains(e.Quoted, "'") {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(e.Quoted) + `"`
	}
	return "'" + e.Quoted + "'"
}
