package archive

import (
	"fmt"
	"slices"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// This file holds what Snowflake is known to rewrite in a row: by who reads it, and when an object is dropped.

// Snowflake shows the text of a statement with a syntax error, and the error of a secure object, only to the user who
// ran it. Everyone else reads these in their place.
const (
	redactedText  = "'<redacted>'"
	redactedError = "'Error in secure object'"
)

// blankedOnDrop are the fields of a hashed key that a view looks up afresh, so that they turn NULL when the object is
// dropped. Such columns outside a key are declared with histmig:renamed.
var blankedOnDrop = map[sqltext.Ident][]sqltext.Ident{
	"COPY_HISTORY": {"TABLE_ID"},
	"TASK_HISTORY": {"NAME", "TASK_SCHEMA_ID"},
}

func (c Copy) mayBeBlanked(name sqltext.Ident) bool {
	return c.Mode == migration.Append && slices.Contains(c.Hash, name) &&
		slices.Contains(blankedOnDrop[c.Source.Name], name)
}

// KeyMayChange reports whether the view may show a row again under another key.
func (c Copy) KeyMayChange() bool { return slices.ContainsFunc(c.Hash, c.mayBeBlanked) }

// sameOrBlanked returns the condition that an archived row and one of the view are one, though an object was dropped or
// undropped in between. The times stand outside the OR, so that Snowflake can still join by a hash. An adopted row has
// a key of another length, and no ids to begin with.
func (c Copy) sameOrBlanked(archived, fresh string) string {
	equal := func(name sqltext.Ident) string {
		column, _ := c.Column(name)
		stored := column.Type.Cast(qualify(fresh, name), sqltext.Type{})
		return fmt.Sprintf("(%s IS NOT DISTINCT FROM %s)", qualify(archived, name), stored)
	}
	var times []string
	others := []string{fmt.Sprintf("LENGTH(%s) = 64", qualify(archived, c.Key[0])), equal(c.Time)}
	for _, name := range c.Hash {
		column, _ := c.Column(name)
		switch {
		case column.Type.IsInstant():
			times = append(times, equal(name))
		case c.mayBeBlanked(name):
			unlessBlank := fmt.Sprintf("COALESCE(%s = %s, TRUE)", qualify(archived, name), qualify(fresh, name))
			others = append(others, unlessBlank)
		default:
			others = append(others, equal(name))
		}
	}
	either := fmt.Sprintf("(%s\n    OR (%s))", c.EqualKeys(archived, fresh), strings.Join(others, "\n      AND "))
	return strings.Join(append(times, either), "\n  AND ")
}

// IsRewritten returns the condition, never NULL, that Snowflake has hidden or blanked a value in the row "archived" or
// in the view's row "fresh". It returns "" for a column that Snowflake is not known to touch.
func (c Copy) IsRewritten(name sqltext.Ident) string {
	column, _ := c.Column(name)
	hidden := fmt.Sprintf("%s IN (archived.%s, fresh.%[2]s)", redactedText, name)
	switch {
	case c.KeyMayChange() && name == c.Key[0]:
		return "TRUE"
	case c.mayBeBlanked(name):
		return fmt.Sprintf("(archived.%s IS NULL OR fresh.%[1]s IS NULL)", name)
	case column.From == "ERROR_MESSAGE":
		hidden += fmt.Sprintf(" OR CONTAINS(archived.%s, %s) OR CONTAINS(fresh.%[1]s, %[2]s)", name, redactedError)
	case column.From != "QUERY_TEXT":
		return ""
	}
	if c.copies("ERROR_CODE") { // only a failed statement has anything hidden
		hidden = fmt.Sprintf("fresh.ERROR_CODE IS NOT NULL AND (%s)", hidden)
	}
	return "COALESCE(" + hidden + ", FALSE)"
}

func (c Copy) copies(name sqltext.Ident) bool {
	return slices.ContainsFunc(c.Fields, func(f Field) bool { return f.Name == name })
}

// asOthersSee returns a value of the row "fresh", unless the view shows it only to the user who has signed in. Of the
// errors of secure objects, only that of a view can be told by its code. A task runs as no user, and needs no mask.
func (c Copy) asOthersSee(name sqltext.Ident) string {
	value := qualify("fresh", name)
	code, ok := map[sqltext.Ident]string{"QUERY_TEXT": "1003", "ERROR_MESSAGE": "2037"}[name]
	if !ok || c.Source.Name != "QUERY_HISTORY" {
		return value
	}
	var isHidden string
	switch {
	case c.copies("ERROR_CODE"):
		isHidden = fmt.Sprintf("LTRIM(fresh.ERROR_CODE, '0') = '%s'", code)
	case c.copies("EXECUTION_STATUS"):
		isHidden = "UPPER(fresh.EXECUTION_STATUS) <> 'SUCCESS'"
	default:
		return value
	}
	if c.copies("USER_NAME") {
		isHidden += " AND fresh.USER_NAME = CURRENT_USER()"
	}
	return fmt.Sprintf("IFF(%s, %s, %s)", isHidden, redactedText, value)
}
