//go:build cgo

package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// rowsInParallel is how many rows are enough to be split, as Snowflake's threads split them whatever the size.
const rowsInParallel = 100

// unloading is a COPY INTO a stage, with its options checked.
type unloading struct {
	place
	copyOptions
	maxSize            int64
	extension, storage string
}

func (x *execution) planUnload(s *dialect.Unload) (u unloading, err error) {
	u.place, err = x.place(s.To, access.Write)
	if err != nil {
		return u, err
	}
	u.copyOptions, err = readCopyOptions(s.Options, "OVERWRITE SINGLE MAX_FILE_SIZE INCLUDE_QUERY_ID DETAILED_OUTPUT",
		map[string]string{"PARQUET": "COMPRESSION", "JSON": "COMPRESSION"})
	if err != nil {
		return u, err
	}
	const lines = "FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER '\x01', COMPRESSION "
	switch u.word("TYPE") + " " + cmp.Or(u.word("COMPRESSION"), "AUTO") {
	case "PARQUET AUTO", "PARQUET SNAPPY":
		u.extension, u.storage = ".snappy.parquet", "FORMAT parquet, COMPRESSION snappy"
	case "PARQUET NONE":
		u.extension, u.storage = ".parquet", "FORMAT parquet, COMPRESSION uncompressed"
	case "JSON AUTO", "JSON GZIP":
		u.extension, u.storage = ".json.gz", lines+"gzip"
	case "JSON NONE":
		u.extension, u.storage = ".json", lines+"none"
	default:
		return u, unsupported("COMPRESSION = " + u.word("COMPRESSION"))
	}
	u.maxSize, err = strconv.ParseInt(cmp.Or(u.word("MAX_FILE_SIZE"), "16777216"), 10, 64)
	switch {
	case err != nil || u.maxSize < 1 || u.maxSize > 5<<30:
		return u, compileError(1008, "22023", "invalid value [%s] for parameter 'MAX_FILE_SIZE'",
			u.word("MAX_FILE_SIZE"))
	case u.on("INCLUDE_QUERY_ID") && (u.on("SINGLE") || u.on("OVERWRITE")):
		return u, compileError(1008, "22023",
			"INCLUDE_QUERY_ID = TRUE is not supported with SINGLE = TRUE or OVERWRITE = TRUE")
	case u.on("OVERWRITE") || u.on("INCLUDE_QUERY_ID"):
		return u, nil
	}
	names, err := u.files()
	if len(names) > 0 {
		err = result.Errorf(1030, "22000",
			"Files already existing at the unload destination: @%s/%s. Use overwrite option to force unloading.",
			s.To.Stage, s.To.Path)
	}
	return u, err
}

func (u unloading) name(queryID string, n int64) string {
	name := u.prefix
	if name == "" || strings.HasSuffix(name, "/") {
		name += "data"
	}
	if u.on("SINGLE") {
		return name
	} else if u.on("INCLUDE_QUERY_ID") {
		name += "_" + queryID
	}
	return fmt.Sprintf("%s_0_%d_0%s", name, n, u.extension)
}

// unload leaves the files that it has written if it fails or is cancelled.
func (x *execution) unload(s *dialect.Unload) (*result.Result, error) {
	u, err := x.planUnload(s)
	if err != nil {
		return nil, err
	}
	source, err := x.env().Query(s.Query)
	x.needsWarehouse = true
	if cmp.Or(err, x.checkWarehouse()) != nil {
		return nil, cmp.Or(err, x.checkWarehouse())
	}
	if err := translate.CheckUnloadable(source.Columns, u.word("TYPE") == "JSON", s.Header); err != nil {
		return nil, err
	}
	table := fmt.Sprintf("t%d", x.ids.Add(1))
	rows, err := x.session.client.Exec(x.ctx, "CREATE TABLE "+table+" AS FROM "+source.SQL)
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = x.session.client.Exec(context.WithoutCancel(x.ctx), "DROP TABLE "+table) }()
	measures, err := x.session.client.Counts(x.ctx, translate.Measure(source.Columns, table))
	if err != nil {
		return nil, err
	}
	size, items := measures[0], translate.Unloaded(source.Columns, measures[1:], s.Header)
	files := max(size/u.maxSize+1, min(rows/rowsInParallel+1, 2))
	if u.on("SINGLE") {
		files = 1
		if size > u.maxSize {
			return nil, result.Errorf(100083, "22000", "Max file size (%d) exceeded for unload single file mode.",
				u.maxSize)
		}
	}
	number := dialect.TypeOf(result.Fixed)
	answer := &result.Result{Kind: result.Unload, Columns: resultColumns(append(textColumns("FILE_NAME"),
		newColumn("FILE_SIZE", number), newColumn("ROW_COUNT", number)))}
	var written int64
	for n, each := int64(0), (rows+files-1)/files; n*each < rows; n++ {
		name := u.name(x.queryID, n)
		query := fmt.Sprintf("SELECT %s FROM %s WHERE rowid - (SELECT min(rowid) FROM %[2]s) BETWEEN %d AND %d", items,
			table, n*each, (n+1)*each-1)
		bytes, err := x.upload(query, u.storage, u.path(name))
		if err != nil {
			return nil, err
		}
		written += bytes
		answer.Rows = append(answer.Rows, []result.Value{result.String(name[strings.LastIndexByte(name, '/')+1:]),
			result.Int(bytes), result.Int(min(each, rows-n*each))})
	}
	if !u.on("DETAILED_OUTPUT") {
		answer.Columns = slices.Repeat(answer.Columns[1:2], 3)
		answer.Columns[0].Name, answer.Columns[1].Name, answer.Columns[2].Name = "rows_unloaded", "input_bytes",
			"output_bytes"
		answer.Rows = [][]result.Value{{result.Int(rows), result.Int(size), result.Int(written)}}
	}
	return answer, nil
}

// upload makes a file appear whole, as a bucket does.
func (x *execution) upload(query, storage, path string) (size int64, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return 0, err
	}
	scratch, err := os.MkdirTemp(x.stages, ".upload")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	partial := filepath.Join(scratch, "file")
	if _, err := x.session.client.Counts(x.ctx,
		fmt.Sprintf("COPY (%s) TO %s (%s)", query, translate.Quote(partial), storage)); err != nil {
		return 0, err
	}
	info, err := os.Stat(partial)
	if err != nil {
		return 0, err
	}
	return info.Size(), os.Rename(partial, path)
}
