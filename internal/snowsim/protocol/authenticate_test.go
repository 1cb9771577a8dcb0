package protocol_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	sf "github.com/snowflakedb/gosnowflake"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/protocol"
)

func newKey(t *testing.T) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	return key
}

func sign(t *testing.T, key *rsa.PrivateKey, claims jwt.RegisteredClaims) string {
	token, err := jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key)
	must(t, err)
	return token
}

func in(d time.Duration) *jwt.NumericDate { return jwt.NewNumericDate(time.Now().Add(d)) }

func TestSignIn(t *testing.T) {
	const issuer = "https://issuer.invalid"
	f := serve(t, protocol.Options{}, echo)
	key, other := newKey(t), newKey(t)
	must(t, f.access.CreateUser(access.User{
		Name: "BOT", Type: access.Service, Password: "beep", PublicKey: &key.PublicKey,
		Workload: access.Workload{Issuer: issuer, Subject: "main"},
	}, ""))
	must(t, f.access.CreateUser(access.User{Name: "GONE", Password: "bye", Disabled: true}, ""))
	f.TrustIssuer(issuer, &key.PublicKey)
	issue := func(kind access.TokenKind, life time.Duration) string {
		token, err := f.access.IssueToken("BOT", kind, life)
		must(t, err)
		return token
	}
	pat, oldPAT := issue(access.ProgrammaticToken, 72*time.Hour), issue(access.ProgrammaticToken, time.Hour)
	oauth, oldOAuth := issue(access.OAuthToken, 72*time.Hour), issue(access.OAuthToken, time.Hour)
	f.clock.Advance(48 * time.Hour)

	type change = func(*sf.Config)
	password := func(user, password string) change {
		return func(c *sf.Config) { c.User, c.Password = user, password }
	}
	token := func(kind sf.AuthType, user, token string) change {
		return func(c *sf.Config) { c.Authenticator, c.User, c.Password, c.Token = kind, user, "", token }
	}
	keyPair := func(user string, key *rsa.PrivateKey, life time.Duration) change {
		return func(c *sf.Config) {
			c.Authenticator, c.User, c.PrivateKey, c.JWTExpireTimeout = sf.AuthTypeJwt, user, key, life //nolint:staticcheck // no other way to set it
		}
	}
	workload := func(key *rsa.PrivateKey, issuer, subject, audience string, life time.Duration) change {
		id := sign(t, key, jwt.RegisteredClaims{Issuer: issuer, Subject: subject, Audience: []string{audience},
			ExpiresAt: in(life)})
		return func(c *sf.Config) {
			token(sf.AuthTypeWorkloadIdentityFederation, "", id)(c)
			c.WorkloadIdentityProvider = "OIDC"
		}
	}
	const audience = "snowflakecomputing.com"
	for name, c := range map[string]struct {
		change change
		code   int
	}{
		"password":                   {password("Ann", "open sesame"), 0},
		"wrong password":             {password("ann", "OPEN SESAME"), 390100},
		"unknown user":               {password("eve", "open sesame"), 390100},
		"password of a service":      {password("bot", "beep"), 390100},
		"disabled user":              {password("gone", "bye"), 390101},
		"another account":            {func(c *sf.Config) { c.Account = "other" }, 390100},
		"role not granted":           {func(c *sf.Config) { c.Role = "missing" }, 390189},
		"access token":               {token(sf.AuthTypePat, "bot", pat), 0},
		"access token as password":   {password("bot", pat), 0},
		"expired access token":       {token(sf.AuthTypePat, "bot", oldPAT), 394400},
		"another's access token":     {password("ann", pat), 394400},
		"OAuth":                      {token(sf.AuthTypeOAuth, "", oauth), 0},
		"access token as OAuth":      {token(sf.AuthTypeOAuth, "", pat), 390303},
		"expired OAuth":              {token(sf.AuthTypeOAuth, "", oldOAuth), 390318},
		"another's OAuth":            {token(sf.AuthTypeOAuth, "ann", oauth), 390309},
		"key pair":                   {keyPair("bot", key, 0), 0},
		"wrong key":                  {keyPair("bot", other, 0), 390144},
		"user without a key":         {keyPair("ann", key, 0), 390144},
		"JWT that lasts too long":    {keyPair("bot", key, 2*time.Hour), 390144},
		"expired JWT":                {keyPair("bot", key, -time.Minute), 390144},
		"workload":                   {workload(key, issuer, "main", audience, time.Minute), 0},
		"workload with a wrong key":  {workload(other, issuer, "main", audience, time.Minute), 394729},
		"workload of another issuer": {workload(key, issuer+"/x", "main", audience, time.Minute), 394729},
		"workload of another branch": {workload(key, issuer, "dev", audience, time.Minute), 394729},
		"workload for another party": {workload(key, issuer, "main", "other", time.Minute), 394729},
		"expired workload":           {workload(key, issuer, "main", audience, -time.Minute), 394729},
	} {
		t.Run(name, func(t *testing.T) { wantCode(t, f.open(c.change).Ping(), c.code) })
	}
}

func (c rawClient) login(fields string) rawReply {
	return c.post(c.f.t.Context(), "/session/v1/login-request", `{"data": {"ACCOUNT_NAME": "SNOWSIM", `+fields+`}}`)
}

func TestKeyPairClaimsAreChecked(t *testing.T) {
	f, key := serve(t, protocol.Options{}, echo), newKey(t)
	must(t, f.access.AlterUser("ANN", func(u *access.User) { u.PublicKey = &key.PublicKey }))
	der, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	must(t, err)
	sum := sha256.Sum256(der)
	issuer := "SNOWSIM.ANN.SHA256:" + base64.StdEncoding.EncodeToString(sum[:])
	for name, change := range map[string]func(*jwt.RegisteredClaims){
		"":                   func(*jwt.RegisteredClaims) {},
		"no fingerprint":     func(c *jwt.RegisteredClaims) { c.Issuer = c.Subject },
		"lower-case subject": func(c *jwt.RegisteredClaims) { c.Subject = "SNOWSIM.ann" },
		"no issue time":      func(c *jwt.RegisteredClaims) { c.IssuedAt = nil },
		"issued long ago":    func(c *jwt.RegisteredClaims) { c.IssuedAt = in(-10 * time.Minute) },
		"no expiry":          func(c *jwt.RegisteredClaims) { c.ExpiresAt = nil },
	} {
		claims := jwt.RegisteredClaims{Issuer: issuer, Subject: "SNOWSIM.ANN", IssuedAt: in(0),
			ExpiresAt: in(time.Minute)}
		change(&claims)
		got := rawClient{f: f}.login(fmt.Sprintf(`"AUTHENTICATOR": "SNOWFLAKE_JWT", "TOKEN": %q`, sign(t, key, claims)))
		if accepted := got.Data.Token != ""; accepted != (name == "") {
			t.Errorf("%q: got %+v", name, got)
		}
	}
}

func TestBrowserTokenSignsInOnce(t *testing.T) {
	f := serve(t, protocol.Options{}, echo)
	response, err := http.Post(fmt.Sprintf("http://127.0.0.1:%d/session/authenticator-request", f.port),
		"application/json",
		strings.NewReader(`{"data": {"AUTHENTICATOR": "EXTERNALBROWSER", "LOGIN_NAME": "ann", "BROWSER_MODE_REDIRECT_PORT": "4242"}}`))
	must(t, err)
	var sso struct {
		Data struct{ SSOURL, ProofKey string }
	}
	must(t, json.NewDecoder(response.Body).Decode(&sso))
	must(t, response.Body.Close())

	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	login := func(user, proofKey string) string {
		page, err := browser.Get(sso.Data.SSOURL)
		must(t, err)
		must(t, page.Body.Close())
		back, err := url.Parse(page.Header.Get("Location"))
		if err != nil || back.Host != "localhost:4242" {
			t.Fatalf("redirected to %v, %v", back, err)
		}
		fields := fmt.Sprintf(`"AUTHENTICATOR": "EXTERNALBROWSER", "LOGIN_NAME": %q, "PROOF_KEY": %q, "TOKEN": %q`,
			user, proofKey, back.Query().Get("token"))
		return rawClient{f: f}.login(fields).Code + "," + rawClient{f: f}.login(fields).Code
	}
	got := strings.Join([]string{login("ann", sso.Data.ProofKey), login("ann", "other"),
		login("bob", sso.Data.ProofKey)}, " ")
	if want := ",390133 390133,390133 390191,390133"; got != want {
		t.Errorf("got codes %q, want %q", got, want)
	}
}
