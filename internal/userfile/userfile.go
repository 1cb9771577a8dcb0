// Package userfile reads the small files that people write: settings, connections, keys and heads.
package userfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const largest = 1 << 20

// Read returns the Text of a file's Bytes.
func Read(ctx context.Context, path string) (string, error) {
	data, err := Bytes(ctx, path)
	if err != nil {
		return "", err
	}
	return Text(data)
}

// Bytes returns a file of at most 1 MB. Its error leaves out the path, which may be a secret typed in the wrong place.
// The file may be a pipe, which is waited for until ctx ends.
func Bytes(ctx context.Context, path string) ([]byte, error) {
	type outcome struct {
		data []byte
		err  error
	}
	done := make(chan outcome, 1)
	go func() { // opening a pipe cannot be cancelled, so an interrupt leaves it behind
		data, err := readAll(path)
		done <- outcome{data, err}
	}()
	select {
	case o := <-done:
		return o.data, o.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func readAll(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, largest+1))
	if err != nil {
		return nil, withoutPath(err)
	}
	if len(data) > largest {
		return nil, errors.New("it is larger than 1 MB")
	}
	return data, nil
}

// ErrNotText is the error for a file that holds NUL bytes.
// ErrNotText is the error for a file that holds NUL bytes.
var ErrNotText = errors.New("it is not text, or is UTF-16 with no byte-order mark\nSave it as UTF-8")

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// Text decodes whichever encoding a byte-order mark names, and ends each line with \n.
func Text(data []byte) (string, error) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	if bytes.IndexByte(data, 0) >= 0 {
		return "", ErrNotText
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}
