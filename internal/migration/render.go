package migration

import (
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"text/template"

	"histmig/internal/snowflake/sqltext"
)

// Values is what a file's template can refer to.
type Values struct {
	Schema       sqltext.Schema
	TaskSettings string
	DropData     bool
	// TaskSettingsOf, if set, gives TaskSettings for the file that declares an archive.
	TaskSettingsOf func(Archive) string
	// CopyNewRows returns the body of an archive's task.
	CopyNewRows func(archive sqltext.Ident) (string, error)
}

func (v Values) of(m Migration) Values {
	if m.declares.archive != nil && v.TaskSettingsOf != nil {
		v.TaskSettings = v.TaskSettingsOf(*m.declares.archive)
	}
	return v
}

var (
	action = regexp.MustCompile(`(?s)\{\{(?:/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|.)*?(?: -\}\}\s*|\}\})`)
	// These would print themselves without their braces, or print nothing. So the braces are the SQL's own, as in
	// [0-9]{{4}}.
	constant = regexp.MustCompile(`^\{\{[-\s(]*(?:[+.]?[0-9][\w.+-]*|true|false|'[^']*'|"[^"{}\\]*"|` +
		"`[^`{}]*`" + `|print|println|html|js|urlquery|\$)[-\s)]*\}\}\s*$`)
	dot     = regexp.MustCompile(`^\{\{[-\s(]*\.[-\s)]*\}\}\s*$`)
	setsDot = regexp.MustCompile(`^\{\{[-\s]*(?:else\s+)?(?:range|with|define|block)\b`)
)

// prepare keeps the SQL's own braces from being evaluated. Rendering adds and removes lines, so it also tags the end of
// each action with the file's line there, between NULs, which no file holds.
func (f File) prepare() (string, error) {
	actions := action.FindAllStringIndex(f.text, maxStatements+1)
	if len(actions) > maxStatements {
		return "", f.errorf(0, "the file has over 250,000 pairs of double braces\nSplit it")
	}
	var b strings.Builder
	b.Grow(len(f.text) + 10*len(actions))
	line := 1
	done := 0
	dotIsSet := false
	for _, at := range actions {
		text := f.text[at[0]:at[1]]
		dotIsSet = dotIsSet || setsDot.MatchString(text)
		bracesAreSQL := constant.MatchString(text) || !dotIsSet && dot.MatchString(text)
		if bracesAreSQL {
			text = `{{"{{"}}` + text[2:]
		}
		line += strings.Count(f.text[done:at[1]], "\n")
		fmt.Fprintf(&b, "%s%s\x00%d\x00", f.text[done:at[0]], text, line)
		done = at[1]
	}
	b.WriteString(f.text[done:])
	return b.String(), nil
}

// lineTag says which line of the file a line of its SQL is.
type lineTag struct{ rendered, file int }

// lineTags are in order, and start at the first line.
type lineTags []lineTag

// fileLine returns the line of the file that a line of its SQL came from.
func (tags lineTags) fileLine(rendered int) int {
	after := sort.Search(len(tags), func(i int) bool { return tags[i].rendered > rendered })
	tag := tags[after-1]
	return tag.file + rendered - tag.rendered
}

// untag takes out of rendered text the tags that prepare put in. Of several on a line, the last counts.
func untag(text string) (sql string, tags lineTags) {
	var b strings.Builder
	b.Grow(len(text))
	tags = lineTags{{rendered: 1, file: 1}}
	line := 1
	for {
		before, rest, tagged := strings.Cut(text, "\x00")
		b.WriteString(before)
		if !tagged {
			return b.String(), tags
		}
		line += strings.Count(before, "\n")
		if tags[len(tags)-1].rendered != line {
			tags = append(tags, lineTag{rendered: line})
		}
		var number string
		number, text, _ = strings.Cut(rest, "\x00")
		tags[len(tags)-1].file, _ = strconv.Atoi(number)
	}
}

// render fills in the template and splits it. Lines in statements and errors are those of the file.
func (f File) render(values Values) ([]Statement, error) {
	text, err := f.prepare()
	if err != nil {
		return nil, err
	}
	text, err = f.execute(text, values)
	if err != nil {
		return nil, err
	}
	sql, tags := untag(text)
	statements, err := Split(sql)
	if fault, ok := errors.AsType[*sqltext.SyntaxError](err); ok {
		return nil, f.errorf(tags.fileLine(fault.Line), "%s", fault.Problem)
	}
	for i := range statements {
		statements[i].Line = tags.fileLine(statements[i].Line)
	}
	return statements, err
}

func (f File) execute(text string, values Values) (string, error) {
	var out boundedOutput
	functions := out.textFunctions()
	functions["copyNewRows"] = values.copyNewRows
	parsed, err := template.New(f.Name).Funcs(functions).Parse(text)
	if err != nil {
		return "", templateError(err)
	}
	err = parsed.Execute(&out, values)
	if out.exceeded != nil {
		return "", f.errorf(0, "%w", out.exceeded)
	}
	if err != nil {
		return "", templateError(err)
	}
	return out.text.String(), nil
}

func (v Values) copyNewRows(archive string) (string, error) {
	name, err := sqltext.ParseIdent(archive)
	if err != nil {
		return "", err
	}
	return v.CopyNewRows(name)
}

func templateError(err error) error {
	const advice = `A migration may use {{.Schema}}, {{.TaskSettings}}, {{if .DropData}} and ` +
		`{{copyNewRows "ARCHIVE"}}. For two opening braces of the SQL's own, write {{"{{"}}`
	return fmt.Errorf("%s\n%s", templateErrorHead.ReplaceAllString(err.Error(), "$1: "), advice)
}

// templateErrorHead keeps the file and line of an error. Its column would be off by the tags.
var templateErrorHead = regexp.MustCompile(`^template: ([^:]+:[0-9]+)(:[0-9]+)?: (executing "[^"]*" )?`)
