package erasure

import (
	"testing"

	"histmig/internal/account/ledger"
	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/digestsql"
	"histmig/internal/audit/evidence"
)

func sum(text string) digest.Sum { return digest.Sum{Rows: 2, Digest: digest.Of([]byte(text))} }

func TestAnErasureResealsOnlyDaysThatMatchTheirSeals(t *testing.T) {
	sealed := &chain.Sealed{DayRecord: chain.DayRecord{Sum: sum("honest")}, Sequence: 1, Kind: chain.Seal}
	erased := chain.DayRecord{Sum: sum("erased")}
	ordered := &chain.Sealed{DayRecord: erased, Sequence: 2, Kind: chain.Erase, Was: sealed}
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
		var seals seals
		seals.add(before, after, true)
		if len(seals.afterwards) != c.resealed || len(seals.broken) != c.broken {
			t.Errorf("%s: %+v", name, seals)
		}
		if c.resealed > 0 && seals.afterwards[0].Sum != sum("erased") {
			t.Errorf("%s: the new seal is not of the erased values", name)
		}
	}
}
