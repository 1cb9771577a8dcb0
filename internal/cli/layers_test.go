package cli

import (
	gobuild "go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// ownImports maps each package of the product to the others that it imports, all by their paths below internal.
func ownImports(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || path == "." {
			return err
		}
		if slices.Contains([]string{"snowsim", "scenario", "testdata", "inspecttest"}, entry.Name()) {
			return fs.SkipDir
		}
		found, _ := gobuild.ImportDir(filepath.Join("..", path), 0) // a folder of packages has no files
		if len(found.GoFiles) > 0 {
			imports[path] = nil
		}
		for _, imported := range found.Imports {
			if own, ok := strings.CutPrefix(imported, "histmig/internal/"); ok {
				imports[path] = append(imports[path], own)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func TestImportsRunDownTheTableOfPackages(t *testing.T) {
	page, err := os.ReadFile("../../docs/contributing/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	var table []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/]+)` ").FindAllStringSubmatch(string(page), -1) {
		table = append(table, row[1])
	}
	imports := ownImports(t)
	if len(table) != len(imports) {
		t.Errorf("the table has %d packages, and there are %d", len(table), len(imports))
	}
	for name, imported := range imports {
		place := slices.Index(table, name)
		if place < 0 {
			t.Errorf("the table lacks %s", name)
		}
		for _, other := range imported {
			if slices.Index(table, other) <= place {
				t.Errorf("%s imports %s, which is not below it", name, other)
			}
		}
	}
}

func TestNoCommandIsALibraryForAnother(t *testing.T) {
	for name, imported := range ownImports(t) {
		for _, other := range imported {
			allowed := name == "cli" || name == "command/adopt" && other == "command/deploy"
			if strings.HasPrefix(other, "command/") && !allowed {
				t.Errorf("%s imports %s", name, other)
			}
		}
	}
}

func TestTheOfflineCheckKnowsNoDriver(t *testing.T) {
	imports := ownImports(t)
	reached := []string{"audit/offline"}
	for i := 0; i < len(reached); i++ {
		reached = append(reached, imports[reached[i]]...)
	}
	if !slices.Contains(reached, "audit/chain") || slices.Contains(reached, "snowflake") {
		t.Errorf("it reaches %v", reached)
	}
}
