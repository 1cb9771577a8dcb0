package manifest_test

import (
	"encoding/json"
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

// history returns a chain that seals that many days, and a part for each.
func history(archive sqltext.Ident, count int) (c chain.Chain, parts []*manifest.Part) {
	seal := chain.Entry{Kind: chain.Seal, Archive: archive, DatedBy: "AT"}
	for n := range days.Date(count) {
		day := manifest.DaySum{Date: 20_000 + n, Sum: digest.Sum{Rows: 2, Digest: digest.Of([]byte{byte(n)})}}
		seal.Days = append(seal.Days, chain.DayRecord{Date: day.Date, Sum: day.Sum})
		path := manifest.FolderOf(archive, day.Date) + day.Date.String() + ".parquet"
		parts = append(parts, &manifest.Part{
			Archive: archive, Columns: []manifest.Column{{Name: "AT", Type: "DATE"}}, Days: manifest.DaySums{day},
			Files: []manifest.File{{Path: path, Rows: 2}},
		})
	}
	return c.Append(seal), parts
}

func marshal(t testing.TB, m *manifest.Manifest) []byte {
	t.Helper()
	text, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestALongHistoryIsPackedIntoManifestsThatAStatementCanCarry(t *testing.T) {
	c, parts := history("../odd name", 9000)
	var set manifest.Set
	for _, m := range manifest.Pack(0, c, parts) {
		text := marshal(t, m)
		if size := len(sqltext.Literal(string(text))); size > 1<<20 {
			t.Errorf("manifest %d takes %d bytes of SQL", m.Number, size)
		}
		if err := set.Add(text); err != nil {
			t.Fatal(err)
		}
	}
	if set.Count < 3 || set.Chain.Head() != c.Head() || !reflect.DeepEqual(set.Parts, parts) {
		t.Errorf("%d manifests gave back %d of %d entries and %d of %d parts",
			set.Count, len(set.Chain), len(c), len(set.Parts), len(parts))
	}
}

func FuzzAdd(f *testing.F) {
	c, parts := history("LOGINS", 2)
	good := string(marshal(f, manifest.Pack(0, c, parts)[0]))
	f.Add(good)
	for _, path := range []string{"../", "/", `..\\`, "LOGINS/2024-10/../../../"} {
		f.Add(strings.Replace(good, `"path":"`, `"path":"`+path, 1))
	}
	f.Add(strings.Replace(good, `"parts":[`, `"parts":[null,`, 1))
	f.Add(strings.ReplaceAll(good, "LOGINS", ".."))
	f.Fuzz(func(t *testing.T, text string) {
		var set manifest.Set
		if set.Add([]byte(text)) != nil {
			return
		}
		set.Survey(nil, set.Chain.Seals())
		for _, p := range set.Parts {
			for _, file := range p.Files {
				inMonth := fs.ValidPath(file.Path) && strings.Count(file.Path, "/") == 2
				if !inMonth || strings.ContainsAny(file.Path, `\:'`) {
					t.Errorf("took the path %q", file.Path)
				}
			}
		}
	})
}
