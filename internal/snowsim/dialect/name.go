package dialect

import (
	"slices"
	"strings"

	"histmig/internal/snowsim/result"
)

const maxNameLength = 255

const (
	reservedWords = " ALL ALTER AND ANY AS BETWEEN BY CHECK COLUMN CONNECT CREATE CURRENT DELETE DISTINCT DROP ELSE" +
		" EXISTS FOLLOWING FOR FROM GRANT GROUP HAVING ILIKE IN INCREMENT INSERT INTERSECT INTO IS LIKE MINUS NOT NULL" +
		" OF ON OR ORDER QUALIFY REGEXP REVOKE RLIKE ROW ROWS SAMPLE SELECT SET SOME START TABLE TABLESAMPLE THEN TO" +
		" TRIGGER UNION UNIQUE UPDATE VALUES WHENEVER WHERE WINDOW WITH "
	notColumnWords = " CASE CAST CONSTRAINT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER FALSE LOCALTIME" +
		" LOCALTIMESTAMP TRUE TRY_CAST WHEN "
	notTableWords = " CROSS FULL INNER JOIN LATERAL LEFT NATURAL RIGHT USING "
	notShowWords  = " ACCOUNT CONNECTION DATABASE GSCLUSTER ISSUE ORGANIZATION SCHEMA VIEW "
	// These may be names, but after an expression or a table they start the next clause.
	clauseWords = " LIMIT OFFSET FETCH EXCEPT END WHEN "
)

func among(words, word string) bool { return strings.Contains(words, " "+word+" ") }

// Name is a possibly qualified name, each part as stored: unquoted parts are folded to upper case.
type Name []string

// Last returns the unqualified name.
func (n Name) Last() string { return n[len(n)-1] }

// String spells the name as Snowflake's messages do, quoting only the parts that need it.
func (n Name) String() string {
	parts := slices.Clone(n)
	for i, part := range parts {
		if !isBare(part) {
			parts[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
	}
	return strings.Join(parts, ".")
}

func isBare(part string) bool {
	if part == "" {
		return false
	}
	kind, text, _ := scan(part)
	return kind == wordToken && text == part
}

// ParseName reads a name held in a string, by the same rules as a name in a statement.
func ParseName(text string, options Options) (Name, error) {
	return run(text, options, func(p *parser) Name {
		name := p.dottedName()
		p.expectEnd()
		return name
	})
}

func (p *parser) atName(barred string) bool {
	t := p.peek()
	return t.kind == quotedToken || t.kind == wordToken && !among(reservedWords, t.text) && !among(barred, t.text)
}

// identifier reads one part of a name, refusing the reserved words and those in barred.
func (p *parser) identifier(barred string) string {
	if !p.atName(barred) {
		p.unexpected()
	}
	t := p.next()
	if len([]rune(t.text)) > maxNameLength {
		panic(result.Errorf(1003, "42000",
			"SQL compilation error:\nObject name '%s' exceeds maximum length limit of %d characters.", t.text,
			maxNameLength))
	}
	if p.options.IgnoreQuotedCase {
		return strings.ToUpper(t.text)
	}
	return t.text
}

func (p *parser) columnName() string { return p.identifier(notColumnWords) }

func (p *parser) columnNames() []string { return parenthesized(p, p.columnName) }

func (p *parser) objectName() Name {
	if !p.accept("IDENTIFIER", "(") {
		return p.dottedName()
	}
	name, err := ParseName(p.stringLiteral(), p.options)
	if err != nil {
		panic(err)
	}
	p.expect(")")
	return name
}

func (p *parser) dottedName() Name {
	name := Name{p.identifier(notTableWords)}
	for len(name) < 3 && p.accept(".") {
		if len(name) == 1 && p.accept(".") {
			name = append(name, "PUBLIC")
		}
		name = append(name, p.identifier(notTableWords))
	}
	return name
}

// alias reads "[AS] name" if there is one.
func (p *parser) alias(barred string) string {
	if p.accept("AS") || p.atName(barred+clauseWords) {
		return p.identifier(barred)
	}
	return ""
}
