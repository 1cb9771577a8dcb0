package snowflake

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/snowflakedb/gosnowflake"
)

const awkwardPassword = `p@ss/w:rd+%? "x<`

// signInRequest is what the driver sent to the sign-in endpoint.
type signInRequest struct {
	Account       string `json:"ACCOUNT_NAME"`
	User          string `json:"LOGIN_NAME"`
	Password      string
	Token         string
	Authenticator string
	Provider      string
	Parameters    map[string]json.RawMessage `json:"SESSION_PARAMETERS"`
	query         url.Values
}

// loginAt returns a Login for a loopback server that answers with handler.
func loginAt(t *testing.T, handler http.HandlerFunc) Login {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Login{
		Account: "acme-prod", User: "ci@example.com",
		Host: "127.0.0.1", Port: server.Listener.Addr().(*net.TCPAddr).Port, Protocol: "http",
		Method: MethodPassword, Secret: NewSecret(awkwardPassword),
	}
}

// acceptingLogin returns a Login that succeeds, and a function that signs in and returns what was sent.
func acceptingLogin(t *testing.T) (Login, func(Login) signInRequest) {
	t.Helper()
	requests := make(chan signInRequest, 1)
	login := loginAt(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/session/v1/login-request":
			var body struct{ Data signInRequest }
			if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
				t.Error(err)
			}
			body.Data.query = r.URL.Query()
			requests <- body.Data
		case "/session":
		default:
			t.Errorf("unexpected request to %s", r.URL.Path)
		}
		_, _ = fmt.Fprint(w, `{"success":true,"data":{"token":"t","masterToken":"m","sessionId":1}}`)
	})
	return login, func(l Login) signInRequest {
		t.Helper()
		conn, err := l.Connector("histmig up").Connect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if err := conn.Close(); err != nil {
			t.Fatal(err)
		}
		return <-requests
	}
}

func idToken(serial int32) string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"iss":"https://ci.example.com","sub":"repo:acme/audit","jti":"%d"}`, serial)
	return encode([]byte(`{"alg":"RS256"}`)) + "." + encode(claims) + ".c2ln"
}

func failedSignIn(t *testing.T, login Login, mentions ...string) error {
	t.Helper()
	_, err := login.Connector("").Connect(t.Context())
	if err == nil {
		t.Fatal("signed in")
	}
	for _, want := range mentions {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("error lacks %q: %v", want, err)
		}
	}
	return err
}

func TestSignInSendsNamesAndPasswordUnchangedAndFixesTheSession(t *testing.T) {
	login, signIn := acceptingLogin(t)
	login.Role, login.Warehouse, login.Database, login.Schema = "archiver", "WH", "audit", `"my-audit"`
	got := signIn(login)
	if got.Account != "acme-prod" || got.User != "ci@example.com" || got.Password != awkwardPassword {
		t.Errorf("sent %+v", got)
	}
	for key, want := range map[string]string{
		"roleName": "archiver", "warehouse": "WH", "databaseName": "audit", "schemaName": `"my-audit"`,
	} {
		if got.query.Get(key) != want {
			t.Errorf("%s = %q, want %q", key, got.query.Get(key), want)
		}
	}
	for key, want := range map[string]string{
		"TIMEZONE": `"UTC"`, "AUTOCOMMIT": `"true"`, "QUOTED_IDENTIFIERS_IGNORE_CASE": `"false"`,
		"LOCK_TIMEOUT": `"600"`,
		"QUERY_TAG":    `"histmig up"`, "CLIENT_VALIDATE_DEFAULT_PARAMETERS": "false",
	} {
		if string(got.Parameters[key]) != want {
			t.Errorf("%s = %s, want %s", key, got.Parameters[key], want)
		}
	}
}

func TestTokensTravelUnderTheirOwnAuthenticator(t *testing.T) {
	login, signIn := acceptingLogin(t)
	login.Secret = NewSecret(idToken(1))
	for method, want := range map[Method]string{
		MethodAccessToken: "PROGRAMMATIC_ACCESS_TOKEN", MethodOAuth: "OAUTH",
		MethodWorkloadIdentity: "WORKLOAD_IDENTITY OIDC",
	} {
		login.Method = method
		got := signIn(login)
		if strings.TrimSpace(got.Authenticator+" "+got.Provider) != want || got.Token != idToken(1) {
			t.Errorf("%s sent %+v", method, got)
		}
	}
}

func TestKeyPairSignsAJWTForTheAccountAndUser(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	login, signIn := acceptingLogin(t)
	login.Method, login.Secret = MethodKeyPair, NewKeySecret(key)
	_, err = jwt.Parse(
		signIn(login).Token,
		func(*jwt.Token) (any, error) { return &key.PublicKey, nil },
		jwt.WithSubject(
			"ACME-PROD.CI@EXAMPLE.COM",
		),
		jwt.WithIssuer("ACME-PROD.CI@EXAMPLE.COM."+login.Secret.fingerprint()),
	)
	if err != nil {
		t.Error(err)
	}
}

func TestEachSignInFetchesANewTokenFromGitHub(t *testing.T) {
	var issued atomic.Int32
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer request-token" ||
			r.URL.RawQuery != "api-version=2.0&audience=snowflakecomputing.com" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = fmt.Fprintf(w, `{"value":%q}`, idToken(issued.Add(1)))
	}))
	defer github.Close()
	login, signIn := acceptingLogin(t)
	login.Method = MethodWorkloadIdentity
	var err error
	login.Secret, err = NewGitHubSecret(github.URL+"?api-version=2.0", "request-token", "")
	if err != nil {
		t.Fatal(err)
	}
	sent := signIn(login).Token + " " + signIn(login).Token
	if sent != idToken(1)+" "+idToken(2) {
		t.Errorf("sent %s", sent)
	}
	if got := login.Redact(sent + " request-token"); got != "[redacted] [redacted] [redacted]" {
		t.Errorf("redacted to %q", got)
	}

	login.Secret, err = NewGitHubSecret(github.URL, "stale-request-token", "")
	if err != nil {
		t.Fatal(err)
	}
	_ = failedSignIn(t, login, "HTTP 403", "id-token: write")
}

func TestRefusedSignInExplainsItselfWithoutTheSecret(t *testing.T) {
	for code, next := range map[int]string{390100: "Check the user and the password", 390189: "--role"} {
		login := loginAt(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"success":false,"code":"%d","message":%q}`, code, "Refused "+awkwardPassword)
		})
		err := failedSignIn(t, login, "account acme-prod by password", "Refused [redacted]", next)
		if refusal, ok := errors.AsType[*gosnowflake.SnowflakeError](err); !ok || refusal.Number != code {
			t.Errorf("does not wrap the driver's error: %v", err)
		}
	}
}

func TestRefusedIDTokenShowsWhomItNames(t *testing.T) {
	login := loginAt(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"success":false,"code":"390100","message":"Refused"}`)
	})
	login.Method, login.Secret = MethodWorkloadIdentity, NewSecret(idToken(1))
	_ = failedSignIn(t, login, `ISSUER "https://ci.example.com" and SUBJECT "repo:acme/audit"`)
	login.Secret = NewSecret("opaque-token")
	_ = failedSignIn(t, login, "not a JWT", "--authenticator")
}

func TestWrongAddressIsNamed(t *testing.T) {
	t.Parallel()
	_ = failedSignIn(t, loginAt(t, http.NotFound), "http://127.0.0.1:", "answered HTTP 404", "account identifier")
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	_ = failedSignIn(t, loginAt(t, hangUp), "cannot reach http://127.0.0.1:", "account identifier")
}

func TestCancellingEndsASignIn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	login := loginAt(t, func(http.ResponseWriter, *http.Request) {
		cancel()
		<-release
	})
	if _, err := login.Connector("").Connect(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLoginPrintsNoSecret(t *testing.T) {
	login := Login{Secret: NewSecret(awkwardPassword)}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
		if got := fmt.Sprintf(verb, login); strings.Contains(got, "p@ss") || !strings.Contains(got, "[redacted]") {
			t.Errorf("%s prints %s", verb, got)
		}
	}
}

func TestRedactBlanksASecretInEverySpelling(t *testing.T) {
	got := Login{Secret: NewSecret(awkwardPassword)}.Redact(
		`p@ss/w:rd+%? "x< p@ss/w:rd+%? \"x< p@ss/w:rd+%? \"x\u003c p%40ss%2Fw%3Ard%2B%25%3F+%22x%3C`)
	if got != "[redacted] [redacted] [redacted] [redacted]" {
		t.Error(got)
	}
}

func TestRedactLeavesOutputThatHoldsASecretByChance(t *testing.T) {
	const output = `{"user":"deploy_bot","schema":"AUDIT_2026.HISTORY","rows":1234567,"ok":true,"hint":"Check ` +
		`the password"}`
	for _, secret := range []string{"", "1", "true", "123456", "password", "deploy_bot", "AUDIT_2026"} {
		login := Login{User: "DEPLOY_BOT", Database: "audit_2026", Secret: NewSecret(secret)}
		if got := login.Redact(output); got != output {
			t.Errorf("secret %q gives %s", secret, got)
		}
	}
}

// The test binary imports the driver as histmig does, so starting it shows what the import alone does.
func TestStartingUpWritesNothing(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	child := exec.CommandContext(t.Context(), self, "-test.list=^$")
	child.Env = []string{"HOME=" + home, "TMPDIR=" + home, "GOCOVERDIR=" + t.TempDir()}
	if output, err := child.CombinedOutput(); err != nil || len(output) > 0 {
		t.Errorf("error %v, output %q", err, output)
	}
	if made, err := os.ReadDir(home); err != nil || len(made) > 0 {
		t.Errorf("error %v, made %v", err, made)
	}
}
