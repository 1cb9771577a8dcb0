// Package userfile reads the small files that people write: settings, connections, keys and heads.
package userfile

import (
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
func Read(path string) (string, error) {
	data, err := Bytes(path)
	return Text(data), err
}

// Bytes returns a file of at most 1 MB. Its error leaves out the path, which may be a secret typed in the wrong place.
func Bytes(path string) ([]byte, error) {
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

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// Text decodes whichever encoding a byte-order mark names, and ends each line with \n.
func Text(data []byte) string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
}
