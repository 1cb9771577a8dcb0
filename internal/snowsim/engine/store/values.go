//go:build cgo

package store

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/big"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/result"
)

// cell scans whatever DuckDB holds a value of its type as.
type cell struct {
	dialect.Type
	*result.Value
}

func scan(rows *sql.Rows, columns []translate.Column) ([]result.Value, error) {
	row, targets := make([]result.Value, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		targets[i] = &cell{c.Type, &row[i]}
	}
	return row, rows.Scan(targets...)
}

// Scan implements sql.Scanner.
func (c *cell) Scan(source any) error {
	switch v := source.(type) {
	case nil:
		c.Null = true
	case string:
		c.Text = v
		if indented := new(bytes.Buffer); c.IsSemiStructured() && json.Indent(indented, []byte(v), "", "  ") == nil {
			c.Text = indented.String()
		}
	case bool:
		c.Bool = v
	case time.Time:
		c.Time = v
	case map[string]any:
		instant, _ := v["instant"].(time.Time)
		wall, _ := v["wall"].(time.Time)
		c.Time = instant.In(time.FixedZone("", int(wall.Sub(instant).Seconds())))
	case float64:
		c.Real = v
		if c.Kind != result.Real {
			return fmt.Errorf("a %s was worked out in floating point", c.Type)
		}
	case int32:
		c.setFixed(big.NewInt(int64(v)), 0)
	case int64:
		c.setFixed(big.NewInt(v), 0)
	case *big.Int:
		c.setFixed(v, 0)
	case duckdb.Decimal:
		c.setFixed(v.Value, int(v.Scale))
	default:
		return fmt.Errorf("a %s arrived as %T", c.Type, source)
	}
	return nil
}

func (c *cell) setFixed(unscaled *big.Int, scale int) {
	c.Fixed = unscaled
	for ; scale < c.Scale; scale++ {
		c.Fixed.Mul(c.Fixed, big.NewInt(10))
	}
	for ; scale > c.Scale; scale-- {
		c.Fixed.Quo(c.Fixed, big.NewInt(10))
	}
}
