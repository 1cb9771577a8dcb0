// Package manifest says what an export holds: its chain, and which files have which sealed days. It is a stored
// format, described in docs/format.md.
package manifest

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"histmig/internal/audit/chain"
)

const (
	format = 1
	// Folder holds the manifests.
	Folder = "manifests/"
	// MaxSize is the most bytes in a manifest.
	MaxSize = 2 << 20
	// MaxTotal is the most in all of an export's.
	MaxTotal = 256 << 20
	// usualSize keeps the statement that writes a manifest well within the 1 MB that Snowflake advises.
	usualSize = 400 << 10
)

// Manifest adds to those before it.
type Manifest struct {
	Format int `json:"histmig_export"`
	Number int `json:"number"` // from 1
	// Chain is the texts of the next entries.
	Chain []string `json:"chain,omitempty"`
	Parts []*Part  `json:"parts,omitempty"`
}

// Name returns the name of a manifest in Folder.
func Name(number int) string { return fmt.Sprintf("%06d.json", number) }

// Path returns where a manifest lies in the export's folder.
func Path(number int) string { return Folder + Name(number) }

// NumberOf is the inverse of Path. It returns 0 for any other path.
func NumberOf(path string) int {
	number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(path, Folder), ".json"))
	if err != nil || number < 1 || Path(number) != path {
		return 0
	}
	return number
}

// Pack returns the manifests that add links, and then parts, to that many others.
func Pack(after int, links []chain.Link, parts []*Part) []*Manifest {
	var packed []*Manifest
	filled := 0
	makeRoom := func(size int) *Manifest {
		if len(packed) == 0 || filled+size > usualSize {
			packed = append(packed, &Manifest{Format: format, Number: after + len(packed) + 1})
			filled = 0
		}
		filled += size
		return packed[len(packed)-1]
	}
	for _, link := range links {
		m := makeRoom(encodedSize(link.Text))
		m.Chain = append(m.Chain, link.Text)
	}
	for _, part := range parts {
		m := makeRoom(encodedSize(part))
		m.Parts = append(m.Parts, part)
	}
	return packed
}

func encodedSize[T string | *Part](item T) int {
	text, _ := json.Marshal(item) // neither type can fail
	return len(text)
}
