package offline_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"histmig/internal/audit/chain"
	"histmig/internal/audit/digest"
	"histmig/internal/audit/manifest"
	"histmig/internal/snowflake/sqltext"
)

func TestAPageOfEightHundredLongStatementsIsRead(t *testing.T) {
	const count = 800
	var tree digest.Tree
	var texts []parquet.ByteArray
	row := digest.NewRow([]sqltext.Ident{"TEXT"})
	for i := range count {
		texts = append(texts, bytes.Repeat(fmt.Appendf(nil, "SELECT %03d", i), 10_000))
		row.Text(0, texts[i])
		must(0, tree.Add(digest.Undated, row.Sum()))
	}
	sum := must(tree.Sums())[digest.Undated]

	var data bytes.Buffer
	fields := schema.FieldList{schema.NewByteArrayNode("TEXT", parquet.Repetitions.Required, -1)}
	properties := parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Snappy),
		parquet.WithDictionaryDefault(false),
		parquet.WithDataPageSize(100<<20),
	)
	columns := must(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1))
	w := file.NewParquetWriter(&data, columns, file.WithWriterProps(properties))
	group := w.AppendRowGroup()
	must(must(group.NextColumn()).(*file.ByteArrayColumnChunkWriter).WriteBatch(texts, nil, nil))
	must(0, group.Close())
	must(0, w.Close())

	part := &manifest.Part{
		Archive: "T",
		Columns: []manifest.Column{{Name: "TEXT", Type: "VARCHAR"}},
		Days:    manifest.DaySums{{Date: digest.Undated, Sum: sum}},
		Files:   []manifest.File{{Path: "T/1999-12/data.parquet", Rows: count}},
	}
	seal := chain.Entry{Kind: chain.Seal, Archive: "T", DatedBy: "AT"}
	seal.Days = append(seal.Days, chain.DayRecord{Date: digest.Undated, Sum: sum})
	packed := manifest.Pack(0, chain.Chain{}.Append(seal), []*manifest.Part{part})
	root := folder(t)
	must(0, root.MkdirAll(part.Folder(), 0o755))
	must(0, root.WriteFile(manifest.Path(1), must(json.Marshal(packed[0])), 0o600))
	must(0, root.WriteFile(part.Files[0].Path, data.Bytes(), 0o600))
	if faults := faultsOf(t, root, nil); faults != "" {
		t.Error(faults)
	}
}
