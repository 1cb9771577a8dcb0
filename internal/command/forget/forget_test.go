package forget

import (
	"testing"
	"time"

	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/audit/evidence"
)

func TestKeepCountsByTheCalendarAndNeverKeepsLess(t *testing.T) {
	for _, c := range []struct{ keep, now, first string }{
		{"7y", "2030-06-15", "2023-06-15"},
		{"1y", "2028-02-29", "2027-02-28"},
		{"13mo", "2027-03-31", "2026-02-28"},
		{" 400D ", "2027-02-05", "2026-01-01"},
		{"99999y", "2027-01-01", "1970-01-02"},
	} {
		cut, err := ParseKeep(c.keep)
		if err != nil {
			t.Fatal(err)
		}
		now, _ := time.Parse(time.DateOnly, c.now)
		if got := cut(now).String(); got != c.first {
			t.Errorf("%s on %s keeps from %s, want %s", c.keep, c.now, got, c.first)
		}
	}
	for _, text := range []string{"", "7", "7m", "-1y", "1.5y", "100000d"} {
		if _, err := ParseKeep(text); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}

func TestAReasonMentionsANameOnlyAsWholeWords(t *testing.T) {
	for reason, want := range map[string]bool{
		"asked by Jane Doe":    true,
		"JANE.DOE@example.com": true,
		"mary-jane doer":       false,
		"request 4711":         false,
	} {
		if got := (Whom{User: "jane_doe"}).Mentions(reason); got != want {
			t.Errorf("%q: got %v", reason, got)
		}
	}
}

func sum(text string) digest.Sum { return digest.Sum{Rows: 2, Digest: digest.Of([]byte(text))} }

func TestAnErasureResealsOnlyDaysThatMatchTheirSeals(t *testing.T) {
	sealed := &chain.Sealed{DayRecord: chain.DayRecord{Sum: sum("honest")}, Sequence: 1, Kind: chain.Seal}
	ordered := &chain.Sealed{DayRecord: chain.DayRecord{Sum: sum("erased")}, Sequence: 2, Kind: chain.Erase, Was: sealed}
	for name, c := range map[string]struct {
		seal             *chain.Sealed
		keySeal          *ledger.Seal
		holds            string
		resealed, broken int
	}{
		"unsealed":             {holds: "honest"},
		"as sealed":            {seal: sealed, holds: "honest", resealed: 1},
		"forged":               {seal: sealed, holds: "forged", broken: 1},
		"recorded and stopped": {seal: ordered, holds: "honest"},
		"with other keys":      {keySeal: &ledger.Seal{Rows: 3}, holds: "honest", broken: 1},
	} {
		before := evidence.Day{Seal: c.seal, KeySeal: c.keySeal, Values: digestsql.Tally{Sum: sum(c.holds)}}
		after := before
		after.Values.Sum = sum("erased")
		var seals erasureSeals
		seals.add(before, after)
		if len(seals.afterwards) != c.resealed || len(seals.broken) != c.broken {
			t.Errorf("%s: %+v", name, seals)
		}
		if c.resealed > 0 && seals.afterwards[0].Sum != sum("erased") {
			t.Errorf("%s: the new seal is not of the erased values", name)
		}
	}
}

func TestOnlyAnArchivesLastErasureCanBeContinued(t *testing.T) {
	first := chain.Entry{Kind: chain.Erase, Archive: "A", Reason: "one", Keys: digest.Of([]byte("keys"))}
	second := chain.Entry{Kind: chain.Erase, Archive: "A", Reason: "two", Keys: first.Keys}
	elsewhere := chain.Entry{Kind: chain.Erase, Archive: "B", Reason: "two"}
	if !isRecorded(chain.Chain{}.Append(first, elsewhere), first) {
		t.Error("another archive's erasure hides it")
	}
	if isRecorded(chain.Chain{}.Append(first, second), first) {
		t.Error("an earlier erasure is taken for the last")
	}
}
