package offline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

const (
	// pageLimit is high because Arrow ends a page only after each 1,024 values, and a statement may have 1 MB.
	pageLimit = 1 << 30
	// mostCompression is more than Snappy can reach, which spends three bytes on 64.
	mostCompression = 22
	// groupLimit is for the pages that are open at once, one or two of each column.
	groupLimit = 2 << 30
	// columnOverhead is a column's read buffers, and entryOverhead a slice for each value of a dictionary.
	columnOverhead, entryOverhead = 64 << 10, 24
)

var (
	errPageSize  = errors.New("a page is larger than its column")
	errPageLimit = machineError{errors.New("it has pages past the limit of 1 GB each, or of 2 GB for one row\n" +
		"Restore the export into an empty schema, and run verify --head there")}
)

// boundedAllocator refuses what a damaged page header asks for. Arrow leaves it no way but to panic.
type boundedAllocator struct{ most int64 }

func (a *boundedAllocator) Allocate(size int) []byte {
	if int64(size) > a.most+columnOverhead {
		panic(errPageSize)
	}
	if size > pageLimit {
		panic(errPageLimit)
	}
	// Arrow reads a page through a bytes.Buffer over this slice, and loses the end if that has to grow.
	return make([]byte, size, size+bytes.MinRead)
}

func (a *boundedAllocator) Reallocate(size int, old []byte) []byte {
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

func (*boundedAllocator) Free([]byte) {}

// boundedSnappy does the same for a block that claims to be larger than its page.
type boundedSnappy struct{ compress.Codec }

func (c boundedSnappy) Decode(page, block []byte) []byte {
	if size, _ := binary.Uvarint(block); size > uint64(len(page)) {
		panic(errPageSize)
	}
	return c.Codec.Decode(page, block)
}

func init() {
	snappy, _ := compress.GetCodec(compress.Codecs.Snappy) // it is built in
	compress.RegisterCodec(compress.Codecs.Snappy, boundedSnappy{snappy})
}

// largestPage returns what the footer allows a page of the group, as far as a file of that size can hold it.
func largestPage(group *file.RowGroupReader, fileSize int64) (size int64) {
	for i := range group.NumColumns() {
		if chunk, err := group.MetaData().ColumnChunk(i); err == nil {
			size = max(size, chunk.TotalUncompressedSize(), chunk.TotalCompressedSize())
		}
	}
	return min(size, mostCompression*fileSize)
}

// measure returns the memory that reading all columns of a group side by side takes.
func measure(ctx context.Context, group *file.RowGroupReader, columns *schema.Schema) (need int64, err error) {
	for i := range group.NumColumns() {
		column, err := measureColumn(group, i, columns.Column(i).MaxDefinitionLevel() > 0)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return 0, fmt.Errorf("it is damaged: %w", err)
		}
		need += column
		if need > groupLimit {
			return 0, errPageLimit
		}
	}
	return need, nil
}

func measureColumn(group *file.RowGroupReader, i int, nullable bool) (int64, error) {
	chunk, err := group.MetaData().ColumnChunk(i)
	if err != nil {
		return 0, err
	}
	codec := chunk.Compression()
	if codec != compress.Codecs.Snappy && codec != compress.Codecs.Uncompressed {
		return 0, fmt.Errorf("it is compressed with %s, and export writes Snappy", codec)
	}
	pages, err := group.GetColumnPageReader(i)
	if err != nil {
		return 0, err
	}
	var dictionary, largest, rows int64
	for pages.Next() {
		page := pages.Page()
		size := int64(len(page.Data()))
		count := int64(page.NumValues())
		if page.Type() == file.PageTypeDictionaryPage {
			dictionary += size + count*entryOverhead
			if count > size {
				return 0, errors.New("a dictionary has more values than bytes")
			}
			continue
		}
		lengths, err := checkDeltas(page, nullable)
		if err != nil {
			return 0, err
		}
		largest = max(largest, size+lengths)
		rows += count
	}
	if rows != group.NumRows() {
		return 0, cmp.Or(pages.Err(), errors.New("its columns differ in length"))
	}
	compressed := min(max(dictionary, largest), max(chunk.TotalCompressedSize(), 0))
	return dictionary + largest + compressed + columnOverhead, pages.Err()
}
