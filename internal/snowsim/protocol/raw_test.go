package protocol_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// rawClient sends what the Python connector does, gzipped, and never retries.
type rawClient struct {
	f     *fixture
	token string
}

type rawReply struct {
	Err    error `json:"-"`
	Status int   `json:"-"`
	Code   string
	Data   struct {
		Token, QueryID string
		Rowset         [][]string
		RowsetBase64   []byte
	}
}

func (f *fixture) rawClient() rawClient {
	client := rawClient{f: f}
	client.token = client.post(f.t.Context(), "/session/v1/login-request", `{"data": {"ACCOUNT_NAME": "snowsim",
		"LOGIN_NAME": "ann", "PASSWORD": "open sesame", "SESSION_PARAMETERS": {"CLIENT_PREFETCH_THREADS": 4}}}`).Data.Token
	return client
}

func (c rawClient) query(ctx context.Context, requestID, sql string) rawReply {
	return c.post(ctx, "/queries/v1/query-request?requestId="+requestID, fmt.Sprintf(`{"sqlText": %q}`, sql))
}

func (c rawClient) abort(requestID string) rawReply {
	return c.post(c.f.t.Context(), "/queries/v1/abort-request", fmt.Sprintf(`{"requestId": %q}`, requestID))
}

func (c rawClient) post(ctx context.Context, path, body string) (reply rawReply) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write([]byte(body))
	_ = zipper.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		fmt.Sprintf("http://127.0.0.1:%d%s", c.f.port, path), &zipped)
	if err != nil {
		return rawReply{Err: err}
	}
	request.Header.Set("Content-Encoding", "gzip")
	request.Header.Set("Authorization", `Snowflake Token="`+c.token+`"`)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return rawReply{Err: err}
	}
	reply.Status = response.StatusCode
	reply.Err = errors.Join(json.NewDecoder(response.Body).Decode(&reply), response.Body.Close())
	return reply
}
