package offline_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/audit/offline"
	"histmig/internal/days"
	"histmig/internal/snowflake/sqltext"
)

const (
	day  days.Date = 20_500
	rows           = 970
	path           = "T/2026-02/data.parquet"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func at(i int) time.Time { return day.Time().Add(time.Duration(i) * 123_456_789) }

// folder returns an export of one day with three columns, but for its data file.
func folder(t testing.TB) *os.Root {
	var tree digest.Tree
	row := digest.NewRow([]sqltext.Ident{"AT", "AMOUNT", "ID"})
	for i := range rows {
		row.Instant(0, at(i))
		row.Int(2, int64(i))
		if i%3 > 0 {
			row.Number(1, big.NewInt(int64(-10*i)), 3)
		}
		must(0, tree.Add(day, row.Sum()))
	}
	sum := must(tree.Sums())[day]
	seal := chain.Entry{Kind: chain.Seal, Archive: "T", DatedBy: "AT", Days: []chain.DayRecord{{Date: day, Sum: sum}}}
	part := &manifest.Part{
		Archive: "T",
		Days:    manifest.DaySums{{Date: day, Sum: sum}},
		Files:   []manifest.File{{Path: path, Rows: rows}},
		Columns: []manifest.Column{
			{Name: "ID", Type: "NUMBER"},
			{Name: "AT", Type: "TIMESTAMP_LTZ"},
			{Name: "AMOUNT", Type: "NUMBER", Scale: 3},
		},
	}
	root := must(os.OpenRoot(t.TempDir()))
	t.Cleanup(func() { _ = root.Close() })
	must(0, root.MkdirAll(filepath.Dir(path), 0o755))
	must(0, root.Mkdir("manifests", 0o755))
	packed := manifest.Pack(0, chain.Chain{}.Append(seal), []*manifest.Part{part})
	must(0, root.WriteFile(manifest.Path(1), must(json.Marshal(packed[0])), 0o600))
	return root
}

// written returns the day as Arrow writes it, which is the library that Snowflake uses. AMOUNT has one decimal too few.
func written(id string, options ...parquet.WriterProperty) []byte {
	columns := schema.FieldList{
		must(schema.NewPrimitiveNodeLogical("AT", parquet.Repetitions.Required,
			schema.StringLogicalType{}, parquet.Types.ByteArray, -1, -1)),
		must(schema.NewPrimitiveNodeLogical("AMOUNT", parquet.Repetitions.Optional,
			schema.NewDecimalLogicalType(18, 2), parquet.Types.FixedLenByteArray, 8, -1)),
		schema.NewInt64Node(id, parquet.Repetitions.Optional, -1),
	}
	var out bytes.Buffer
	options = append([]parquet.WriterProperty{parquet.WithDataPageSize(1500), parquet.WithBatchSize(40)}, options...)
	root := must(schema.NewGroupNode("schema", parquet.Repetitions.Required, columns, -1))
	w := file.NewParquetWriter(&out, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))
	for from := 0; from < rows; from += rows / 2 {
		var times []parquet.ByteArray
		var amounts []parquet.FixedLenByteArray
		var ids []int64
		var levels []int16
		for i := from; i < from+rows/2; i++ {
			times = append(times, []byte(at(i).Format(time.RFC3339Nano)))
			ids = append(ids, int64(i))
			levels = append(levels, int16(min(i%3, 1)))
			if i%3 > 0 {
				amounts = append(amounts, binary.BigEndian.AppendUint64(nil, uint64(-i)))
			}
		}
		group := w.AppendRowGroup()
		must(must(group.NextColumn()).(*file.ByteArrayColumnChunkWriter).WriteBatch(times, nil, nil))
		must(must(group.NextColumn()).(*file.FixedLenByteArrayColumnChunkWriter).WriteBatch(amounts, levels, nil))
		defined := slices.Repeat([]int16{1}, len(ids))
		must(must(group.NextColumn()).(*file.Int64ColumnChunkWriter).WriteBatch(ids, defined, nil))
		must(0, group.Close())
	}
	must(0, w.Close())
	return out.Bytes()
}

func styles() [][]byte {
	snappy, plain := parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false)
	deltas := []parquet.WriterProperty{
		plain,
		parquet.WithEncodingFor("AT", parquet.Encodings.DeltaByteArray),
		parquet.WithEncodingFor("ID", parquet.Encodings.DeltaBinaryPacked),
	}
	return [][]byte{
		written("ID"), written("ID", snappy), written("ID", plain, snappy), written("ID", deltas...),
		written("ID", plain, parquet.WithDataPageSize(1<<20)), // a page of AT ends just after the reader's buffer
		written("ID", append(deltas, snappy, parquet.WithDataPageVersion(parquet.DataPageV2))...),
	}
}

func faultsOf(t testing.TB, root *os.Root, data []byte) string {
	t.Helper()
	must(0, root.WriteFile(path, data, 0o600))
	result, err := offline.Check(t.Context(), root, nil, offline.Scope{})
	if err != nil {
		t.Fatal(err)
	} else if result.Intact {
		return ""
	}
	return fmt.Sprint(result.Faults)
}

func TestEveryWayThatArrowWritesADayHasTheSameDigest(t *testing.T) {
	root := folder(t)
	for i, data := range styles() {
		if faults := faultsOf(t, root, data); faults != "" {
			t.Errorf("style %d: %s", i, faults)
		}
	}
}

func TestAFileThatCannotBeTakenAtItsWordIsRefused(t *testing.T) {
	root, good := folder(t), written("ID")
	withFooter := func(old, with string) []byte {
		start := len(good) - 8 - int(binary.LittleEndian.Uint32(good[len(good)-8:]))
		footer := bytes.Replace(good[start:len(good)-8], []byte(old), []byte(with), 1)
		length := binary.LittleEndian.AppendUint32(nil, uint32(len(footer)))
		return slices.Concat(good[:start], footer, length, []byte("PAR1"))
	}
	for want, data := range map[string][]byte{
		"not a Parquet file":     {},
		`a column "OTHER"`:       written("OTHER"),
		"compressed with GZIP":   written("ID", parquet.WithCompression(compress.Codecs.Gzip)),
		"limit of 2 MB":          append(make([]byte, 4<<20), "\x00\x00\x30\x00PAR1"...),
		"its columns are nested": withFooter("schema\x15\x06", "schema\x15\xfe\xff\xff\xff\x0f"),
	} {
		if faults := faultsOf(t, root, data); !strings.Contains(faults, want) {
			t.Errorf("want %q, got: %s", want, faults)
		}
	}
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

// requireNoHarm passes whatever the verdict: a byte of the statistics changes no value.
func requireNoHarm(t testing.TB, root *os.Root, data []byte) (found bool) {
	t.Helper()
	before := allocated()
	found = faultsOf(t, root, data) != ""
	if used := allocated() - before; used > 200<<20 {
		t.Fatalf("a file of %d bytes took %d MB", len(data), used>>20)
	}
	return found
}

func TestRandomDamageNeverPanicsOrTakesMuchMemory(t *testing.T) {
	root, random := folder(t), rand.New(rand.NewPCG(1, 2))
	const tries = 100
	for i, good := range styles() {
		found := 0
		for try := range tries {
			data := slices.Clone(good)
			copy(data[random.IntN(len(data)):], [][]byte{{byte(random.Int())}, {0xfe, 0xff, 0xff, 0xff, 0x07}}[try%2])
			if requireNoHarm(t, root, data) {
				found++
			}
		}
		if found < tries/2 {
			t.Errorf("style %d: only %d of %d changes were found", i, found, tries)
		}
	}
}

func FuzzDataFile(f *testing.F) {
	for _, data := range styles() {
		f.Add(data)
	}
	root := folder(f)
	f.Fuzz(func(t *testing.T, data []byte) { requireNoHarm(t, root, data) })
}
