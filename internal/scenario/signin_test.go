//go:build cgo

package scenario_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/youmark/pkcs8"

	"histmig/internal/scenario/rig"
	"histmig/internal/snowsim"
	"histmig/internal/snowsim/params"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, r *rig.Rig, name, content string) string {
	t.Helper()
	path := filepath.Join(r.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func toPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func TestEachWayOfSigningIn(t *testing.T) {
	t.Parallel()
	const issuer, subject, passphrase, password = "https://issuer.example", "repo:acme/audit:ref:refs/heads/main",
		"open sesame 42", "p@ss/w:rd+%? x"
	r := rig.New(t, snowsim.Options{Arrow: true})
	key, stranger := must(rsa.GenerateKey(rand.Reader, 2048)), must(rsa.GenerateKey(rand.Reader, 2048))
	write(t, r, "ci.pub", toPEM("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(&key.PublicKey))))
	r.Script(r.Histmig("grants", "--public-key-file", "ci.pub", "--oidc-issuer", issuer, "--oidc-subject", subject,
		"--oidc-audience", "snowflakecomputing.com").Stdout)
	r.Script(`CREATE USER "ci@example.com" PASSWORD = '` + password +
		`'; GRANT ROLE HISTMIG_DEPLOYER TO USER "ci@example.com"`)
	r.TrustIssuer(issuer, &key.PublicKey)

	der := must(x509.MarshalPKCS8PrivateKey(key))
	plain, bare := toPEM("PRIVATE KEY", der), base64.StdEncoding.EncodeToString(der)
	plainFile := write(t, r, "plain.p8", plain)
	encryptedFile := write(t, r, "encrypted.p8",
		toPEM("ENCRYPTED PRIVATE KEY", must(pkcs8.MarshalPrivateKey(key, []byte(passphrase), nil))))
	pat, oauth := must(r.IssuePAT("HISTMIG_CI", time.Hour)), must(r.IssueOAuthToken("HISTMIG_CI", time.Hour))
	idToken := func(signer *rsa.PrivateKey) string {
		return must(jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer: issuer, Subject: subject, Audience: []string{"snowflakecomputing.com"},
			ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour)),
		}).SignedString(signer))
	}
	actions := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter,
		_ *http.Request) {
		fmt.Fprintf(w, `{"value": %q}`, idToken(key))
	}))
	defer actions.Close()
	write(t, r, "cli/connections.toml",
		fmt.Sprintf("\ufeff[ci]\r\nAuthenticator = \"snowflake_jwt\"\r\nprivate_key_file = '%s'\r\n", encryptedFile))
	fromFile := []string{"SNOWFLAKE_HOME=" + filepath.Join(r.Dir, "cli"), "SNOWFLAKE_DEFAULT_CONNECTION_NAME=ci"}
	oidc := []string{"SNOWFLAKE_AUTHENTICATOR=WORKLOAD_IDENTITY", "SNOWFLAKE_WORKLOAD_IDENTITY_PROVIDER=OIDC"}
	base := slices.Concat(r.Vars,
		[]string{"SNOWFLAKE_USER=HISTMIG_CI", "SNOWFLAKE_PASSWORD=", "SNOWFLAKE_ROLE=histmig_deployer"})

	for _, c := range []struct {
		name string
		vars []string
		code int
		says string
	}{
		{"key file", []string{"SNOWFLAKE_PRIVATE_KEY_FILE=" + plainFile}, 0, ""},
		{"key as PEM", []string{"SNOWFLAKE_PRIVATE_KEY_RAW=" + plain}, 0, ""},
		{"key with literal line breaks", []string{"SNOWFLAKE_PRIVATE_KEY_RAW=" + strings.ReplaceAll(plain, "\n", `\n`)},
			0, ""},
		{"key with CRLF", []string{"SNOWFLAKE_PRIVATE_KEY_RAW=" + strings.ReplaceAll(plain, "\n", "\r\n")}, 0, ""},
		{"key as bare base64", []string{"SNOWFLAKE_PRIVATE_KEY_RAW=" + bare}, 0, ""},
		{"path where the key belongs", []string{"SNOWFLAKE_PRIVATE_KEY_RAW=" + plainFile}, 2, "PRIVATE_KEY_FILE"},
		{"another key", []string{"SNOWFLAKE_PRIVATE_KEY_RAW=" +
			toPEM("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(stranger)))}, 1, "JWT token is invalid"},
		{"encrypted key", append(fromFile, "PRIVATE_KEY_PASSPHRASE="+passphrase), 0, ""},
		{"wrong passphrase", append(fromFile, "PRIVATE_KEY_PASSPHRASE=open barley 42"), 2, "passphrase"},
		{"no passphrase", fromFile, 2, "PRIVATE_KEY_PASSPHRASE"},
		{"access token", []string{"SNOWFLAKE_AUTHENTICATOR=programmatic_access_token", "SNOWFLAKE_TOKEN=" + pat}, 0,
			""},
		{"wrong access token", []string{"SNOWFLAKE_AUTHENTICATOR=programmatic_access_token",
			"SNOWFLAKE_TOKEN=" + oauth}, 1, "token is invalid"},
		{"OAuth", []string{"SNOWFLAKE_AUTHENTICATOR=oauth",
			"SNOWFLAKE_TOKEN_FILE_PATH=" + write(t, r, "token", oauth+"\n")}, 0, ""},
		{"OIDC token", append(oidc, "SNOWFLAKE_TOKEN="+idToken(key)), 0, ""},
		{"OIDC from GitHub", append(oidc, "ACTIONS_ID_TOKEN_REQUEST_URL="+actions.URL,
			"ACTIONS_ID_TOKEN_REQUEST_TOKEN=request-token-1"), 0, ""},
		{"OIDC by another signer", append(oidc, "SNOWFLAKE_TOKEN="+idToken(stranger)), 1, "cannot sign in"},
		{"password", []string{"SNOWFLAKE_USER=ci@example.com", "SNOWFLAKE_PASSWORD=" + password}, 0, ""},
		{"second factor", []string{"SNOWFLAKE_USER=ci@example.com", "SNOWFLAKE_PASSWORD=" + password,
			"SNOWFLAKE_AUTHENTICATOR=username_password_mfa"}, 0, ""},
		{"wrong password", []string{"SNOWFLAKE_USER=ci@example.com", "SNOWFLAKE_PASSWORD=" + password + "!"}, 1,
			"Incorrect username or password"},
		{"browser with no terminal", []string{"SNOWFLAKE_AUTHENTICATOR=externalbrowser"}, 2, "terminal"},
	} {
		r.Vars = slices.Concat(base, c.vars)
		out := r.Start("up", "--dry-run", "--verbose").Wait()
		if out.Code != c.code || !strings.Contains(out.Stderr, c.says) {
			t.Errorf("%s: exit %d, want %d and %q:\n%s", c.name, out.Code, c.code, c.says, out.Stderr)
		}
		for _, secret := range []string{bare[64:100], passphrase, password, "ci@example.com", pat, oauth, "eyJ",
			"request-token-1"} {
			if strings.Contains(out.Stdout+out.Stderr, secret) {
				t.Errorf("%s: the output holds %s", c.name, secret)
			}
		}
	}
}

func TestRoleWarehouseAndParametersReachEverySession(t *testing.T) {
	t.Parallel()
	r := rig.New(t, snowsim.Options{Arrow: true})
	r.Script(`CREATE WAREHOUSE "small wh"`)
	r.Histmig("up", "--to", "1", "--warehouse", `"small wh"`, "--role", "accountadmin")
	logins := slices.DeleteFunc(r.Requests(),
		func(request snowsim.Request) bool { return request.Kind != snowsim.KindLogin })
	if len(logins) < 2 {
		t.Fatalf("%d sign-ins; the lock needs a session of its own", len(logins))
	}
	for _, login := range logins {
		if login.Role != "ACCOUNTADMIN" || login.Warehouse != "small wh" ||
			!slices.Contains(login.Parameters, params.Setting{Name: "QUERY_TAG", Value: "histmig up"}) ||
			!slices.Contains(login.Parameters, params.Setting{Name: "TIMESTAMP_INPUT_FORMAT", Value: "AUTO"}) ||
			!slices.Contains(login.Parameters, params.Setting{Name: "LOCK_TIMEOUT", Value: "600"}) {
			t.Fatalf("signed in with role %s, warehouse %s and %v", login.Role, login.Warehouse, login.Parameters)
		}
	}
}

func TestAnAudienceTiesATokenToOneAccount(t *testing.T) {
	t.Parallel()
	const issuer, subject, audience = "https://issuer.example", "repo:acme@12/audit@34:environment:prod",
		"https://acme-prod.snowflakecomputing.com"
	r, key := rig.New(t, snowsim.Options{}), must(rsa.GenerateKey(rand.Reader, 2048))
	r.Script(r.Histmig("grants", "--oidc-issuer", issuer, "--oidc-subject", subject, "--oidc-audience",
		audience).Stdout)
	r.TrustIssuer(issuer, &key.PublicKey)
	idToken := func(audience string, life time.Duration) string {
		return must(jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer: issuer, Subject: subject, Audience: []string{audience}, IssuedAt: jwt.NewNumericDate(time.Now()),
			ExpiresAt: jwt.NewNumericDate(time.Now().Add(life)),
		}).SignedString(key))
	}
	actions := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, `{"value": %q}`, idToken(request.FormValue("audience"), time.Hour))
	}))
	defer actions.Close()
	base := slices.Concat(r.Vars, []string{
		"SNOWFLAKE_USER=HISTMIG_CI", "SNOWFLAKE_ROLE=HISTMIG_READER", "SNOWFLAKE_AUTHENTICATOR=workload_identity",
		"ACTIONS_ID_TOKEN_REQUEST_URL=" + actions.URL, "ACTIONS_ID_TOKEN_REQUEST_TOKEN=request-token-1",
	})
	for _, c := range []struct {
		audience, token, says string
		code                  int
	}{
		{audience, "", "", 0},
		{"", "", `allows the audience "snowflakecomputing.com"`, 1},
		{audience, idToken("other", time.Hour), `is for the audience "other"`, 1},
		{audience, idToken(audience, -time.Hour), "give the job a timeout", 1},
	} {
		r.Vars = slices.Concat(base, []string{"SNOWFLAKE_OIDC_AUDIENCE=" + c.audience, "SNOWFLAKE_TOKEN=" + c.token})
		if out := r.Exits(c.code, "status"); !strings.Contains(out.Stderr, c.says) {
			t.Errorf("want %q in:\n%s", c.says, out.Stderr)
		}
	}
}

func TestAFilesNameStaysTextInErrorsAndInJSON(t *testing.T) {
	t.Parallel()
	r, name := rig.New(t, snowsim.Options{}), "a\n::error::b##[error]\u009b\u202e"
	write(t, r, "local/"+name+".up.sql", "SELECT 1;")
	for _, flags := range [][]string{{"--dir", "local"}, {"--dir", name}, {"--settings", name},
		{"--config-file", name}} {
		out := r.Exits(2, append([]string{"status", "--json"}, flags...)...)
		if all := out.Stdout + out.Stderr; strings.Contains(all, "\n::") || strings.Contains(all, "##[") ||
			strings.ContainsAny(all, "\u009b\u202e") {
			t.Errorf("%q:\n%s", flags, all)
		}
	}
}
