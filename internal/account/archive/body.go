package archive

import (
	"slices"
	"strings"
	"time"

	"histmig/internal/days"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// TaskBody returns the body of the archive's task. One that is deployed already is not rewritten just to gain the
// parentheses around its key's conditions, which the first release left out.
func (c Copy) TaskBody() string {
	s := statement{Copy: c, From: ":copy_from", To: ":copy_to", Frequent: c.frequent, bareKeys: true}
	if c.Deployed != "" {
		if bare := s.render("task"); snowflake.OneLine(bare) == snowflake.OneLine(strings.TrimRight(c.Deployed, "; \r\n")) {
			return bare
		}
	}
	s.bareKeys = false
	return s.render("task")
}

// MergeSQL returns the statement that copies a range. That of a snapshot reads the whole view, whatever the range.
func (c Copy) MergeSQL(r days.Range) string { return c.over(r).render("merge") }

// MergeSinceSQL returns the statement that copies all that the view holds from a time on, when it runs.
func (c Copy) MergeSinceSQL(from time.Time) string {
	return statement{Copy: c, From: sqltext.Timestamp(from), To: "CURRENT_TIMESTAMP()"}.render("merge")
}

// Leaked returns the excluded columns that a task's body writes all the same.
func (c Copy) Leaked(body string) []sqltext.Ident {
	return slices.DeleteFunc(WrittenBy(body), func(column sqltext.Ident) bool { return !c.Excludes(column) })
}

// Unheeded returns the drift that a task's body has not followed: it writes the column, and not as it now should.
func (c Copy) Unheeded(body string) []Drift {
	written := WrittenBy(body)
	return slices.DeleteFunc(slices.Clone(c.Drift), func(d Drift) bool {
		return !slices.Contains(written, d.Archived) || slices.ContainsFunc(c.Fields, func(f Field) bool {
			return f.Name == d.Archived && strings.Contains(body, f.Selected())
		})
	})
}

// WrittenBy returns the columns that a task's body inserts.
func WrittenBy(body string) []sqltext.Ident {
	tokens, _ := sqltext.Tokenize(body) // a body that cannot be read writes no known column
	if len(tokens) == 3 && tokens[2].Kind == sqltext.String {
		tokens, _ = sqltext.Tokenize(tokens[2].Content())
	}
	start := slices.IndexFunc(tokens, func(t sqltext.Token) bool { return t.Is("INSERT") })
	if start < 0 {
		return nil
	}
	var columns []sqltext.Ident
	for _, token := range tokens[start+1:] {
		if token.Is(")") {
			break
		}
		if name, ok := token.Ident(); ok {
			columns = append(columns, name)
		}
	}
	return columns
}
