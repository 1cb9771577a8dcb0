package protocol

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"histmig/internal/snowsim/result"
)

const (
	// inlineBytes is the largest result that comes in the reply itself.
	inlineBytes = 100_000
	chunkBytes  = 4 << 20
)

// chunk tells a driver where to fetch some of a result's rows.
type chunk struct {
	URL      string `json:"url"`
	Rows     int    `json:"rowCount"`
	Size     int    `json:"uncompressedSize"`
	SentSize int    `json:"compressedSize"`
}

// chunkHost stands for the cloud storage that large results are fetched from. It has a port of its own.
type chunkHost struct {
	http    *http.Server
	address func() (string, error) // starts the host at its first call
	bodies  sync.Map               // []byte by name
	blocked atomic.Bool
}

func (s *Server) prepareChunkHost() {
	host := &s.chunks
	mux := http.NewServeMux()
	mux.Handle("GET /results/{name}", s.endpoint(KindChunk, host.serve))
	host.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	host.address = sync.OnceValues(func() (string, error) {
		listener, err := Listen("127.0.0.1:0")
		if err != nil {
			return "", err
		}
		go func() { _ = host.http.Serve(listener) }()
		return listener.Addr().String(), nil
	})
}

// BlockChunks makes the host of large results drop every connection, as a firewall would, or answer again.
func (s *Server) BlockChunks(blocked bool) { s.chunks.blocked.Store(blocked) }

func (h *chunkHost) serve(c *call) reply {
	if h.blocked.Load() {
		return reply{cut: true}
	}
	body, found := h.bodies.Load(c.PathValue("name"))
	if !found {
		return reply{status: http.StatusForbidden}
	}
	return reply{body: body.([]byte)}
}

// publish keeps a result's rows in chunks until ctx ends.
func (h *chunkHost) publish(ctx context.Context, res *result.Result, arrow bool) ([]chunk, error) {
	address, err := h.address()
	if err != nil {
		return nil, err
	}
	var chunks []chunk
	for rest := res.Rows; len(rest) > 0; {
		rows := rowsWithin(rest, chunkBytes) + 1
		part := &result.Result{Columns: res.Columns, Rows: rest[:min(rows, len(rest))]}
		rest = rest[len(part.Rows):]
		body, err := chunkBody(part, arrow)
		if err != nil {
			return nil, err
		}
		name := rand.Text()
		h.bodies.Store(name, body)
		context.AfterFunc(ctx, func() { h.bodies.Delete(name) })
		chunks = append(chunks, chunk{"http://" + address + "/results/" + name, len(part.Rows), len(body), len(body)})
	}
	return chunks, nil
}

// chunkBody is an Arrow stream, or the rows in JSON without the brackets around them.
func chunkBody(part *result.Result, arrow bool) ([]byte, error) {
	if arrow {
		return arrowRows(part)
	}
	list, err := json.Marshal(jsonRows(part))
	if err != nil {
		return nil, err
	}
	return list[1 : len(list)-1], nil
}

// rowsWithin counts the first rows that fit in about that many bytes.
func rowsWithin(rows [][]result.Value, limit int) int {
	const perCell = 8
	size := 0
	for i, row := range rows {
		for _, v := range row {
			size += perCell + len(v.Text)
		}
		if size > limit {
			return i
		}
	}
	return len(rows)
}
