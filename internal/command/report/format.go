package report

import (
	"fmt"
	"strings"
)

// Format writes a report as text.
type Format func(*Report) (string, error)

// ParseFormat returns the format of that name.
func ParseFormat(name string) (Format, error) {
	switch strings.ToLower(name) {
	case "table":
		return tableFormat, nil
	case "csv":
		return csvFormat, nil
	case "markdown":
		return markdownFormat, nil
	case "html":
		return htmlFormat, nil
	}
	return nil, fmt.Errorf("%q is not a format: give table, csv, markdown or html, or use --json", name)
}
