package migration

import (
	"slices"
	"strings"
	"testing"

	"histmig/internal/snowflake/sqltext"
)

func TestAColumnAddedLaterIsPersonalIfItsViewOrItsHeaderSaysSo(t *testing.T) {
	const add = "ALTER TABLE {{.Schema}}.EVENTS ADD COLUMN IF NOT EXISTS "
	declaration := strings.Replace(fifth, "DB.S.V", "SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY", 1)
	for later, want := range map[string][]sqltext.Ident{
		add + "CLIENT_IP VARCHAR":                             {"CLIENT_IP"},
		add + "NOTE VARCHAR":                                  nil,
		add + "NOTE VARCHAR\n-- histmig:personal NOTE":        {"NOTE"},
		add + "NOTE VARCHAR\n-- histmig:from NOTE, CLIENT_IP": {"NOTE"},
	} {
		dir := folder("1_a.up.sql", declaration, "1_a.down.sql", "", "2_b.up.sql", later, "2_b.down.sql", "")
		set := mustRead(t, dir)
		archive, _ := set.Catalog(set.Latest()).Archive("EVENTS")
		if !slices.Equal(archive.Personal, want) {
			t.Errorf("after %q the personal columns are %v, want %v", later, archive.Personal, want)
		}
	}
}
