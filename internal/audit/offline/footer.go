package offline

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	largestFooter = 2 << 20
	mostColumns   = 2000
	// Fields of Parquet's FileMetaData and SchemaElement.
	schemaField, childrenField = 2, 5
)

// checkFooter goes before Arrow, which allocates whatever a footer asks for. Running out of memory cannot be
// recovered from.
func checkFooter(ctx context.Context, f io.ReaderAt, size int64) error {
	var end [8]byte
	if _, err := f.ReadAt(end[:], size-8); err != nil || string(end[4:]) != "PAR1" {
		return errors.New("it is cut short, encrypted, or not a Parquet file")
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if length > min(largestFooter, size-8) {
		return errors.New("its footer is longer than the file, or than the limit of 2 MB")
	}
	footer := make([]byte, length)
	if _, err := f.ReadAt(footer, size-8-length); err != nil {
		return machineError{err}
	}
	buffer := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(footer)}
	p := thrift.NewTCompactProtocolConf(buffer, &thrift.TConfiguration{MaxMessageSize: largestFooter})
	err := eachField(ctx, p, func(id int16, kind thrift.TType) error {
		if id == schemaField && kind == thrift.LIST {
			return checkSchema(ctx, p)
		}
		return p.Skip(ctx, kind)
	})
	if err != nil {
		return fmt.Errorf("its footer is damaged: %w", err)
	}
	return nil
}

func eachField(ctx context.Context, p thrift.TProtocol, read func(int16, thrift.TType) error) error {
	if _, err := p.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, kind, id, err := p.ReadFieldBegin(ctx)
		if err != nil {
			return err
		}
		if kind == thrift.STOP {
			return p.ReadStructEnd(ctx)
		}
		if err := read(id, kind); err != nil {
			return err
		}
	}
}

// checkSchema allows only a root and its plain columns.
func checkSchema(ctx context.Context, p thrift.TProtocol) error {
	_, elements, err := p.ReadListBegin(ctx)
	if elements-1 > mostColumns {
		return fmt.Errorf("it has more than the limit of %d columns", mostColumns)
	}
	for i := 0; i < elements && err == nil; i++ {
		err = eachField(ctx, p, func(id int16, kind thrift.TType) error {
			if id != childrenField || kind != thrift.I32 {
				return p.Skip(ctx, kind)
			}
			children, err := p.ReadI32(ctx)
			if children != 0 && (i > 0 || int(children) != elements-1) {
				return errors.New("its columns are nested")
			}
			return err
		})
	}
	return err
}
