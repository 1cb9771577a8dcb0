package sqltext

import (
	"strings"
	"testing"
)

func TestNamesFoldAndQuoteAsInSnowflake(t *testing.T) {
	for typed, want := range map[string]string{
		"audit": "AUDIT", " Audit_1$ ": "AUDIT_1$", `"AUDIT"`: "AUDIT", `"audit"`: `"audit"`,
		`"a ""b"".c"`: `"a ""b"".c"`,
		"select":      `"SELECT"`, "schema": `"SCHEMA"`, "connection": `"CONNECTION"`, `"監査"`: `"監査"`,
	} {
		if name, err := ParseIdent(typed); err != nil || name.String() != want {
			t.Errorf("%s gives %s (%v), want %s", typed, name, err, want)
		}
	}
}

func TestABadNameIsRefusedWithItsCause(t *testing.T) {
	for typed, want := range map[string]string{
		"my-audit": `"my-audit"`, "a;b": `"a;b"`, "1st": `"1st"`, `a"b`: `"a""b"`, `"a"b"`: "not a plain",
		"": "empty", `""`: "empty",
		"a$$b": "$$", "\"a\nb\"": "control", strings.Repeat("a", 256): "255",
	} {
		if _, err := ParseIdent(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", typed, err, want)
		}
	}
}

func TestAFullNameHasThreeParts(t *testing.T) {
	if o, err := ParseObject(`db."a.b".t`); err != nil || o != (Schema{"DB", "a.b"}).Object("T") {
		t.Errorf("got %v, %v", o, err)
	}
	for _, bad := range []string{"a.b", "a.b.c.d", "a..c", `a.b."c`, "a.b.c."} {
		if o, err := ParseObject(bad); err == nil {
			t.Errorf("%s gives %v", bad, o)
		}
	}
}

func FuzzANameStaysOneToken(f *testing.F) {
	for _, seed := range []string{"audit", `"a"";--"`, `"\"`, "a$b", `"$"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := ParseIdent(typed)
		if err != nil {
			return
		}
		tokens, err := Tokenize(name.String())
		if err != nil || len(tokens) != 1 {
			t.Fatalf("%s is %v (%v)", name, tokens, err)
		}
		if again, _ := tokens[0].Ident(); again != name {
			t.Fatalf("%s reads back as %s", name, again)
		}
		o, err := ParseObject(Schema{name, name}.Object(name).String())
		if err != nil || o.Name != name || o.Schema.Database != name {
			t.Fatalf("%s in a full name reads back as %v (%v)", name, o, err)
		}
	})
}

func FuzzALiteralStaysOneToken(f *testing.F) {
	for _, seed := range []string{`it's`, `ends in \`, `\'; DROP TABLE T; --`, "two\nlines"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tokens, err := Tokenize(Literal(text))
		if err != nil || len(tokens) != 1 || strings.Contains(tokens[0].Text, "\n") {
			t.Fatalf("%s is %v (%v)", Literal(text), tokens, err)
		}
	})
}

func TestATypeHoldsItsOwnFamily(t *testing.T) {
	number, decimal := ParseType("INT", nil), ParseType("FIXED", []int{9, 2})
	named := func(name string) Type { return ParseType(name, nil) }
	for _, c := range []struct {
		column, value Type
		want          bool
	}{
		{decimal, number, true}, {number, decimal, false}, {number, named("REAL"), false},
		{named("STRING"), named("TEXT"), true},
		{named("VARIANT"), named("ARRAY"), true}, {named("OBJECT"), named("VARIANT"), false},
		{named("TIMESTAMP_LTZ"), named("TIMESTAMP_TZ"), true}, {named("TIMESTAMP_LTZ"), named("DATETIME"), false},
	} {
		if c.column.Holds(c.value) != c.want {
			t.Errorf("%s holds %s: want %v", c.column, c.value, c.want)
		}
	}
}
