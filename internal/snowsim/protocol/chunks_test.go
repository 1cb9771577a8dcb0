package protocol_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"histmig/internal/snowsim/protocol"
	"histmig/internal/snowsim/result"
)

func TestOnlyALargeResultComesInChunksAndComesWhole(t *testing.T) {
	for _, c := range []struct {
		arrow        bool
		rows, chunks int
	}{{true, 90, 0}, {true, 110, 1}, {true, 5000, 2}, {false, 5000, 2}} {
		answer := &result.Result{Kind: result.Select, Columns: []result.Column{{Name: "N", Type: result.Text}}}
		var want, got []string
		for i := range c.rows {
			want = append(want, fmt.Sprint(i, strings.Repeat("x", 1000)))
			answer.Rows = append(answer.Rows, []result.Value{{Text: want[i]}})
		}
		f := serve(t, protocol.Options{Arrow: c.arrow}, func(context.Context, string) (*result.Result, error) {
			return answer, nil
		})
		rows, err := f.open(nil).QueryContext(t.Context(), "SELECT")
		must(t, err)
		for rows.Next() {
			var text string
			must(t, rows.Scan(&text))
			got = append(got, text)
		}
		must(t, rows.Err())
		fetched := slices.DeleteFunc(f.Requests(),
			func(r protocol.Request) bool { return r.Kind != protocol.KindChunk })
		if !slices.Equal(got, want) || len(fetched) != c.chunks {
			t.Errorf("%+v gave %d rows in %d chunks", c, len(got), len(fetched))
		}
	}
}
