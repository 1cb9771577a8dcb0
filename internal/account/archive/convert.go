package archive

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// rule says how a view's column of some types fills a column of the archive. In its SQL, @ is the view's value.
// A task gets the rules as a table and picks for itself; a command that has read the view's columns picks here.
type rule struct {
	Declared string // as declaredKind spells it
	// Shown is a regular expression for the whole of what shownKind returns.
	Shown     string
	Converted string
	// Exact is the condition that nothing was lost. If it is empty, Converted is NULL where something would be.
	Exact string
}

const always = "TRUE"

// String returns the rule as the values of a row.
func (r rule) String() string {
	exact := "NULL"
	if r.Exact != "" {
		exact = sqltext.Literal(r.Exact)
	}
	return join([]string{r.Declared, r.Shown, r.Converted}, ", ", sqltext.Literal) + ", " + exact
}

// compiled holds each Shown that has been used. A command tries a few of them on hundreds of columns.
var compiled sync.Map

func (r rule) takes(shown sqltext.Type) bool {
	pattern, ok := compiled.Load(r.Shown)
	if !ok {
		pattern, _ = compiled.LoadOrStore(r.Shown, regexp.MustCompile("^("+r.Shown+")$"))
	}
	return pattern.(*regexp.Regexp).MatchString(shownKind(shown))
}

func (r rule) isExact() string { return cmp.Or(r.Exact, r.Converted+" IS NOT NULL") }

// shownKind spells a type as a task does from SHOW COLUMNS: its name there, then any precision and scale.
func shownKind(t sqltext.Type) string {
	switch {
	case t.Name == "NUMBER":
		return fmt.Sprintf("FIXED %d %d", t.Precision, t.Scale)
	case t.Name == "VARCHAR":
		return "TEXT"
	case t.Name == "FLOAT":
		return "REAL"
	case strings.HasPrefix(t.Name, "TIME"):
		return fmt.Sprintf("%s 0 %d", t.Name, t.Scale)
	}
	return t.Name
}

// firstMatch returns the first of the rules for a type of the view. With none, it is one that takes no value.
func firstMatch(rules []rule, declared, shown sqltext.Type) rule {
	for _, r := range rules {
		if r.takes(shown) {
			return r
		}
	}
	return rule{Converted: "NULL::" + declared.String(), Exact: "FALSE"}
}

// declaredKind spells a column's type. Columns of one kind have the same rules.
func declaredKind(column migration.Column) string {
	if column.Length > 0 {
		return fmt.Sprintf("%s(%d)", column.Type, column.Length)
	}
	return column.Type.String()
}

// rulesFor returns the rules for a column of the archive. The first is for a view that is as declared.
func rulesFor(column migration.Column) []rule {
	t := column.Type
	first := rule{Shown: takenAsItIs(t), Converted: "@", Exact: always}
	if t.MayBeStructured() {
		first.Converted = "@::" + t.Name
	}
	rules := append([]rule{first}, conversionsTo(t)...)
	for i, r := range rules {
		if column.Length > 0 {
			fits := fmt.Sprintf("LENGTH(%s) <= %d", r.Converted, column.Length)
			rules[i] = rule{Shown: r.Shown, Converted: onlyIf(fits, r.Converted)}
		}
		rules[i].Declared = declaredKind(column)
	}
	return rules
}

func takenAsItIs(t sqltext.Type) string {
	switch {
	case t.Name == "NUMBER" && t.Precision == 38 && t.Scale == 0:
		return "FIXED [0-9]+ 0"
	case strings.HasPrefix(t.Name, "TIME"):
		return fmt.Sprintf("%s [0-9]+ [0-%d]", t.Name, t.Scale)
	case t.Name == "OBJECT":
		return "OBJECT|MAP"
	}
	return shownKind(t)
}

const (
	timestampText = "TO_VARCHAR(@, 'YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM')"
	dateText      = "TO_VARCHAR(@, 'YYYY-MM-DD')"
)

// conversionsTo gives no conversion that can fail. TRY_CAST takes only text.
func conversionsTo(t sqltext.Type) []rule {
	cast := "@::" + t.String()
	parsed := fmt.Sprintf("TRY_CAST(@::VARCHAR AS %s)", t)
	switch t.Name {
	case "VARCHAR":
		return []rule{
			{Shown: "FIXED.*|BOOLEAN|VARIANT|UUID|IPADDRESS", Converted: "TO_VARCHAR(@)", Exact: always},
			{Shown: "OBJECT|ARRAY|MAP", Converted: "TO_VARCHAR(@::VARIANT)", Exact: always},
			{Shown: "TIMESTAMP.*", Converted: timestampText, Exact: always},
			{Shown: "DATE", Converted: dateText, Exact: always},
			{Shown: "REAL", Converted: onlyIf("TRY_CAST(@::VARCHAR AS FLOAT) = @", cast)},
		}
	case "NUMBER":
		return numberConversions(t, parsed)
	case "FLOAT": // it holds any 15 digits
		return []rule{{
			Shown:     "FIXED.*|TEXT|VARIANT",
			Converted: parsed,
			Exact:     parsed + " IS NOT NULL AND LENGTH(@::VARCHAR) <= 15",
		}}
	case "BOOLEAN":
		return []rule{{Shown: "TEXT|VARIANT", Converted: onlyIf("LOWER(@::VARCHAR) IN ('true', 'false')", parsed)}}
	case "VARIANT":
		return []rule{{Shown: "FIXED.*|REAL|TEXT|BOOLEAN|OBJECT|ARRAY|MAP", Converted: cast, Exact: always}}
	case "OBJECT", "ARRAY":
		return []rule{{Shown: "VARIANT", Converted: onlyIf("IS_"+t.Name+"(@)", "@") + "::" + t.Name}}
	case "DATE":
		return []rule{
			{Shown: "TIMESTAMP.*", Converted: onlyIf(cast+" = @", cast)},
			{Shown: "TEXT|VARIANT", Converted: onlyIf("TO_VARCHAR("+parsed+", 'YYYY-MM-DD') = @::VARCHAR", parsed)},
		}
	case "TIMESTAMP_LTZ", "TIMESTAMP_TZ", "TIMESTAMP_NTZ": // text of digits alone would be read as an epoch
		whole := fmt.Sprintf("@::VARCHAR LIKE '____-%%' AND %s = TRY_CAST(@::VARCHAR AS %s(9))", parsed, t.Name)
		return []rule{
			{Shown: "TIMESTAMP.*|DATE", Converted: cast, Exact: cast + " = @"},
			{Shown: "TEXT", Converted: onlyIf(whole, parsed)},
		}
	}
	return nil
}

// numberConversions rounds an amount, so that sums stay right, and no other number. What was rounded is not exact.
func numberConversions(t sqltext.Type, parsed string) []rule {
	fits := fmt.Sprintf("ABS(@) < POWER(10, %d) - 1", t.Precision-t.Scale)
	exactNumber := fmt.Sprintf("%s AND @ = ROUND(@, %d)", fits, t.Scale)
	exactText := fmt.Sprintf("STARTSWITH(%s::VARCHAR, @::VARCHAR)", parsed)
	if t.IsAmount() {
		return []rule{
			{Shown: "FIXED.*|REAL", Converted: onlyIf(fits, "@") + "::" + t.String(), Exact: exactNumber},
			{Shown: "TEXT|VARIANT", Converted: parsed, Exact: exactText},
		}
	}
	return []rule{
		{Shown: "FIXED.*|REAL", Converted: onlyIf(exactNumber, "@") + "::" + t.String()},
		{Shown: "TEXT|VARIANT", Converted: onlyIf(exactText, parsed)},
	}
}

func onlyIf(condition, value string) string {
	return fmt.Sprintf("IFF(%s, %s, NULL)", condition, value)
}

// rescuedForms says how a value goes into HISTMIG_EXTRA. Times and bytes go as text: their form in JSON would follow
// the session's formats, and so would the seal. An interval or a period has no cast to VARIANT.
var rescuedForms = []rule{
	{Shown: "TIMESTAMP.*", Converted: timestampText},
	{Shown: "DATE", Converted: dateText},
	{Shown: "TIME .*", Converted: "TO_VARCHAR(@, 'HH24:MI:SS.FF9')"},
	{Shown: "BINARY", Converted: "HEX_ENCODE(@)"},
	{Shown: "INTERVAL.*|PERIOD.*", Converted: "TO_VARCHAR(@)"},
	{Shown: ".*", Converted: "@::VARIANT"},
}

// of returns a rule's SQL for one column of the view.
func of(sql string, column sqltext.Ident) string {
	return strings.ReplaceAll(sql, "@", column.String())
}
