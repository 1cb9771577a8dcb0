package protocol

import (
	"encoding/base64"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

type queryData struct {
	QueryID     string      `json:"queryId"`
	Kind        result.Kind `json:"statementTypeId"`
	Format      string      `json:"queryResultFormat"`
	Columns     []rowType   `json:"rowtype"`
	Rows        [][]*string `json:"rowset,omitzero"`
	Arrow       *string     `json:"rowsetBase64,omitempty"`
	Chunks      []chunk     `json:"chunks,omitempty"`
	ChunkKey    string      `json:"qrmk,omitempty"`
	Total       int         `json:"total"`
	Returned    int         `json:"returned"`
	Parameters  []parameter `json:"parameters"`
	Database    *string     `json:"finalDatabaseName"`
	Schema      *string     `json:"finalSchemaName"`
	Warehouse   *string     `json:"finalWarehouseName"`
	Role        *string     `json:"finalRoleName"`
	BindsWanted int         `json:"numberOfBinds"`
}

type rowType struct {
	Name       string      `json:"name"`
	Type       result.Type `json:"type"`
	Precision  int         `json:"precision"`
	Scale      int         `json:"scale"`
	Length     int         `json:"length"`
	ByteLength int         `json:"byteLength"`
	Nullable   bool        `json:"nullable"`
}

func (s *Server) queryData(sess *session, queryID string, res *result.Result) (queryData, error) {
	info := sess.backend.Info()
	data := queryData{
		QueryID: queryID, Kind: res.Kind, Columns: []rowType{}, Total: len(res.Rows), Returned: len(res.Rows),
		Parameters: driverParameters(info.Parameters),
		Database:   orNull(info.Database), Schema: orNull(info.Schema), Warehouse: orNull(info.Warehouse),
		Role: orNull(info.Role),
	}
	for _, c := range res.Columns {
		data.Columns = append(data.Columns,
			rowType{c.Name, c.Type, c.Precision, c.Scale, c.Length, byteLength(c), true})
	}
	// Snowflake sends Arrow for queries only. Drivers read the counts of DML from JSON rows.
	arrow := s.options.Arrow && res.Kind == result.Select && !slices.ContainsFunc(info.Parameters, asksForJSON)
	if rowsWithin(res.Rows, inlineBytes) < len(res.Rows) {
		chunks, err := s.chunks.publish(sess.ctx, res, arrow)
		if err != nil {
			return data, err
		}
		data.Chunks, data.ChunkKey = chunks, "none"
		res = &result.Result{Columns: res.Columns}
	}
	if arrow {
		stream, err := arrowRows(res)
		data.Format, data.Arrow = "arrow", new(base64.StdEncoding.EncodeToString(stream))
		return data, err
	}
	data.Format, data.Rows = "json", jsonRows(res)
	return data, nil
}

func asksForJSON(s params.Setting) bool {
	return strings.HasSuffix(s.Name, "QUERY_RESULT_FORMAT") && strings.EqualFold(s.Value, "JSON")
}

func byteLength(c result.Column) int { return min(4*c.Length, 128<<20) }

func jsonRows(res *result.Result) [][]*string {
	rows := make([][]*string, len(res.Rows))
	for i, row := range res.Rows {
		rows[i] = make([]*string, len(row))
		for j, v := range row {
			if !v.Null {
				rows[i][j] = new(jsonCell(res.Columns[j], v))
			}
		}
	}
	return rows
}

func jsonCell(c result.Column, v result.Value) string {
	switch c.Type {
	case result.Fixed:
		return decimal(v.Fixed, c.Scale)
	case result.Real:
		if math.IsInf(v.Real, 0) {
			return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(v.Real, 'g', -1, 64)), "+")
		}
		return strconv.FormatFloat(v.Real, 'g', -1, 64)
	case result.Boolean:
		if v.Bool {
			return "1"
		}
		return "0"
	case result.Time:
		return epochSeconds(timeOfDay(v), c.Scale)
	case result.Date:
		return strconv.FormatInt(epochDays(v.Time), 10)
	case result.TimestampLTZ, result.TimestampNTZ:
		return epochSeconds(v.Time, c.Scale)
	case result.TimestampTZ:
		return epochSeconds(v.Time, c.Scale) + " " + strconv.Itoa(int(zoneIndex(v.Time)))
	default:
		return v.Text
	}
}

// timeOfDay returns a TIME on the first day of 1970.
func timeOfDay(v result.Value) time.Time {
	t, _ := time.Parse(time.DateTime, "1970-01-01 "+v.Text) // it was checked when it became a TIME
	return t
}

func decimal(unscaled *big.Int, scale int) string {
	if scale == 0 {
		return unscaled.String()
	}
	return new(big.Rat).SetFrac(unscaled,
		big.NewInt(0).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

// epochSeconds writes exactly scale decimals: the Python connector misreads any other number of them.
func epochSeconds(t time.Time, scale int) string {
	seconds := big.NewRat(int64(fraction(t, scale)), 1e9)
	return seconds.Add(seconds, big.NewRat(t.Unix(), 1)).FloatString(scale)
}

// fraction returns the nanoseconds of t's second, cut to a column's scale.
func fraction(t time.Time, scale int) int32 {
	unit := int(math.Pow10(9 - scale))
	return int32(t.Nanosecond() / unit * unit)
}

func epochDays(t time.Time) int64 { return t.Truncate(24*time.Hour).Unix() / 86400 }

// zoneIndex is the offset from UTC in minutes, plus a day so that it is never negative.
func zoneIndex(t time.Time) int32 {
	_, offset := t.Zone()
	return int32(offset/60 + 1440)
}
