package scaffold

import (
	"regexp"
	"slices"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

var (
	// A column that holds a user's name. GRANTED_BY and OWNER hold a role's.
	userName = regexp.MustCompile(`(^|_)(USER_?NAME|LOGIN_NAME|USER)$|` +
		`(^|_)(CREATED|ALTERED|MODIFIED|UPDATED|DELETED|DDL|REQUESTED|APPROVED)_BY$`)
	// One that says who or where someone is.
	contactName = regexp.MustCompile(`(^|_)(USER_ID|USERS|USER_TAGS|EMAIL|PHONE|IP|ADDRESS|APPROVERS?|GRANTEE)(_|$)|` +
		`(^|_)(FIRST|LAST|FULL|DISPLAY|CUSTOMER)_NAME$|_CONTACT(_|$)|^CONTACT_(URL|VALUE|METADATA)$|^CONSUMER_ID$`)
	// One that a user can write anything in.
	freeTextName = regexp.MustCompile(`(^|_)(COMMENT|MESSAGE|DESCRIPTION|JUSTIFICATION|MEMO|TITLE|QUERY_TAG|TEXT|` +
		`BODY|DEFINITION|CONDITION|EXPRESSION|ARGS|CONFIG|METADATA|ERRORS?|PATH|DOCUMENT_BYTES)$`)
	// One that lists objects, among which may be a user or a personal database.
	objectsName = regexp.MustCompile(`(^|_)(OBJECTS_ACCESSED|OBJECTS_MODIFIED|MODIFIED_BY_DDL|POLICIES_REFERENCED)$`)
)

// guessPersonal marks every column that may name a person. Only one says whose row it is, since an erasure takes all of
// a row's personal values: a second would let one person's erasure take another's.
func (p *proposal) guessPersonal() {
	names := p.columnsThat(func(c migration.Column) bool {
		return c.CanBeErased() && userName.MatchString(string(c.Name))
	})
	p.Personal = p.columnsThat(func(c migration.Column) bool { return mayNamePerson(c) || p.mayNameUser(c.Name) })
	showsErasure := func(c migration.Column) bool { return p.isPersonal(c.Name) && c.CanBeErased() }
	if len(p.Personal) > 0 && !slices.ContainsFunc(p.Columns, showsErasure) {
		p.guesses["personal"] = sqltext.JoinIdents(p.Personal, ", ") + " may stand for a person. " +
			"No erasure can reach them, since none is a VARCHAR or a VARIANT that could hold its mark."
		p.Personal = nil
		return
	}
	if slices.Contains(names, "USER_NAME") {
		names = []sqltext.Ident{"USER_NAME"}
	}
	if len(names) > 0 {
		p.Person = names[:1]
		p.guesses["person"] = "this names the user whose row it is. An erasure goes by it."
	}
	if len(p.Personal) > len(p.Person) {
		p.guesses["personal"] = "these may name a person, and an erasure overwrites them."
	}
}

func mayNamePerson(c migration.Column) bool {
	if c.Type.Name == "BOOLEAN" || canDate(c.Type) {
		return false
	}
	return slices.ContainsFunc([]*regexp.Regexp{userName, contactName, freeTextName, objectsName},
		func(pattern *regexp.Regexp) bool { return pattern.MatchString(string(c.Name)) })
}

// mayNameUser reports whether a column names an object of any kind, as a user is one too.
func (p proposal) mayNameUser(name sqltext.Ident) bool {
	return name == "OBJECT_NAME" && (p.has("OBJECT_DOMAIN") || p.has("DOMAIN")) || name == "NAME" && p.has("GRANTED_ON")
}
