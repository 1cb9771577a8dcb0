package snowflake

import (
	"context"
	"net/http/httptrace"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyASilentHostOfChunksEndsAQuery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, chunks := watchChunks(t.Context())
		defer chunks.stop()
		trace := httptrace.ContextClientTrace(ctx)
		trace.GetConn("account:443")
		time.Sleep(time.Hour) // a long statement
		trace.GotFirstResponseByte()
		trace.GetConn("bucket:443")
		chunks.expect()
		trace.GotFirstResponseByte()
		time.Sleep(time.Hour) // a slow download
		if ctx.Err() != nil {
			t.Fatal(context.Cause(ctx))
		}

		for range 4 { // the driver tries again
			trace.GetConn("bucket:443")
			time.Sleep(chunkReachLimit / 3)
		}
		if err := context.Cause(ctx); err == nil || !strings.Contains(err.Error(), "at bucket:443: no answer") {
			t.Errorf("got %v", err)
		}
	})
}
