//go:build cgo

package scenario_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/command/verify"
	"histmig/internal/days"
	"histmig/internal/scenario/rig"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/snowsim"
)

func changedDays(r verify.Result) (found []string) {
	for _, a := range r.Archives {
		for _, c := range a.Changed {
			found = append(found, fmt.Sprint(a.Name, " ", c.Day))
		}
	}
	return found
}

// The smallest change of each type. A NULL becomes the least value there is.
var nudges = map[string]string{
	"TEXT": "COALESCE(%s || ' ', '')", "FIXED": "COALESCE(%s + 1, 0)",
	"REAL":    "COALESCE(NULLIF(%s * 1.0000000000000002::FLOAT, 0), '5e-324'::FLOAT)",
	"BOOLEAN": "COALESCE(NOT %s, FALSE)", "TIMESTAMP_LTZ": "COALESCE(DATEADD(MILLISECOND, 1, %s), CURRENT_TIMESTAMP())",
	"VARIANT": "IFF(%s IS NULL, PARSE_JSON('null'), NULL)", "OBJECT": "IFF(%s IS NULL, OBJECT_CONSTRUCT(), NULL)",
}

func TestTheAuditNamesTheDayOfAChangeToAnyColumn(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Days: 110, QueriesPerDay: 24, Arrow: true})
	r.Histmig("up", "--schedule", rarely)
	r.Histmig("verify", "--seal", "--write-head", "head.json")
	r.Pass(400 * days.Day)
	r.Histmig("verify", "--head", "head.json", "--strict")

	// Each column is changed on a day of its own, so that one audit shows that none goes unseen.
	var want []string
	for _, archive := range rig.Archives() {
		dated := map[string]string{"LOGIN_HISTORY": "EVENT_TIMESTAMP", "QUERY_HISTORY": "END_TIME",
			"COPY_HISTORY": "LAST_LOAD_TIME", "TASK_HISTORY": "COMPLETED_TIME"}[archive]
		firsts := r.Rows("SELECT TO_DATE(%s), DATE_PART(EPOCH_MICROSECOND, MIN(%[1]s)) FROM %s GROUP BY 1 ORDER BY 1",
			dated, archive)
		var set []string
		for i, column := range r.Show("SHOW COLUMNS IN TABLE "+archive, "column_name", "data_type") {
			name, kind, _ := strings.Cut(column, `|{"type":"`)
			kind, _, _ = strings.Cut(kind, `"`)
			day, at, _ := strings.Cut(firsts[i], "|")
			name = sqltext.Ident(name).String()
			set = append(set, fmt.Sprintf("%s = IFF(DATE_PART(EPOCH_MICROSECOND, %s) = %s, %s, %[1]s)", name, dated, at,
				fmt.Sprintf(nudges[kind], name)))
			want = append(want, archive+" "+day)
		}
		r.Script("UPDATE " + archive + " SET " + strings.Join(set, ", "))
	}
	if got := changedDays(rig.Result[verify.Result](r, 3, "verify", "--head", "head.json")); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAnEntryThatTheOwnerAddsDoesNotResealAForgottenDay(t *testing.T) {
	t.Parallel()
	r := staged(t)
	r.Histmig("verify", "--seal")
	r.Pass(400 * days.Day)
	r.Histmig("verify", "--seal", "--write-head", "head.json")
	var stored chain.Chain
	for _, text := range r.Rows("SELECT ENTRY FROM HISTMIG_CHAIN ORDER BY SEQUENCE_NUMBER") {
		if err := stored.Add(text); err != nil {
			t.Fatal(err)
		}
	}
	r.Script("UPDATE LOGIN_HISTORY SET USER_NAME = 'JOE' WHERE EVENT_ID = 1")
	forged := stored[0].Entry // dated when the source still had the day
	forged.Empty, forged.Days = nil, slices.Clone(forged.Days[:1])
	table := digestsql.Table{DatedBy: "EVENT_TIMESTAMP",
		Columns: sqltext.Columns{{Name: "EVENT_ID", Type: sqltext.Type{Name: "NUMBER"}},
			{Name: "EVENT_TIMESTAMP", Type: sqltext.Type{Name: "TIMESTAMP_LTZ"}}, {Name: "USER_NAME",
				Type: sqltext.Type{Name: "VARCHAR"}}, {Name: "CLIENT_IP", Type: sqltext.Type{Name: "VARCHAR"}}}}
	hash := r.Rows("SELECT day_hash FROM (%s) ORDER BY utc_day",
		digest.TreeSQL(table.Columns, table.DaySQL(), "FALSE", "LOGIN_HISTORY"))[0]
	if err := forged.Days[0].Digest.UnmarshalText([]byte(hash)); err != nil {
		t.Fatal(err)
	}
	r.Rows(ledger.Statements{Schema: sqltext.Schema{Database: snowsim.Database,
		Name: snowsim.Schema}}.AppendChain(stored.Append(forged)[len(stored):]))

	r.Histmig("verify", "--strict") // the chain agrees with itself
	want := []string{"LOGIN_HISTORY " + forged.Days[0].Date.String()}
	if got := changedDays(rig.Result[verify.Result](r, 3, "verify", "--head", "head.json")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAChainOfSeveralPagesIsReadWhole(t *testing.T) {
	t.Parallel()
	r := staged(t)
	long := chain.Entry{Kind: chain.Export, Origin: chain.Origin{At: r.Now()}, Stage: strings.Repeat("x", 900_000)}
	stored := chain.Chain{}.Append(long, long, long, long)
	statements := ledger.Statements{Schema: sqltext.Schema{Database: snowsim.Database, Name: snowsim.Schema}}
	r.Rows(statements.CreateChain())
	for _, batch := range ledger.Batches(stored) {
		r.Rows(statements.AppendChain(batch))
	}
	if head := rig.Result[verify.Result](r, 0, "verify").Head; head.Hash != stored.Head().Hash {
		t.Errorf("the chain ends at entry %d of %d", head.Sequence, len(stored))
	}
	r.Script("INSERT INTO HISTMIG_CHAIN SELECT * FROM HISTMIG_CHAIN WHERE SEQUENCE_NUMBER = 3")
	if out := r.Exits(3, "verify"); !strings.Contains(out.Stderr, "entry 3 stands where entry 4 belongs") {
		t.Errorf("a doubled entry at the end of a page gives: %s", out.Stderr)
	}
}
