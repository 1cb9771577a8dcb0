//go:build live

package live_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"histmig/internal/audit/offline"
	"histmig/internal/command/export"
	"histmig/internal/scenario/recipe"
	"histmig/internal/snowflake/sqltext"
)

const lockedStageVariable = "HISTMIG_LIVE_LOCKED_STAGE"

// oddities is an archive of made-up rows with awkward values, in a second schema.
type oddities struct {
	*scratch
	source sqltext.Object
	local  string
}

// newOddities makes the source and its migration, both with the further columns too.
func (s *scratch) newOddities(further ...string) oddities {
	own := s.second()
	o := oddities{own, own.schema.Object("ODD_SOURCE"), s.t.TempDir()}
	moved := strings.NewReplacer("SNOWFLAKE.ACCOUNT_USAGE.ODDITIES", o.source.String())
	o.execIn(o.session(), moved.Replace(recipe.OdditiesView), moved.Replace(recipe.OdditiesRows))
	for _, column := range further {
		o.exec("ALTER TABLE %s ADD COLUMN %s", o.source, column)
	}
	o.must(recipe.WriteOddities(o.local))
	up := filepath.Join(o.local, "000001_oddities.up.sql")
	text, err := os.ReadFile(up)
	o.must(err)
	const last = "ITEMS ARRAY"
	widened := strings.Replace(moved.Replace(string(text)), last,
		strings.Join(append([]string{last}, further...), ", "), 1)
	o.must(os.WriteFile(up, []byte(widened), 0o600))
	return o
}

func (o oddities) installAndSeal() {
	o.installOnly(o.local)
	o.histmig("verify", "--dir", o.local, "--seal")
}

// roundTrip lets restore prove it: that adds only days whose digest, after loading, is the sealed one.
func (o oddities) roundTrip(stage string) finding {
	o.installAndSeal()
	want := o.count("SELECT COUNT(*) FROM %s", o.source)
	var moved export.Result
	for _, command := range []string{"export", "restore"} {
		r := o.attempt(command, "--dir", o.local, "--stage", stage, "--json")
		if r.exitCode() != 0 {
			return refuted.because("%s", r.complaint())
		}
		moved = result[export.Result](o.scratch, r)
		if moved.Rows != want {
			return refuted.because("%s took %d rows of %d", command, moved.Rows, want)
		}
		o.exec("DELETE FROM %s", o.schema.Object("ODDITIES"))
	}
	return confirmed.because("%d rows came back from %d files with their sealed digests", moved.Rows, moved.Files)
}

func (o oddities) roundTripOnOwnStage() finding {
	vault, err := o.createStage("VAULT")
	if err != nil {
		return cannotStage(err)
	}
	return o.roundTrip(vault.String() + "/" + rand.Text()) // snowsim keeps the files of a dropped stage
}

func exportRoundTrip(s *scratch) finding { return s.newOddities().roundTripOnOwnStage() }

func timesAndBytes(s *scratch) finding {
	o := s.newOddities("CLOCK TIME(9)", "OCTETS BINARY")
	o.exec(`UPDATE %s SET CLOCK = DECODE(ID, 1, '00:00:00', 2, '23:59:59.999999999', 3, '12:00:00.000000001')::TIME(9),
		OCTETS = TO_BINARY(DECODE(ID, 1, '', 2, '00', 3, '5C4E', 4, 'FF00C328'), 'HEX')`, o.source)
	return o.roundTripOnOwnStage()
}

// writeOnce leaves its files, since nothing can remove them. They are in a folder named after the scratch schema.
func writeOnce(s *scratch) finding {
	if os.Getenv(lockedStageVariable) == "" {
		return untold.because("%s names no stage", lockedStageVariable)
	}
	stage, err := export.ParseStage(os.Getenv(lockedStageVariable))
	s.must(err)
	stage.Path += string(s.schema.Name) + "/"
	if err := s.try("LIST %s", sqltext.Literal("@"+stage.String()+"/")); err != nil {
		return untold.because("the role cannot use the stage: %v", err)
	}
	found := s.newOddities().roundTrip(stage.String())
	return found.verdict.because("in %s, %s", stage, found.why)
}

// QUERY_TEXT has up to 100,000 characters. These rows have more of it than the largest page that the reader takes.
const longTextsSQL = `INSERT INTO %s (ID, HAPPENED, WORDS)
SELECT 100 + N, %s, LEFT(REPEAT(SHA2(TO_VARCHAR(N), 256), 1563), 100000) FROM (SELECT SEQ4() AS N FROM TABLE(GENERATOR(ROWCOUNT => 1000)))`

func parquetIsRead(s *scratch) finding {
	o := s.newOddities()
	vault, err := o.createStage("VAULT")
	if err != nil {
		return cannotStage(err)
	}
	o.must(o.unloadJSON(vault, "trial/one.json", "{}"))
	if err := o.download(vault, "trial", s.t.TempDir()); err != nil {
		return untold.because("GET fetches no file: %v", err)
	}
	o.exec(longTextsSQL, o.source, sqltext.Timestamp(s.ago(10)))
	o.installAndSeal()
	o.histmig("export", "--dir", o.local, "--stage", vault.String()+"/copy")
	into := s.t.TempDir()
	o.must(o.download(vault, "copy", into))
	root, err := os.OpenRoot(filepath.Join(into, "copy"))
	o.must(err)
	defer func() { _ = root.Close() }()
	checked, err := offline.Check(s.ctx, root, nil, offline.Scope{})
	o.must(err)
	if !checked.Intact {
		return refuted.because("%s", checked.Faults[0].Cause)
	}
	return confirmed.because("%d rows in %d files, with 100 MB of text, have their sealed digests",
		checked.Archives[0].Rows, checked.Archives[0].Files)
}
