package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func decode(text string) error {
	var into map[string]toml.Primitive
	_, err := DecodeTOML(text, &into)
	return err
}

func TestTOMLThatWouldExhaustMemoryIsRefusedUnparsed(t *testing.T) {
	most := uint64(20 << 20)
	// The race detector empties a sync.Pool at random, so regexp allocates far more.
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		most *= 10
	}
	dots := strings.Repeat("a.", 150) + "a"
	for name, text := range map[string]string{
		"dotted key":              strings.Repeat("a.", 20_000) + "a = 1",
		"dotted table":            "[" + strings.Repeat("a.", 20_000) + "a]",
		"inline tables":           strings.Repeat("a={", 20_000) + strings.Repeat("}", 20_000),
		"arrays":                  "a=" + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000),
		"a little on each line":   strings.Repeat(dots+" = {\n", 150) + strings.Repeat("}", 150),
		"after a string with a #": "a = { b = '''\n# ''', " + strings.Repeat("a.", 20_000) + "a = 1 }",
		"many keys, deep table":   "[" + dots + "]\n" + numbered(80_000, "k%d=1\n"),
		"many keys, long name":    "['" + strings.Repeat("a", 400_000) + "']\n" + numbered(50_000, "k%d=1\n"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := decode(text)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "too deep") ||
			used > most {
			t.Errorf("%s: %v, after %d bytes", name, err, used)
		}
	}
}

func TestOrdinaryTOMLIsNotTakenForDeep(t *testing.T) {
	noise := strings.Repeat(".{[", 5000)
	for name, text := range map[string]string{
		"marks in text": fmt.Sprintf("a = '%s' # %[1]s\nb = \"\\\"%[1]s\"\nc = '''\n%[1]s'''\nd = \"\"\"\n"+
			"\"%[1]s\"\"\"\"\n", noise),
		"many connections": numbered(2000, "[connections.c%d]\naccount = 'acme-prod'\n"+
			"user = 'ci'\n") + "key = '" + strings.Repeat("A", 5000) + "'",
		"inline tables": numbered(2000, "c%d = { account = 'acme-prod', params = { a.b = 1 } }\n"),
		"a long list":   "exclude = [" + numbered(5000, `"query_history.column_%d", `) + "]",
	} {
		if err := decode(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFileOverTheLimitIsRefusedWithoutItsPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hunter2")
	if _, err := Read(t.Context(), path); !os.IsNotExist(err) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("missing: %v", err)
	}
	for size, want := range map[int]string{largest: "<nil>", largest + 1: "it is larger than 1 MB"} {
		if err := os.WriteFile(path, bytes.Repeat([]byte("#"), size), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(t.Context(), path); fmt.Sprint(err) != want {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestUTF16IsReadOnlyWithItsMark(t *testing.T) {
	if text, err := Text([]byte("\xff\xfea\x00\r\x00\n\x00")); text != "a\n" || err != nil {
		t.Errorf("with a mark: %q, %v", text, err)
	}
	if text, err := Text([]byte("a\x00\r\x00\n\x00")); !errors.Is(err, ErrNotText) {
		t.Errorf("without one: %q, %v", text, err)
	}
}
