//go:build cgo

package scenario_test

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
)

// find returns the groups of a ranking's row, whose pattern is filled in with its rank and its text.
func find(t *testing.T, output, pattern string, rank int, text string) []string {
	t.Helper()
	groups := regexp.MustCompile(fmt.Sprintf(pattern, rank, regexp.QuoteMeta(text))).FindStringSubmatch(output)
	if groups == nil {
		t.Fatalf("no row %d with %q in:\n%s", rank, text, output)
	}
	return groups
}

// TestTheFormats shares one account, since installing it takes longer than the checks.
func TestTheFormats(t *testing.T) {
	t.Parallel()
	a := installReporter(t, "Asia/Tokyo", 15)
	textFromTheAccountStaysText(t, a)
	a.Script("DELETE FROM COPY_HISTORY")
	thePageStandsAloneAndDrawsBarsToTheObjectivesScale(t, a)
}

func textFromTheAccountStaysText(t *testing.T, a reporter) {
	// In the order of their rank.
	texts := []struct{ stored, table, csv, markdown, html string }{
		{"=cmd()", "=cmd()", "'=cmd()", "=cmd()", "=cmd()"},
		{" @SUM(1),\"", " @SUM(1),\"", "' @SUM(1),\"", " @SUM(1),\"", " @SUM(1),&#34;"},
		{"<script>&lt;", "<script>&lt;", "<script>&lt;", "&lt;script&gt;&amp;lt;", "&lt;script&gt;&amp;lt;"},
		{`a|b\|c`, `a|b\|c`, `a|b\|c`, `a\|b\\\|c`, `a|b\|c`},
		{"![x](https://x)", "![x](https://x)", "![x](https://x)", `!\[x\](https\://x)`, "![x](https://x)"},
		{"one\r\n# two", `one\r\n# two`, `one\r\n# two`, `one\\r\\n# two`, "one\\r\n# two"},
		{"\x1b[2J\u202e", `\x1b[2J\u202e`, `\x1b[2J\u202e`, `\\x1b\[2J\\u202e`, `\x1b[2J\u202e`},
		{"＝注文明細", "＝注文明細", "'＝注文明細", "＝注文明細", "＝注文明細"},
	}
	for i, text := range texts {
		a.Rows(`INSERT INTO COPY_HISTORY (TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME, FIRST_ERROR_MESSAGE, STATUS, LAST_LOAD_TIME)
			SELECT %[1]s, 'S', %[1]s, %[1]s, 'Load failed', %s FROM TABLE(GENERATOR(ROWCOUNT => %d))`,
			sqltext.Literal(text.stored), sqltext.Timestamp(a.start(1)), len(texts)-i)
	}
	written := func(format string, more ...string) string {
		out := a.Histmig(append([]string{"report", "--by", "object", "--format", format}, more...)...)
		if strings.ContainsAny(out.Stdout+out.Stderr, "\x1b\r\u202e") {
			t.Fatalf("%s lets a control character through: %q", format, out.Stdout+out.Stderr)
		}
		return out.Stdout
	}
	table, markdown, page := written("table"), written("markdown"), written("html")
	records, err := csv.NewReader(strings.NewReader(written("csv"))).ReadAll()
	requireEqual(t, "reading the CSV", err, nil)
	requireEqual(t, "records", len(records), len(texts)+1)
	type object struct {
		Name    string
		Message string `json:"last_error_message"`
	}
	objects := rig.Result[struct {
		Loads struct{ Ranking struct{ Objects []object } }
	}](a.Rig, 0, "report", "--by", "object").Loads.Ranking.Objects

	width, rateEnds, all := runewidth.Condition{}, map[int]bool{}, ""
	for i, text := range texts {
		requireEqual(t, "JSON", objects[i], object{text.stored, text.stored})
		record := records[i+1]
		requireEqual(t, "CSV", []string{record[2], record[4], record[len(record)-1]},
			[]string{text.csv, text.csv, text.csv})
		row := find(t, table, `(?m)^(%d  %s\.S\.%[2]s .*100\.00%%) .*  %[2]s$`, i+1, text.table)
		rateEnds[width.StringWidth(row[1])] = true
		find(t, markdown, `(?m)^\| %d \| %s\.S\.%[2]s (\| [^|]+ ){4}\| %[2]s \|$`, i+1, text.markdown)
		find(t, page, `>%d</td><td>%s\.S\.%[2]s</td>(<td[^<]*</td>){4}<td>%[2]s</td></tr>`, i+1, text.html)

		if out := written("table", "--match", text.stored); !strings.Contains(out, "1 table had failures") {
			t.Fatalf("--match %q should find one table:\n%s", text.stored, out)
		}
		all += text.stored
	}
	for _, format := range []string{"markdown", "html"} {
		if out := written(format, "--match", all); strings.Contains(out, "<script") ||
			!strings.Contains(out, "&lt;script") {
			t.Fatalf("--match put markup in the %s:\n%s", format, out)
		}
	}
	requireEqual(t, "columns at which the table's rates end", len(rateEnds), 1)
}

func thePageStandsAloneAndDrawsBarsToTheObjectivesScale(t *testing.T, a reporter) {
	a.load(4, "Loaded", 1)
	a.load(2, "Loaded", 99)
	a.load(2, "Load failed", 1)
	a.load(1, "Loaded", 97)
	a.load(1, "Load failed", 3)
	page := a.Exits(3, "report", "--objective", "99", "--format", "html").Stdout
	if outside := regexp.MustCompile(`(?i)<script|<link|<img|src=|href=|url\(|@import|https?:|ZgotmplZ|NaN`).FindString(page); outside != "" {
		t.Fatalf("the page holds %s", outside)
	}

	var svg struct {
		Groups []struct {
			Class string `xml:"class,attr"`
			Rect  *struct {
				Y      float64 `xml:"y,attr"`
				Height float64 `xml:"height,attr"`
				Tip    string  `xml:"title"`
			} `xml:"rect"`
			Line struct {
				Y float64 `xml:"y1,attr"`
			} `xml:"line"`
		} `xml:"g"`
	}
	requireEqual(t, "reading the first chart",
		xml.Unmarshal([]byte(regexp.MustCompile(`(?s)<svg.*?</svg>`).FindString(page)), &svg), nil)
	var bars []string
	var tops, heights []float64
	var limit float64
	for _, g := range svg.Groups {
		if g.Class == "limit" {
			limit = g.Line.Y
		} else if g.Rect != nil {
			_, value, _ := strings.Cut(g.Rect.Tip, ": ")
			bars, tops, heights = append(bars, g.Class+" "+value), append(tops, g.Rect.Y),
				append(heights, g.Rect.Height)
		}
	}
	requireEqual(t, "bars", bars,
		[]string{"incomplete 0.00%", "complete no data", "complete 1.00%", "missed 3.00%", "incomplete no data"})
	requireEqual(t, "the objective's line, at the top of a 1% bar", limit, tops[2])
	requireEqual(t, "a 3% bar over a 1% bar", strconv.FormatFloat(heights[3]/heights[2], 'f', 1, 64), "3.0")
}
