package migration

import (
	"os"
	"strings"
	"testing"
)

// Accounts hold these checksums, and histmig refuses to deploy to one whose applied files have changed.
func TestNoReleasedMigrationIsEdited(t *testing.T) {
	released, err := os.ReadFile("testdata/released.sha256")
	if err != nil {
		t.Fatal(err)
	}
	files := 0
	for _, m := range mustRead(t, folder()).Track(Embedded) {
		for _, file := range []File{m.Up, m.Down} {
			files++
			if !strings.Contains(string(released), file.Checksum+"  "+file.Name) {
				t.Errorf(
					"%s is edited or new. Undo an edit and write a migration; list a new file in "+
						"testdata/released.sha256",
					file.Name,
				)
			}
		}
	}
	if listed := strings.Count(string(released), "\n"); listed != files {
		t.Errorf("%d files are released, and %d are embedded", listed, files)
	}
}

func TestTheBinarysOwnFilesKeepTheRulesForLocalOnes(t *testing.T) {
	set := mustRead(t, folder())
	var catalog Catalog
	for _, track := range append([]Track{Embedded}, set.Optional()...) {
		if err := checkAll(set.Track(track), &catalog); err != nil {
			t.Error(err)
		}
	}
	if len(catalog.Archives) != 16 {
		t.Errorf("the files declare %d archives", len(catalog.Archives))
	}
}
