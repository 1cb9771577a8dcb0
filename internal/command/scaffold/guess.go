package scaffold

import (
	"regexp"
	"slices"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// These guesses go by the names that Snowflake gives its columns. Each errs toward keeping: a snapshot, which loses no
// row whatever its key, is the answer to any doubt.
var (
	// The times of a single event, and then those at which something ran or was summed up.
	momentName = regexp.MustCompile(`^(EVENT_TIMESTAMP|TIMESTAMP|ACTION_AT|REQUESTED_AT|LAST_LOAD_TIME|CLASSIFIED_ON)$`)
	startName  = regexp.MustCompile(`^(USAGE_DATE|USAGE_TIME|DATE|MEASUREMENT_TIME|SCHEDULED_TIME|STARTED_ON)$|` +
		`^(INTERVAL_|QUERY_|REFRESH_)?START_TIME$`)
	endName = regexp.MustCompile(`^(COMPLETED_ON|COMPLETED_TIME|DATA_TIMESTAMP)$|` +
		`^(INTERVAL_|QUERY_|REFRESH_)?END_TIME$`)

	amountName = regexp.MustCompile(`(^|_)(CREDITS|BYTES?|TOKENS|CALLS|COUNT|NUM|ROWS)(_|$)`)
	idName     = regexp.MustCompile(`(^|_)(ID|UUID|IDENTIFIER|NUMBER|VERSION)$`)
	labelName  = regexp.MustCompile(`(^|_)(NAME|CATALOG|DATABASE|DB|SCHEMA|DOMAIN|PURPOSE)$|` +
		`^(PRIVILEGE|GRANTED_ON|GRANTED_TO|ARGUMENT_SIGNATURE|OBJECT_TYPE|CREATED|CREATED_ON)$`)
	// These are there because the standard's INFORMATION_SCHEMA has them, or can change in an object's life.
	noLabelName = regexp.MustCompile(`^(CHARACTER_SET|DEFAULT_CHARACTER_SET|COLLATION|UDT|SCOPE|DTD|OWNER)_|` +
		`^(RUNTIME_VERSION|DISPLAY_NAME|WAREHOUSE_NAME|INSTANCE_ID)$|_ROLE_NAME$|_BY_USER_ID$`)
	// The view fills such a column in its old rows once their object is dropped.
	droppedName = regexp.MustCompile(`(^|_)(DELETED|DROPPED)(_ON)?$`)
)

func canDate(t sqltext.Type) bool { return t.IsInstant() || t.Name == "DATE" }

// canIdentify reports whether a type's values have one exact text, which the hash of a key needs.
func canIdentify(t sqltext.Type) bool {
	return canDate(t) || t.Name == "VARCHAR" || t.Name == "BOOLEAN" || t.Name == "NUMBER" && t.Scale == 0
}

func (p proposal) columnsThat(test func(migration.Column) bool) []sqltext.Ident {
	var names []sqltext.Ident
	for _, column := range p.Columns {
		if test(column) {
			names = append(names, column.Name)
		}
	}
	return names
}

// eventTimes returns the columns that may date a row, the likeliest first. A start is better than an end, which a row
// may lack. The time at which an object was created is none: its row can appear or change long after.
func (p proposal) eventTimes() []sqltext.Ident {
	var names []sqltext.Ident
	for _, pattern := range []*regexp.Regexp{momentName, startName, endName} {
		names = append(names, p.columnsThat(func(c migration.Column) bool {
			return canDate(c.Type) && pattern.MatchString(string(c.Name))
		})...)
	}
	return names
}

func (p *proposal) guessMode(givenTime sqltext.Ident) {
	times := p.eventTimes()
	if givenTime != "" {
		times = []sqltext.Ident{givenTime}
	}
	amounts := p.columnsThat(func(c migration.Column) bool {
		isNumber := c.Type.Name == "NUMBER" || c.Type.Name == "FLOAT"
		return isNumber && !canIdentify(c.Type) || c.Type.Name != "BINARY" && amountName.MatchString(string(c.Name))
	})
	switch {
	case len(times) == 0:
		p.Mode = migration.Snapshot
		p.guesses["mode"] = "no column looks like the time of an event, so each run adds a version of what changed."
	case len(amounts) > 0 && !momentName.MatchString(string(times[0])):
		p.Mode = migration.Revise
		p.guesses["mode"] = "amounts settle late and can repeat, so the archive takes all that the view has for a time."
	default:
		p.Mode = migration.Append
		p.guesses["mode"] = "the rows are events, which stay in the archive whatever the view does later."
	}
}

// hasID reports whether another column holds the id of what this one names.
func (p proposal) hasID(name sqltext.Ident) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(string(name), "NAME"), "_")
	return p.has(sqltext.Ident(strings.TrimPrefix(stem+"_ID", "_")))
}

// guessLookedUp marks the columns that the view looks up afresh for an old row.
func (p *proposal) guessLookedUp(key []sqltext.Ident) {
	p.Volatile = p.columnsThat(func(c migration.Column) bool {
		return droppedName.MatchString(string(c.Name)) && !slices.Contains(key, c.Name)
	})
	if len(p.Volatile) > 0 {
		p.guesses["volatile"] = "the view fills these in its old rows when an object is dropped."
	}
	p.Renamed = p.columnsThat(func(c migration.Column) bool {
		isName := c.Name == "NAME" || strings.HasSuffix(string(c.Name), "_NAME") && c.Name != "EVENT_NAME"
		return isName && p.hasID(c.Name) && !p.isPersonal(c.Name) && !slices.Contains(key, c.Name)
	})
	if len(p.Renamed) > 0 {
		p.guesses["renamed"] = "each of these has an id beside it, and may follow a rename."
	}
}

// eventKey returns the time and every other plain value, but for free text and what may change by itself.
func (p proposal) eventKey() []sqltext.Ident {
	return append([]sqltext.Ident{p.Time}, p.columnsThat(func(c migration.Column) bool {
		return c.Name != p.Time && p.isPlain(c)
	})...)
}

func (p proposal) isPlain(c migration.Column) bool {
	isFreeText := freeTextName.MatchString(string(c.Name))
	return canIdentify(c.Type) && p.IsCompared(c.Name) && !isFreeText
}

// objectKeys returns a snapshot's possible keys, the narrowest first. Some may be empty.
func (p proposal) objectKeys() [][]sqltext.Ident {
	ownID := p.columnsThat(func(c migration.Column) bool { return p.isPlain(c) && p.isOwnID(c.Name) })
	labels := p.columnsThat(func(c migration.Column) bool {
		name := string(c.Name)
		identifies := idName.MatchString(name) || labelName.MatchString(name) && !p.hasID(c.Name)
		return p.isPlain(c) && identifies && !noLabelName.MatchString(name)
	})
	return [][]sqltext.Ident{ownID[:min(len(ownID), 1)], labels, p.columnsThat(p.isPlain)}
}

// isOwnID reports whether a column looks like the id of what the view lists, as POLICY_ID does in JOIN_POLICIES.
func (p proposal) isOwnID(column sqltext.Ident) bool {
	view := string(p.Source.Name)
	if column == "ID" {
		return !strings.HasSuffix(view, "_HISTORY") && !strings.HasSuffix(view, "_VERSIONS")
	}
	thing, isID := strings.CutSuffix(string(column), "_ID")
	plurals := []string{thing + "S", strings.TrimSuffix(thing, "Y") + "IES", thing + "TA"}
	return isID && slices.ContainsFunc(plurals, func(plural string) bool { return strings.HasSuffix(view, plural) })
}
