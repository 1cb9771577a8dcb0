package snowflake

import (
	"context"
	"database/sql/driver"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"strings"
	"time"

	"github.com/snowflakedb/gosnowflake"
)

// Method is a way of signing in. Its value is its name in messages.
type Method string

// The ways of signing in.
const (
	MethodPassword         Method = "password"
	MethodMFA              Method = "password and second factor"
	MethodKeyPair          Method = "key pair"
	MethodAccessToken      Method = "programmatic access token"
	MethodOAuth            Method = "OAuth"
	MethodWorkloadIdentity Method = "OIDC workload identity"
	MethodBrowser          Method = "browser"
)

// Login is all that opening a session takes. It is safe to print, to copy and to share between goroutines.
type Login struct {
	Account  string // without region or cloud, which belong to Host
	User     string // may be empty when a token names the user
	Host     string
	Port     int
	Protocol string

	// As the user typed them; empty for the user's default.
	Role, Warehouse, Database, Schema string

	Method Method
	Secret *Secret
	// Audience is what an ID token must be for. It is empty for any.
	Audience string
	// Warn reports a nuisance. It may be nil.
	Warn func(string)

	transport http.RoundTripper // nil for the driver's own
}

// Interactive reports whether each new session may need a person's attention.
func (l Login) Interactive() bool { return l.needsApproval() && l.Secret.approval.token.Load() == nil }

// IsLoopback reports whether host, a name or an address without a port, is this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

const (
	// A host has loginReachLimit to accept a connection. What follows may be slow for good reasons: a person
	// answering a prompt, or a revocation check that a firewall holds up.
	loginReachLimit  = 20 * time.Second
	loginAnswerLimit = 2 * time.Minute

	// The driver sends a request again after 5xx, 429, 408 or a broken connection, under one id, so that it runs
	// once. It counts only its pauses, of up to 16 seconds, against these two, and gives up before the pause that
	// would pass them. So a statement outlasts an outage of 74 seconds, and the lock's lease outlasts that.
	loginRetryPauses = 5 * time.Second
	outageLimit      = 90 * time.Second

	// A long statement is a series of requests, so this does not limit it.
	singleRequestLimit = 5 * time.Minute
)

var (
	errLoginUnreached  = errors.New("no connection within " + loginReachLimit.String())
	errLoginUnanswered = errors.New("no answer within " + loginAnswerLimit.String())
)

// Connector returns a connector whose every connection is a new sign-in.
func (l Login) Connector(queryTag string) driver.Connector {
	return loginConnector{login: l, queryTag: queryTag}
}

type loginConnector struct {
	login    Login
	queryTag string
}

func (loginConnector) Driver() driver.Driver { return gosnowflake.SnowflakeDriver{} }

func (c loginConnector) Connect(ctx context.Context) (driver.Conn, error) {
	cfg := c.login.driverConfig(c.queryTag)
	if err := c.login.addCredential(ctx, &cfg); err != nil {
		return nil, &SignInError{login: c.login, cause: err}
	}
	signIn := signInWithinLimits
	if c.login.needsApproval() {
		signIn = c.login.signInApproved
	}
	conn, err := signIn(ctx, cfg)
	if err != nil {
		cause, next := c.login.diagnose(err, cfg.Token)
		return nil, &SignInError{login: c.login, cause: err, summary: cause, next: next}
	}
	return conn, nil
}

// driverConfig is built anew for each session, because the driver writes to it.
func (l Login) driverConfig(queryTag string) gosnowflake.Config {
	return gosnowflake.Config{
		Account:   l.Account,
		User:      l.User,
		Host:      l.Host,
		Port:      l.Port,
		Protocol:  l.Protocol,
		Role:      l.Role,
		Warehouse: l.Warehouse,
		Database:  l.Database,
		Schema:    l.Schema,
		Params: map[string]*string{
			"TIMEZONE":                       new("UTC"),
			"TIMESTAMP_INPUT_FORMAT":         new("AUTO"),
			"AUTOCOMMIT":                     new("true"),
			"QUOTED_IDENTIFIERS_IGNORE_CASE": new("false"),
			"ROWS_PER_RESULTSET":             new("0"), // a limit would silently cut the log or a comparison short
			"LOCK_TIMEOUT":                   new("600"),
			"QUERY_TAG":                      new(queryTag),
		},
		Application:               "histmig",
		ValidateDefaultParameters: gosnowflake.ConfigBoolFalse,
		DisableTelemetry:          true,
		DisableOCSPChecks:         IsLoopback(l.Host),
		LoginTimeout:              loginRetryPauses,
		RequestTimeout:            outageLimit,
		MaxRetryCount:             100, // more than fit in that time
		Transporter:               l.transport,
		ClientTimeout:             singleRequestLimit,
		JWTClientTimeout:          time.Minute, // the life of the JWT; each retry signs a new one
	}
}

func (l Login) addCredential(ctx context.Context, cfg *gosnowflake.Config) (err error) {
	switch l.Method {
	case MethodBrowser:
		cfg.Authenticator = gosnowflake.AuthTypeExternalBrowser
	case MethodKeyPair:
		cfg.Authenticator = gosnowflake.AuthTypeJwt
		cfg.PrivateKey = l.Secret.key
	case MethodPassword:
		cfg.Authenticator = gosnowflake.AuthTypeSnowflake
		cfg.Password, err = l.Secret.reveal(ctx)
	case MethodMFA:
		cfg.Authenticator = gosnowflake.AuthTypeUsernamePasswordMFA
		cfg.Password, err = l.Secret.reveal(ctx)
	case MethodAccessToken:
		cfg.Authenticator = gosnowflake.AuthTypePat
		cfg.Token, err = l.Secret.reveal(ctx)
	case MethodOAuth:
		cfg.Authenticator = gosnowflake.AuthTypeOAuth
		cfg.Token, err = l.Secret.reveal(ctx)
	case MethodWorkloadIdentity:
		cfg.Authenticator = gosnowflake.AuthTypeWorkloadIdentityFederation
		cfg.WorkloadIdentityProvider = "OIDC"
		cfg.Token, err = l.Secret.reveal(ctx)
		if err == nil {
			err = checkIDToken(cfg.Token, l.Audience)
		}
	default:
		err = errors.New("the sign-in method is not set")
	}
	return err
}

func signInWithinLimits(ctx context.Context, cfg gosnowflake.Config) (driver.Conn, error) {
	ctx, stop := context.WithTimeoutCause(ctx, loginAnswerLimit, errLoginUnanswered)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	unreached := time.AfterFunc(loginReachLimit, func() { cancel(errLoginUnreached) })
	defer unreached.Stop()
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{ConnectDone: func(_, _ string, err error) {
		if err == nil {
			unreached.Stop()
		}
	}})
	return signInUntilCancelled(traced, cfg)
}

// signInUntilCancelled leaves the driver behind when ctx ends. The driver does not watch the context while it waits
// for a browser or checks a certificate.
func signInUntilCancelled(ctx context.Context, cfg gosnowflake.Config) (driver.Conn, error) {
	type outcome struct {
		conn driver.Conn
		err  error
	}
	done := make(chan outcome)
	go func() {
		conn, err := gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, cfg).Connect(ctx)
		select {
		case done <- outcome{conn, err}:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close() // nobody is left to tell
			}
		}
	}()
	select {
	case o := <-done:
		if o.err != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return o.conn, o.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
