package archive

import (
	"testing"

	"histmig/internal/migration"
	"histmig/internal/snowflake/sqltext"
)

// snowsim has none of these types. The casts are those of Snowflake's table of conversions.
func TestARareTypeGetsOnlyACastThatSnowflakeHas(t *testing.T) {
	const asText = "NULLIF(OBJECT_CONSTRUCT('X', IFF(FALSE, NULL, TO_VARCHAR(X))), OBJECT_CONSTRUCT())"
	for _, c := range []struct{ archive, view, value, extra string }{
		{"VARCHAR", "UUID", "TO_VARCHAR(X)", "NULL::OBJECT"},
		{"VARCHAR", "IPADDRESS", "TO_VARCHAR(X)", "NULL::OBJECT"},
		{"VARCHAR", "MAP", "TO_VARCHAR(X::VARIANT)", "NULL::OBJECT"},
		{"OBJECT", "MAP", "X::OBJECT", "NULL::OBJECT"},
		{"FLOAT", "INTERVAL_DAY_TIME", "NULL::FLOAT", asText},
		{"DATE", "PERIOD", "NULL::DATE", asText},
	} {
		view := sqltext.Columns{{Name: "X", Type: sqltext.ParseType(c.view, nil)}}
		fitted := NewCopy(small(migration.Append, sqltext.ParseType(c.archive, nil)), schema, view, chosen(t))
		value, extra := fitted.Fields[0].Value, extraOf(fitted.rescues())
		if value != c.value || extra != c.extra {
			t.Errorf("a %s for a %s gives %s, and the extra values %s", c.view, c.archive, value, extra)
		}
	}
}
