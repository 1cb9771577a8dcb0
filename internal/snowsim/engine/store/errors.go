//go:build cgo

package store

import (
	"strings"

	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// explain turns an error of DuckDB's into the one that Snowflake gives for the same cause.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if raised := translate.Raised(err.Error()); raised != nil {
		return raised
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	has := func(text string) bool { return strings.Contains(message, text) }
	switch {
	case has("More than one row returned by a subquery"):
		return result.Errorf(90150, "22000", "Single-row subquery returns more than one row.")
	case has("must appear in the GROUP BY clause"):
		return result.Errorf(979, "42601",
			"SQL compilation error:\na selected column is not a valid group by expression")
	case has("Unknown TimeZone"):
		return result.Errorf(100098, "22023", "Unknown timezone:%s",
			strings.TrimSuffix(strings.SplitN(message, "TimeZone", 2)[1], "!"))
	case has("Out of Range Error"), has("Conversion Error") && (has("out of range") || has("DECIMAL")):
		return result.Errorf(100046, "22003", "Number out of representable range: %s", message)
	case has("Binder Error"), has("Parser Error"):
		return result.Errorf(2, "0A000", "SQL compilation error:\nsnowsim cannot run this statement: %s", message)
	}
	return result.Errorf(603, "XX000", "SQL execution internal error:\n%s", message)
}
