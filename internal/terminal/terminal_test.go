package terminal

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestATableLinesUpWideTextAndSpellsOutEscapes(t *testing.T) {
	got := Table([]string{"NAME", ">ROWS"}, [][]string{{"売上", Count(-1234)}, {"a\x1b[2J\n\u202e", Count(123456)}})
	want := `NAME                 ROWS
売上               -1,234
a\x1b[2J\n\u202e  123,456
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestABarIsRedrawnOnATerminalAndWrittenAsLinesElsewhere(t *testing.T) {
	const erase, empty, quarter = "\x1b[A\x1b[2K", "T                    [------------------------------]   0% of 4\n",
		"T                    [#######-----------------------]  25% of 4\n"
	for animate, want := range map[bool]string{
		false: "T: read 1 of 4 rows (25%)\nWarning: [redacted]\n",
		true:  empty + erase + quarter + erase + "Warning: [redacted]\n" + quarter + erase,
	} {
		var out strings.Builder
		progress := NewProgress(&out, animate, strings.NewReplacer("secret", "[redacted]").Replace)
		bar := progress.Bar("T", 4)
		bar.Add(1)
		progress.Warnf("secret")
		progress.Warnf("secret")
		bar.Close()
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}

func TestNoTextBecomesACommandOfACIRunner(t *testing.T) {
	const text = "a\n::error::b\n \u00a0::stop-commands::c ###[error]d ##vso[task.complete] x::INT\u009b\u202e\x7f"
	got := ForLog(text)
	if got != "a\n\\x3a:error::b\n \u00a0\\x3a:stop-commands::c ##\\x23[error]d #\\x23vso[task.complete] "+
		"x::INT\\u009b\\u202e\\x7f" {
		t.Errorf("got %s", got)
	}
	encoded, err := json.Marshal(text)
	if err != nil {
		t.Fatal(err)
	}
	document, decoded := JSON(string(encoded)), ""
	err = json.Unmarshal([]byte(document), &decoded)
	if err != nil || decoded != text || ForLog(document) != document {
		t.Errorf("%s: %v", document, err)
	}
}
