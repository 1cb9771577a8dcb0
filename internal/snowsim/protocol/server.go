// Package protocol speaks the HTTP protocol of Snowflake's drivers, on loopback. It signs clients in, hands their
// statements to a backend, encodes the results as JSON or Arrow, and lets a test watch and break requests.
package protocol

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

// Login is what a client that has proved its identity asks for. User is the stored name; the rest are as typed.
type Login struct {
	User, Role, Warehouse, Database, Schema string
	Parameters                              []params.Setting
	Validate                                bool // refuse a warehouse, database or schema that cannot be used
}

// Info is the present state of a session.
type Info struct {
	User, Role, Warehouse, Database, Schema string
	Parameters                              []params.Setting
}

// Session runs one client's statements. Close is called once, when no Execute is in flight.
type Session interface {
	Info() Info
	Execute(ctx context.Context, queryID, sql string) (*result.Result, error)
	Close()
}

// Options says what a Server serves.
type Options struct {
	Access  *access.Directory
	Connect func(Login) (Session, error)
	Arrow   bool          // answer queries in Arrow, as Snowflake does, rather than JSON
	Latency time.Duration // delays every request
}

// Server serves one account.
type Server struct {
	options Options
	http    *http.Server
	address net.Addr
	log     requestLog
	chunks  chunkHost

	mu        sync.Mutex
	closed    bool
	lastID    int64
	sessions  map[string]*session // by master token
	tickets   map[string]ticket   // browser sign-ins under way, by token
	issuers   map[string]*rsa.PublicKey
	intercept func(Request) Fault
}

// Listen opens a listener on a LoopbackAddress.
func Listen(address string) (net.Listener, error) {
	address, err := LoopbackAddress(address)
	if err != nil {
		return nil, err
	}
	return net.Listen("tcp", address)
}

// LoopbackAddress returns a loopback host and port in numbers, and refuses any other. It resolves no names but
// localhost.
func LoopbackAddress(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", fmt.Errorf("cannot listen on %q: give a host and a port, such as 127.0.0.1:0", address)
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if !IsLoopback(host) {
		return "", fmt.Errorf("cannot listen on %q: only loopback addresses are allowed, such as 127.0.0.1:0", address)
	}
	return net.JoinHostPort(host, port), nil
}

// IsLoopback reports whether a host is localhost or a loopback IP address.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// Serve answers requests on a listener, in the background, until Close.
func Serve(listener net.Listener, options Options) *Server {
	s := &Server{
		options:  options,
		address:  listener.Addr(),
		sessions: map[string]*session{},
		tickets:  map[string]ticket{},
		issuers:  map[string]*rsa.PublicKey{},
	}
	s.prepareChunkHost()
	mux := http.NewServeMux()
	mux.Handle("POST /session/v1/login-request", s.endpoint(KindLogin, s.login))
	mux.Handle("POST /session/authenticator-request", s.endpoint(KindOther, s.authenticatorRequest))
	mux.Handle("GET "+browserPath, s.endpoint(KindOther, s.browserLogin))
	mux.Handle("POST /session/token-request", s.endpoint(KindOther, s.renew))
	mux.Handle("POST /session/heartbeat", s.endpoint(KindOther, s.signedIn(acknowledge)))
	mux.Handle("POST /telemetry/send", s.endpoint(KindOther, s.signedIn(acknowledge)))
	mux.Handle("POST /session", s.endpoint(KindLogout, s.signedIn(s.logout)))
	mux.Handle("POST /queries/v1/query-request", s.endpoint(KindStatement, s.signedIn(s.query)))
	mux.Handle("POST /queries/v1/abort-request", s.endpoint(KindAbort, s.signedIn(abort)))
	mux.Handle("/", s.endpoint(KindOther, func(*call) reply { return reply{status: http.StatusNotFound} }))
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }()
	return s
}

// Close drops every connection, cancels the statements in flight and ends every session.
func (s *Server) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	err := s.http.Close()
	_ = s.chunks.http.Close() // fails only for a listener that is closed already
	s.EndSessions()
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
