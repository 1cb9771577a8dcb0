package snowflake

import (
	"bytes"
	"context"
	"database/sql/driver"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/snowflakedb/gosnowflake"
)

// approval is the token that Snowflake gives once a person has approved a sign-in, which spares them the next.
// The driver would keep it in a file or a keychain, or not at all. histmig keeps it in memory, for one command.
type approval struct {
	turn  sync.Mutex // one sign-in at a time, since each may replace the token
	asked bool
	token atomic.Pointer[string]
}

func (l Login) needsApproval() bool { return l.Method == MethodMFA || l.Method == MethodBrowser }

// tokenSettings is where the token of one method of signing in is asked for, sent and allowed.
type tokenSettings struct {
	driverSwitch     *gosnowflake.ConfigBool
	token            *string
	sessionParameter string
	accountParameter string
}

//nolint:staticcheck // the driver marks these fields as deprecated, and has nothing in their place
func (l Login) tokenSettingsIn(cfg *gosnowflake.Config) tokenSettings {
	if l.Method == MethodBrowser {
		return tokenSettings{
			driverSwitch:     &cfg.ClientStoreTemporaryCredential,
			token:            &cfg.IDToken,
			sessionParameter: "CLIENT_STORE_TEMPORARY_CREDENTIAL",
			accountParameter: "ALLOW_ID_TOKEN",
		}
	}
	return tokenSettings{
		driverSwitch:     &cfg.ClientRequestMfaToken,
		token:            &cfg.MfaToken,
		sessionParameter: "CLIENT_REQUEST_MFA_TOKEN",
		accountParameter: "ALLOW_CLIENT_MFA_CACHING",
	}
}

// signInApproved signs in with the token of an earlier approval, or else asks the person.
func (l Login) signInApproved(ctx context.Context, cfg gosnowflake.Config) (driver.Conn, error) {
	if l.User == "" { // a token is sent with the user's name, which a browser does not need
		return signInWithinLimits(ctx, cfg)
	}
	a := &l.Secret.approval
	a.turn.Lock()
	defer a.turn.Unlock()

	settings := l.tokenSettingsIn(&cfg)
	*settings.driverSwitch = gosnowflake.ConfigBoolTrue
	cfg.SingleAuthenticationPrompt = gosnowflake.ConfigBoolFalse
	cfg.Transporter = l.catchingTokens()
	held := a.token.Load()
	if held != nil {
		// With its own switch on, the driver would replace the token by what its cache has.
		*settings.driverSwitch = gosnowflake.ConfigBoolFalse
		*settings.token = *held
		cfg.Params[settings.sessionParameter] = new("true")
	} else if a.asked && l.Warn != nil {
		l.Warn("each session may ask for your approval, since Snowflake gave no token to reuse\n" +
			"To approve once, have an administrator run: ALTER ACCOUNT SET " + settings.accountParameter + " = TRUE")
	}

	conn, err := signInWithinLimits(ctx, cfg)
	if err == nil {
		a.asked = true
		return conn, nil
	}
	tokenRefused := held != nil && ctx.Err() == nil && !isOutage(err) // it lasts four hours
	if !tokenRefused {
		return nil, err
	}
	a.token.Store(nil)
	*settings.token = ""
	return signInWithinLimits(ctx, cfg)
}

func (l Login) catchingTokens() tokenCatcher {
	if l.transport != nil {
		return tokenCatcher{next: l.transport, login: l}
	}
	// Of the driver's transports that check for revocation, only this one is exported.
	return tokenCatcher{next: gosnowflake.SnowflakeTransport, login: l}
}

// tokenCatcher takes the token from the reply to a sign-in, which the driver does not hand out.
type tokenCatcher struct {
	next  http.RoundTripper
	login Login
}

func (t tokenCatcher) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil || request.URL.Path != "/session/v1/login-request" {
		return response, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	_ = response.Body.Close() // all that is wanted of it has been read
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	var reply struct {
		Data struct{ MFAToken, IDToken string }
	}
	_ = json.Unmarshal(body, &reply) // the driver reports a bad reply
	token := reply.Data.MFAToken
	if t.login.Method == MethodBrowser {
		token = reply.Data.IDToken
	}
	if token != "" {
		t.login.Secret.Hide(token)
		t.login.Secret.approval.token.Store(&token)
	}
	return response, nil
}
