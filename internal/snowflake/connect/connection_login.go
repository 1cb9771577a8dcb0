package connect

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"histmig/internal/snowflake"
)

// Login checks that the settings suffice to sign in, and loads the secret. It may prompt, and does not connect.
func (c Connection) Login(m Machine) (snowflake.Login, error) {
	login := snowflake.Login{
		User:      c.values[connUser].text,
		Role:      c.Role,
		Warehouse: c.Warehouse,
		Database:  c.Database,
		Schema:    c.Schema,
		Audience:  c.Audience,
		Warn:      m.Warn,
	}
	err := c.values.address(&login)
	if err != nil {
		return snowflake.Login{}, err
	}
	login.Method, err = c.values.method()
	if err != nil {
		return snowflake.Login{}, err
	}
	if login.User == "" && needsUser(login.Method) {
		return snowflake.Login{}, fmt.Errorf("signing in by %s needs a user\n"+
			"Pass --user or set SNOWFLAKE_USER", login.Method)
	}
	login.Secret, err = c.values.secret(login.Method, m)
	if err != nil {
		return snowflake.Login{}, err
	}
	for _, field := range []connField{connPassword, connToken, connPassphrase, connKeyText} {
		login.Secret.Hide(c.values[field].text)
	}
	return login, nil
}

// needsUser is false where a token or a browser names the user.
func needsUser(method snowflake.Method) bool {
	return method == snowflake.MethodPassword || method == snowflake.MethodMFA || method == snowflake.MethodKeyPair
}

func (v connValues) hasKey() bool   { return v.has(connKeyText, connKeyFile) }
func (v connValues) hasToken() bool { return v.has(connToken, connTokenFile) }

func (v connValues) method() (snowflake.Method, error) {
	switch strings.ReplaceAll(strings.ToLower(v[connAuthenticator].text), "-", "_") {
	case "":
		return v.impliedMethod()
	case "snowflake":
		// Snowflake's default, so files hold it beside a key too.
		if v.hasKey() && !v.has(connPassword) {
			return snowflake.MethodKeyPair, nil
		}
		return snowflake.MethodPassword, nil
	case "username_password_mfa":
		return snowflake.MethodMFA, nil
	case "snowflake_jwt":
		return snowflake.MethodKeyPair, nil
	case "programmatic_access_token":
		return snowflake.MethodAccessToken, nil
	case "oauth":
		return snowflake.MethodOAuth, nil
	case "workload_identity":
		return snowflake.MethodWorkloadIdentity, nil
	case "externalbrowser":
		return snowflake.MethodBrowser, nil
	}
	return "", fmt.Errorf("%s is not an authenticator that histmig supports\n"+
		"Use snowflake_jwt, workload_identity, programmatic_access_token, oauth, externalbrowser, "+
		"username_password_mfa, or snowflake for a password",
		v[connAuthenticator].origin)
}

func (v connValues) impliedMethod() (snowflake.Method, error) {
	switch {
	case v.hasKey():
		return snowflake.MethodKeyPair, nil
	case v.has(connProvider):
		return snowflake.MethodWorkloadIdentity, nil
	case v.has(connPassword):
		return snowflake.MethodPassword, nil
	case v.hasToken():
		return "", fmt.Errorf("%s gives a token, but nothing says of which kind\n"+
			"Set --authenticator or SNOWFLAKE_AUTHENTICATOR to programmatic_access_token, oauth or workload_identity",
			cmp.Or(v[connToken].origin, v[connTokenFile].origin))
	}
	return "", errors.New("no key, token or password is set\n" +
		"Pass --private-key-file, set SNOWFLAKE_PRIVATE_KEY_RAW, " +
		"or pass --authenticator with workload_identity (in CI) or externalbrowser (in person)")
}

func (v connValues) secret(method snowflake.Method, m Machine) (*snowflake.Secret, error) {
	switch {
	case method == snowflake.MethodBrowser && m.Prompt == nil:
		return nil, errors.New("signing in by browser needs a person at a terminal\n" +
			"Use a key pair (--authenticator snowflake_jwt) or --authenticator workload_identity")
	case method == snowflake.MethodBrowser:
		return snowflake.NewSecret(""), nil
	case method == snowflake.MethodKeyPair:
		return v.keySecret(m)
	case method == snowflake.MethodWorkloadIdentity:
		return v.identitySecret(m)
	case method == snowflake.MethodPassword, method == snowflake.MethodMFA:
		return v.passwordSecret(m)
	case v.hasToken():
		return v.tokenSecret(m)
	case method == snowflake.MethodAccessToken && v.has(connPassword):
		return snowflake.NewSecret(strings.TrimSpace(v[connPassword].text)), nil
	}
	return nil, fmt.Errorf("signing in by %s needs a token\nSet SNOWFLAKE_TOKEN or pass --token-file", method)
}

func (v connValues) passwordSecret(m Machine) (*snowflake.Secret, error) {
	password := v[connPassword].text
	if password == "" && m.Prompt != nil {
		var err error
		password, err = m.Prompt("Password for " + v[connUser].text + ": ")
		if err != nil {
			return nil, fmt.Errorf("cannot read the password: %w", err)
		}
	}
	if password == "" {
		return nil, errors.New("no password is set\nSet SNOWFLAKE_PASSWORD, or choose another --authenticator")
	}
	return snowflake.NewSecret(password), nil
}

func (v connValues) identitySecret(m Machine) (*snowflake.Secret, error) {
	if v.has(connProvider) && !strings.EqualFold(v[connProvider].text, "OIDC") {
		return nil, fmt.Errorf("%s is not OIDC, the one provider that histmig supports: "+
			"it asks no cloud's metadata service\n"+
			"Set it to OIDC and give the platform's ID token in SNOWFLAKE_TOKEN or --token-file, or use a key pair",
			v[connProvider].origin)
	}
	if v.hasToken() {
		return v.tokenSecret(m)
	}
	requestURL := m.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL")
	requestToken := m.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN")
	if requestURL == "" || requestToken == "" {
		return nil, errors.New("signing in by OIDC workload identity needs an ID token\n" +
			"On GitHub Actions, give the job the permission id-token: write; " +
			"elsewhere set SNOWFLAKE_TOKEN or pass --token-file")
	}
	return snowflake.NewGitHubSecret(requestURL, requestToken, v[connAudience].text)
}
