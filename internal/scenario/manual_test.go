//go:build cgo

package scenario_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link       = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlugs = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	t.Parallel()
	for _, page := range slices.Concat(must(filepath.Glob("../../*.md")), must(filepath.Glob("../../docs/*.md")),
		must(filepath.Glob("../../docs/*/*.md"))) {
		for _, found := range link.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(found[1], filepath.Base(page)))
			_, err := os.Stat(target)
			text, _ := os.ReadFile(target) // a folder has no headings
			hasHeading := slices.ContainsFunc(heading.FindAllStringSubmatch(string(text), -1), func(h []string) bool {
				return strings.ReplaceAll(notInSlugs.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == found[2]
			})
			if err != nil || found[2] != "" && !hasHeading {
				t.Errorf("%s links to %s", page, found[0][1:])
			}
		}
	}
}
