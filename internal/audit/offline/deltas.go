package offline

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

var errDeltas = errors.New("a page's delta encoding is not sound")

// checkDeltas returns the memory for the lengths that a delta encoding lists. Arrow would allocate any count that it
// reads.
func checkDeltas(page file.Page, nullable bool) (int64, error) {
	var runs int
	switch parquet.Encoding(page.Encoding()) {
	case parquet.Encodings.DeltaBinaryPacked, parquet.Encodings.DeltaLengthByteArray:
		runs = 1
	case parquet.Encodings.DeltaByteArray:
		runs = 2
	default:
		return 0, nil
	}
	data := page.Data()
	if v2, ok := page.(*file.DataPageV2); ok {
		data = data[v2.RepetitionLevelByteLen()+v2.DefinitionLevelByteLen():]
	} else if nullable {
		if page.(*file.DataPageV1).DefinitionLevelEncoding() != parquet.Encodings.RLE {
			return 0, errDeltas
		}
		data = data[4+binary.LittleEndian.Uint32(data):]
	}
	r := bytes.NewReader(data)
	for range runs {
		if !skipDeltas(r, uint64(page.NumValues())) {
			return 0, errDeltas
		}
	}
	return int64(runs) * 4 * int64(page.NumValues()), nil
}

// skipDeltas passes one run, and reports whether it has at most that many values.
func skipDeltas(r *bytes.Reader, most uint64) bool {
	sound := true
	number := func() uint64 {
		n, err := binary.ReadUvarint(r)
		sound = sound && err == nil
		return n
	}
	const largestBlock = 1 << 16
	block := number()
	parts := number()
	count := number()
	number() // the first value
	if !sound || block > largestBlock || parts == 0 || parts > block || count > most {
		return false
	}
	widths := make([]byte, parts)
	for done := uint64(1); done < count; {
		number() // the least delta
		if _, err := io.ReadFull(r, widths); err != nil {
			return false
		}
		for i := 0; i < len(widths) && done < count; i++ {
			size := int64(block/parts) * int64(widths[i]) / 8
			_, _ = r.Seek(size, io.SeekCurrent) // past the end, the next read fails
			done += block / parts
		}
	}
	return sound
}
