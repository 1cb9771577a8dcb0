package protocol

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"histmig/internal/snowsim/result"
)

const maxBody = 64 << 20

// call is one HTTP request, with its body read and its entry in the log.
type call struct {
	*http.Request
	body  []byte
	entry logEntry
}

// reply is what an endpoint answers. The zero status is 200.
type reply struct {
	status   int
	location string
	body     []byte
	cut      bool // the connection breaks before the reply
	halved   bool // it breaks in the middle of the body
}

func (s *Server) endpoint(kind Kind, handle func(*call) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		entry := s.log.begin(kind)
		body, err := readBody(r)
		time.Sleep(s.options.Latency)
		answer := malformed()
		if err == nil {
			answer = handle(&call{Request: r, body: body, entry: entry})
		}
		entry.update(func(r *Request) { r.End = time.Now() })
		if answer.cut {
			panic(http.ErrAbortHandler)
		}
		if answer.location != "" {
			w.Header().Set("Location", answer.location)
		}
		w.Header().Set("Content-Type", "application/json")
		if answer.halved {
			w.Header().Set("Content-Length", strconv.Itoa(len(answer.body))) // net/http hangs up on a shorter body
			answer.body = answer.body[:len(answer.body)/2]
		}
		w.WriteHeader(cmp.Or(answer.status, http.StatusOK))
		_, _ = w.Write(answer.body)
	}
}

// readBody reads to the end, because net/http only then starts to watch for the client going away.
func readBody(r *http.Request) ([]byte, error) {
	body := r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return nil, err
		}
		body = unzipped
	}
	return io.ReadAll(http.MaxBytesReader(nil, body, maxBody))
}

func (c *call) token() string {
	return strings.Trim(strings.TrimPrefix(c.Header.Get("Authorization"), "Snowflake Token="), `"`)
}

type envelope[T any] struct {
	Data    T       `json:"data"`
	Code    *string `json:"code"`
	Message *string `json:"message"`
	Success bool    `json:"success"`
}

func encode[T any](e envelope[T]) reply {
	body, err := json.Marshal(e)
	if err != nil {
		return reply{status: http.StatusInternalServerError}
	}
	return reply{body: body}
}

func success[T any](data T) reply { return encode(envelope[T]{Data: data, Success: true}) }

func malformed() reply { return reply{status: http.StatusBadRequest} }

func acknowledge(*call, *session) reply { return success(struct{}{}) }

type failureData struct {
	ErrorCode string `json:"errorCode"`
	SQLState  string `json:"sqlState"`
	QueryID   string `json:"queryId,omitempty"`
}

func refusal(err error) reply { return failure(err, "") }

func failure(err error, queryID string) reply {
	var known *result.Error
	if !errors.As(err, &known) {
		known = result.Errorf(603, "XX000", "SQL execution internal error: %v", err)
	}
	code := fmt.Sprintf("%06d", known.Code)
	return encode(envelope[failureData]{Data: failureData{code, known.State, queryID}, Code: &code,
		Message: &known.Message})
}
