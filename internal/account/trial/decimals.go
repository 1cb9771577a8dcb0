package trial

import (
	"context"
	"fmt"

	"histmig/internal/migration"
	"histmig/internal/snowflake"
	"histmig/internal/terminal"
)

const decimalsQuery = `SELECT COUNT(*) FROM %s WHERE %s <> ROUND(%[2]s, %d)`

// CheckDecimals returns a *Failure if the view has a number with more decimals than its column keeps. An amount of
// nine decimals or more may be rounded.
func (t Trial) CheckDecimals(ctx context.Context, s snowflake.Reader) error {
	for _, column := range t.Columns {
		if !t.mayCut(column) {
			continue
		}
		var rows int64
		query := fmt.Sprintf(decimalsQuery, t.Source, column.From, column.Type.Scale)
		if err := s.QueryRow(ctx, query, &rows); err != nil {
			return fmt.Errorf("cannot try the type of %s on %s: %w", column.Name, t.Source, err)
		}
		if rows > 0 {
			shown, _ := t.View.Find(column.From)
			return &Failure{Cause: TooFewDecimals, Message: fmt.Sprintf(
				"%s is declared a %s, and %s has %s with more decimals there, as a %s",
				column.Name, column.Type, t.Source, terminal.Plural(rows, "row"), shown.Type)}
		}
	}
	return nil
}

// mayCut is false if another column takes the same values whole.
func (t Trial) mayCut(column migration.Column) bool {
	shown, _ := t.View.Find(column.From)
	isNumber := shown.Type.Name == "NUMBER" || shown.Type.Name == "FLOAT"
	if !isNumber || column.Type.Name != "NUMBER" {
		return false
	}
	for _, other := range t.Columns {
		if other.From == column.From && other.Type.Converts(shown.Type) {
			return false
		}
	}
	return true
}
