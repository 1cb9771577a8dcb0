package migration

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// A directive is read however it is spaced. With a space after the colon, an unknown word starts a plain comment.
var directive = regexp.MustCompile(
	`(?i)^\s*(?:--|//)\s*histmig\s*:(\S+|\s+(?:archive|source|time|key|hash|from)\b)\s*(.*?)\s*$`)

// These words may also start a sentence. After a space they are directives only if what follows has a value's form.
var spacedDirective = regexp.MustCompile(`^\s*(?i:(?:--|//)\s*histmig\s*:)\s+(?:` +
	`((?i)mode|edition)\s+((?i)append|revise|snapshot|standard|enterprise)|((?i)latency)\s+([0-9]\w+)|` +
	`((?i)allow)\s+((?i)(?:empty|repeats|undated|[\s,])+?)|` +
	`((?i)role|volatile|renamed|personal|person|mentions)\s+([A-Z0-9_$]+|\w*_\w*|\w+(?:\s*,\s*\w+)+))\s*$`)

var conditional = regexp.MustCompile(`(?i)^(.+?)\s+WHERE\s+(.+?)\s*=\s*'([^'\\]*)'$`)

// traits names the columns that are not plain values. See Archive.
type traits struct{ Volatile, Renamed, Personal, Person, Mentions []sqltext.Ident }

func (t traits) names() []sqltext.Ident {
	return slices.Concat(t.Volatile, t.Renamed, t.Personal, t.Person, t.Mentions)
}

func (t traits) namesAny(columns []Column) bool {
	names := t.names()
	return slices.ContainsFunc(columns, func(c Column) bool { return slices.Contains(names, c.Name) })
}

// header is what the "-- histmig:" comments of an up file say.
type header struct {
	archive  *Archive
	from     map[sqltext.Ident]sqltext.Ident // a column of the archive to the view's column that fills it
	traits   traits                          // of the columns that the file adds
	personIf map[sqltext.Ident]Condition
}

func (f File) header() (header, error) {
	h := header{from: map[sqltext.Ident]sqltext.Ident{}, personIf: map[sqltext.Ident]Condition{}}
	number := 0
	for line := range strings.SplitSeq(f.text, "\n") {
		number++
		word, value, ok := cutDirective(line)
		if !ok {
			continue
		}
		if err := h.read(word, value); err != nil {
			return h, f.errorf(number, "histmig:%s: %w", word, err)
		}
	}
	if a := h.archive; a != nil && a.Mode == Revise && len(a.Key)+len(a.Hash) == 0 {
		a.Keyless = true
		a.Key = []sqltext.Ident{a.Time}
	}
	return h, nil
}

// cutDirective reads a line such as "-- histmig:key ID".
func cutDirective(line string) (word, value string, ok bool) {
	if !strings.Contains(line, ":") { // spares most lines the expressions
		return "", "", false
	}
	parts := directive.FindStringSubmatch(line)
	if parts == nil {
		parts = spacedDirective.FindStringSubmatch(line)
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	}
	if len(parts) == 0 {
		return "", "", false
	}
	return strings.ToLower(strings.TrimSpace(parts[1])), parts[2], true
}

func (h header) saysNothing() bool {
	return h.archive == nil && len(h.from) == 0 && len(h.traits.names()) == 0
}

// lists returns the traits under their directives' names.
func (t *traits) lists() map[string]*[]sqltext.Ident {
	return map[string]*[]sqltext.Ident{
		"volatile": &t.Volatile,
		"renamed":  &t.Renamed,
		"personal": &t.Personal,
		"person":   &t.Person,
		"mentions": &t.Mentions,
	}
}

func (h *header) read(word, value string) error {
	if word == "person" && conditional.MatchString(value) {
		return h.readPersonIf(value)
	}
	if list, ok := h.traits.lists()[word]; ok {
		names, err := ParseNames(value)
		*list = append(*list, names...)
		return err
	}
	switch word {
	case "from":
		names, err := ParseNames(value)
		if err != nil || len(names) != 2 {
			return errors.New("write the archive's column, a comma, then the view's")
		}
		h.from[names[0]] = names[1]
		return nil
	case "archive":
		if h.archive != nil {
			return errors.New("a file declares one archive\nGive the second a migration of its own")
		}
		h.archive = &Archive{Mode: Append}
	}
	if h.archive == nil {
		return errors.New("histmig:archive must come first")
	}
	return h.archive.read(word, value)
}

// readPersonIf reads "COLUMN WHERE OTHER = 'VALUE'".
func (h *header) readPersonIf(value string) error {
	parts := conditional.FindStringSubmatch(value)
	names, err := ParseNames(parts[1] + "," + parts[2])
	if err != nil || len(names) != 2 {
		return errors.New("a condition goes with one column\nWrite it as in: GRANTEE_NAME WHERE GRANTED_TO = 'USER'")
	}
	h.traits.Person = append(h.traits.Person, names[0])
	h.personIf[names[0]] = Condition{Column: names[1], Value: parts[3]}
	return nil
}

func (a *Archive) read(word, value string) (err error) {
	switch word {
	case "archive":
		a.Name, err = sqltext.ParseIdent(value)
	case "source":
		a.Source, err = sqltext.ParseObject(value)
	case "time":
		a.Time, err = sqltext.ParseIdent(value)
	case "key":
		a.Key, err = ParseNames(value)
	case "hash":
		a.Hash, err = ParseNames(value)
	case "mode":
		a.Mode, err = ParseMode(value)
	case "role":
		a.Role, err = sqltext.ParseIdent(strings.TrimPrefix(strings.ToUpper(value), "SNOWFLAKE."))
	case "latency":
		a.Latency, err = days.ParseDuration(value, time.Second, 30*days.Day)
	case "allow":
		err = a.allow(value)
	case "edition":
		a.Enterprise = strings.EqualFold(value, "enterprise")
		if !a.Enterprise && !strings.EqualFold(value, "standard") {
			err = fmt.Errorf("%q is no edition\nWrite standard or enterprise", value)
		}
	default:
		err = errors.New("unknown directive\n" +
			"They are archive, source, time, key, hash, mode, role, latency, edition, allow, from, volatile, " +
			"renamed, personal, person and mentions")
	}
	return err
}

// allowances returns what a view may be allowed to do, under the words of the line histmig:allow.
func (a *Archive) allowances() map[string]*bool {
	return map[string]*bool{"empty": &a.MayBeEmpty, "repeats": &a.Repeats, "undated": &a.MayBeUndated}
}

func (a *Archive) allow(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		allowed, ok := a.allowances()[strings.ToLower(strings.TrimSpace(item))]
		if !ok {
			return fmt.Errorf("%q cannot be allowed\nWrite empty, repeats or undated", strings.TrimSpace(item))
		}
		*allowed = true
	}
	return nil
}

// ParseMode reads a mode's name.
func ParseMode(text string) (Mode, error) {
	mode := Mode(strings.ToLower(text))
	if !slices.Contains([]Mode{Append, Revise, Snapshot}, mode) {
		return "", fmt.Errorf("%q is no mode\nWrite append, revise or snapshot", text)
	}
	return mode, nil
}

// ParseNames reads a list of columns, with commas between them.
func ParseNames(list string) ([]sqltext.Ident, error) {
	var names []sqltext.Ident
	for item := range strings.SplitSeq(list, ",") {
		name, err := sqltext.ParseIdent(item)
		if err != nil {
			return nil, fmt.Errorf("in the list of columns: %w", err)
		}
		names = append(names, name)
	}
	return names, nil
}
