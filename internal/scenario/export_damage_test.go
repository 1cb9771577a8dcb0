//go:build cgo

package scenario_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"histmig/internal/audit/manifest"
	"histmig/internal/days"
)

func TestDamageIsFoundAndNeverRestored(t *testing.T) {
	t.Parallel()
	a := sealedLogins(t)
	exported := a.transfer(0, "export")
	next := newExporter(t, a.bucket, 0)
	next.installLogins()
	whole := filepath.Join(t.TempDir(), "whole")
	check(t, os.CopyFS(whole, os.DirFS(a.folder())))
	name := files(t, whole)[0]
	data, first := filepath.Join(a.folder(), name), filepath.Join(a.folder(), manifest.Folder, manifest.Name(1))
	edit := func(path, old, with string) {
		text, err := os.ReadFile(path)
		check(t, err)
		if !strings.Contains(string(text), old) {
			t.Fatalf("%s has no %q", path, old)
		}
		writeFile(t, path, strings.Replace(string(text), old, with, 1))
	}
	link := func(path, to string) {
		check(t, os.Remove(path))
		check(t, os.Symlink(to, path))
	}
	for _, c := range []struct {
		name             string
		damage           func()
		offline, restore string // what each says; restore is not run without it
	}{
		{"a changed value", func() { edit(data, "USER_", "LOSER") }, "are not those that were sealed",
			"do not match the seal"},
		{"a missing file", func() { check(t, os.Remove(data)) }, name + " is missing", name + " is missing"},
		{"a file cut short", func() { check(t, os.Truncate(data, 500)) }, "cut short", "cannot be loaded"},
		{"a link out of the folder", func() { link(data, filepath.Join(whole, name)) }, "path escapes", ""},
		{"a linked manifest", func() { link(first, filepath.Join(whole, manifest.Folder, manifest.Name(1))) },
			"path escapes", ""},
		{"a path out of the folder", func() { edit(first, `"path":"`, `"path":"../whole/`) },
			"is not that of a file in", "is not that of a file in"},
		{"a changed seal", func() { edit(first, `\"rows\":`, `\"rows\":1`) }, "its chain is broken",
			"its chain is broken"},
		{"a manifest that is no JSON", func() { edit(first, `{`, `<`) }, "is not a manifest", "is damaged"},
		{"a huge manifest", func() { check(t, os.Truncate(first, 1<<30)) }, "limit of 2 MB", "limit of 2 MB"},
		{"a missing manifest", func() { check(t, os.Rename(first, strings.Replace(first, "1.json", "2.json", 1))) },
			"000001.json is missing", "000001.json is missing"},
	} {
		c.damage()
		if faults := a.checkOffline(3, a.folder(), "--head", a.head()).Faults; len(faults) != 1 ||
			!strings.Contains(faults[0].Cause, c.offline) {
			t.Errorf("%s: verify found %v", c.name, faults)
		}
		if c.restore != "" {
			next.Script("DELETE FROM LOGIN_HISTORY")
			out := next.Exits(3, "restore", "--stage", vault)
			rows, forged := next.Count("SELECT COUNT(*) FROM LOGIN_HISTORY"),
				next.Count("SELECT COUNT(*) FROM LOGIN_HISTORY WHERE USER_NAME NOT LIKE 'USER%'")
			if !strings.Contains(out.Stderr, c.restore) || rows >= int(exported.Rows) || forged > 0 {
				t.Errorf("%s: restore left %d rows, %d of them forged, and said:\n%s", c.name, rows, forged, out.Stderr)
			}
		}
		check(t, os.RemoveAll(a.folder()))
		check(t, os.CopyFS(a.folder(), os.DirFS(whole)))
	}

	// Once a damaged file is removed, export writes its days again.
	check(t, os.Remove(data))
	if again := a.transfer(0, "export"); again.Rows == 0 || again.Rows == exported.Rows {
		t.Errorf("export wrote %d of %d rows again", again.Rows, exported.Rows)
	}
	a.checkOffline(0, a.folder(), "--head", a.head(), "--strict")
	next.transfer(0, "restore")
	next.requireSame(a, "LOGIN_HISTORY", "EVENT_TIMESTAMP", days.DateOf(next.Now()))

	edit(first, `"histmig_export":1`, `"histmig_export":2`)
	for _, args := range [][]string{{"verify", "--export", a.folder()}, {"export", "--stage", vault}} {
		if out := a.Exits(1, args...); !strings.Contains(out.Stderr, "Upgrade histmig") {
			t.Errorf("of a later format, %s said:\n%s", args[0], out.Stderr)
		}
	}
}
