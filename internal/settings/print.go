package settings

import (
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"histmig/internal/snowflake/sqltext"
)

// AsFile returns a file that asks for just these settings. Pauses are left out: they are no part of a file.
// dir is the folder of local migrations, or empty.
func (s Settings) AsFile(dir string) string {
	var b strings.Builder
	if dir != "" {
		writeLine(&b, Key{Name: "dir", Type: Text}, dir)
	}
	copied, _ := ParseColumnNames(keyNamed(Exclude).Default)
	var section sqltext.Ident
	for _, setting := range s.List() {
		archive, key := setting.split()
		if key.Type != Unfiled && archive != section {
			section = archive
			fmt.Fprintf(&b, "\n[%s]\n", toml.Key{"archive", lower(archive)})
		}
		if setting.Name == Schedule && s.hasDefaultSchedule() {
			b.WriteString("# ") // given, it would hold for the snapshots too
		}
		writeLine(&b, key, setting.Value)
		if key.Name == Exclude {
			writeLine(&b, keyNamed(Include), joined(less(copied, s.Exclude...), ColumnName.String))
		}
	}
	return b.String()
}

func writeLine(b *strings.Builder, key Key, value string) {
	switch {
	case value == "" || key.Type == Unfiled:
		return
	case key.Type == Text:
		encoded, _ := toml.Marshal(value) // cannot fail for text
		value = string(encoded)
	case key.Type == List:
		encoded, _ := toml.Marshal(words(value))
		value = string(encoded)
	}
	fmt.Fprintf(b, "%s = %s\n", fileKey(key.Name), value)
}
