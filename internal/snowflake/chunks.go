package snowflake

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"net/url"
	"sync"
	"time"
)

// chunkReachLimit is how long the host of a result's chunks may stay silent. The driver would try for eight minutes.
const chunkReachLimit = 15 * time.Second

// chunkWatch ends a query whose chunks cannot be fetched. Snowflake sends a result of over 100 KB from cloud storage,
// which a firewall may block though it lets the account's own host through.
type chunkWatch struct {
	cancel context.CancelCauseFunc

	mu       sync.Mutex
	expected bool        // the statement has its answer, so any open request is for a chunk
	silence  *time.Timer // runs from a request until any reply begins
	// The host and port that the statement went to, and those of the latest request. A proxy makes them the same.
	firstHost, lastHost string
}

// watchChunks returns the context to run one query in.
func watchChunks(ctx context.Context) (context.Context, *chunkWatch) {
	w := &chunkWatch{}
	ctx, w.cancel = context.WithCancelCause(ctx)
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: w.asked, GotFirstResponseByte: w.answered}), w
}

func (w *chunkWatch) asked(host string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.firstHost == "" {
		w.firstHost = host
	}
	w.lastHost = host
	if w.silence == nil {
		w.silence = time.AfterFunc(chunkReachLimit, w.giveUp)
	}
}

func (w *chunkWatch) answered() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.silence != nil {
		w.silence.Stop()
		w.silence = nil
	}
}

// expect says that the statement has been answered. Until then a silence is a statement that takes its time.
func (w *chunkWatch) expect() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.expected = true
}

func (w *chunkWatch) giveUp() {
	w.mu.Lock()
	expected := w.expected
	w.mu.Unlock()
	if expected {
		w.cancel(w.failure("no answer within " + chunkReachLimit.String()))
	}
}

func (w *chunkWatch) stop() {
	w.answered()
	w.cancel(nil)
}

// explain words an error of reading rows. The driver's own text would show the chunk's signed URL.
func (w *chunkWatch) explain(err error) error {
	err = fromDriver(err)
	switch {
	case hasCode(err, codeChunkRefused):
		return w.failure("the request was refused")
	case statusOf(err) != 0:
		return w.failure(statusOf(err).Error())
	case isCutShort(err):
		return w.failure("the reply kept breaking off")
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return w.failure(request.Err.Error())
	}
	return err
}

func (w *chunkWatch) failure(cause string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	from := "Snowflake's cloud storage"
	if w.lastHost != w.firstHost {
		from += " at " + w.lastHost
	}
	return fmt.Errorf("cannot fetch a large result from %s: %s\n"+
		"Let your firewall or proxy reach the hosts of type STAGE that this lists: SELECT SYSTEM$ALLOWLIST();\n"+
		"Over a private link, use SYSTEM$ALLOWLIST_PRIVATELINK(). Then run the same command again", from, cause)
}
