package settings

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"histmig/internal/snowflake/sqltext"
)

// ColumnName is a column of an archive, as --exclude and --include name it.
type ColumnName struct{ Archive, Column sqltext.Ident }

func (c ColumnName) String() string { return lower(c.Archive) + "." + lower(c.Column) }

func lower(name sqltext.Ident) string {
	needsQuotes := name.String() != string(name)
	if needsQuotes {
		return name.String()
	}
	return strings.ToLower(string(name))
}

// words cuts a list at the commas and spaces outside double quotes.
func words(text string) []string {
	inQuotes := false
	return strings.FieldsFunc(text, func(c rune) bool {
		if c == '"' {
			inQuotes = !inQuotes
		}
		return !inQuotes && (c == ',' || c == ' ')
	})
}

func joined[T any](items []T, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, ",")
}

// ParseColumnNames reads ARCHIVE.COLUMN names with commas between them.
func ParseColumnNames(text string) ([]ColumnName, error) {
	var names []ColumnName
	for _, item := range words(text) {
		path, err := sqltext.ParsePath(item)
		if err != nil || len(path) != 2 {
			return nil, fmt.Errorf("%q is not a column: write ARCHIVE.COLUMN, as in query_history.query_text", item)
		}
		names = append(names, ColumnName{Archive: path[0], Column: path[1]})
	}
	return names, nil
}

// ParseNames reads names with commas between them.
func ParseNames(text string) ([]sqltext.Ident, error) {
	var names []sqltext.Ident
	for _, item := range words(text) {
		name, err := sqltext.ParseIdent(item)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

const longestReason = 500

// ParseReason reads the text that a person gives for a hold, a pause or a deletion.
func ParseReason(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" || !utf8.ValidString(text) || utf8.RuneCountInString(text) > longestReason {
		return "", fmt.Errorf("give 1 to %d characters of UTF-8 text", longestReason)
	}
	return text, nil
}

func parseZone(name string) (*time.Location, error) {
	if strings.EqualFold(name, "UTC") {
		return time.UTC, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name[0] < 'A' || name[0] > 'Z' {
		return nil, fmt.Errorf("%q is not a time zone: give an IANA name with its capitals, as in Asia/Tokyo or UTC",
			name)
	}
	return zone, nil
}

func parseIntegration(text string) (sqltext.Ident, error) {
	if strings.EqualFold(text, none) {
		return "", nil
	}
	return sqltext.ParseIdent(text)
}

// CheckNotify refuses the integration that Snowflake puts in every account. It cannot be given default recipients,
// and the alert names none.
func CheckNotify(integration sqltext.Ident) error {
	if integration != "SNOWFLAKE$DEFAULT_EMAIL" {
		return nil
	}
	return errors.New("SNOWFLAKE$DEFAULT_EMAIL takes no DEFAULT_RECIPIENTS, so no message would arrive\n" +
		"Ask an administrator to run this, and then give --notify OPS_EMAIL:\n" +
		"  CREATE NOTIFICATION INTEGRATION OPS_EMAIL TYPE = EMAIL ENABLED = TRUE DEFAULT_RECIPIENTS = ('ADDRESS');")
}

func integrationText(name sqltext.Ident) string {
	switch name {
	case "":
		return ""
	case "NONE":
		return `"NONE"`
	}
	return name.String()
}

func parsePin(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%q is not a version: give a whole number from 0", text)
	}
	return n, nil
}

func parseHold(text string) (string, error) {
	if strings.EqualFold(text, none) {
		return "", nil
	}
	return ParseReason(text)
}
