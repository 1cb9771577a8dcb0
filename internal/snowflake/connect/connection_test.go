package connect

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"histmig/internal/snowflake"
)

type flags map[string]string

func (f flags) get(name string) string { return f[name] }

// machineWith returns a Linux machine without a terminal, whose variables are the NAME=value pairs. The last wins.
func machineWith(pairs ...string) Machine {
	variables := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		variables[name] = value
	}
	return Machine{
		Context: context.Background(),
		GOOS:    "linux",
		Getenv:  func(name string) string { return variables[name] },
	}
}

func machineWithAccount(pairs ...string) Machine {
	return machineWith(append([]string{"SNOWFLAKE_ACCOUNT=acme-prod", "SNOWFLAKE_USER=ci"}, pairs...)...)
}

func savePrivately(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func tryLogin(f flags, m Machine) (snowflake.Login, error) {
	connection, err := ReadConnection(f.get, m)
	if err != nil {
		return snowflake.Login{}, err
	}
	return connection.Login(m)
}

func mustLogin(t *testing.T, f flags, m Machine) snowflake.Login {
	t.Helper()
	login, err := tryLogin(f, m)
	if err != nil {
		t.Fatal(err)
	}
	return login
}

// wantLoginError also checks that the error has a next step, and holds no value that starts with "hunter".
func wantLoginError(t *testing.T, f flags, m Machine, want string) {
	t.Helper()
	_, err := tryLogin(f, m)
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "\n") ||
		strings.Contains(err.Error(), "hunter") {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestConnectionSourcesRankAsInTheSnowflakeCLI(t *testing.T) {
	dir := t.TempDir()
	savePrivately(t, dir, "config.toml", "default_connection_name = 'prod'\n[connections.prod]\nuser = 'config'")
	savePrivately(t, dir, "connections.toml", "[prod]\nrole = 'file'\nwarehouse = 'file'\ndatabase = 'file'\n"+
		"schema = ''\n[dev]\nrole = 'dev'\n[qa]\nrole = 'qa'")
	variables := []string{
		"SNOWFLAKE_HOME=" + dir,
		"SNOWFLAKE_DATABASE=generic",
		"SNOWFLAKE_SCHEMA=generic",
		"SNOWFLAKE_CONNECTIONS_PROD_DATABASE=",
		"SNOWFLAKE_CONNECTIONS_PROD_ROLE=named",
		"SNOWFLAKE_CONNECTIONS_PROD_WAREHOUSE=named",
	}
	c, err := ReadConnection(flags{"role": "flag", "connection": "prod"}.get, machineWith(variables...))
	got := fmt.Sprint([]string{c.values[connUser].text, c.Role, c.Warehouse, c.Database, c.Schema})
	if err != nil || got != "[ flag named file generic]" {
		t.Errorf("got %s, %v", got, err)
	}
	m := machineWith(append(variables, "SNOWFLAKE_DEFAULT_CONNECTION_NAME=dev")...)
	for flag, want := range map[string]string{"": "dev", "qa": "qa"} {
		if c, err := ReadConnection(flags{"connection": flag}.get, m); err != nil || c.Role != want {
			t.Errorf("--connection %q: got %v, %v", flag, c, err)
		}
	}
	wantLoginError(t, flags{"connection": "stage"}, m, `["dev" "prod" "qa"]`)
}

func TestConnectionFileIsFoundWhereEachSystemKeepsIt(t *testing.T) {
	for goos, folder := range map[string]string{
		"linux": ".config/snowflake", "darwin": "Library/Application Support/snowflake",
		"windows": "AppData/Local/snowflake",
	} {
		home := t.TempDir()
		m := machineWith("HOME="+home, "USERPROFILE="+home)
		m.GOOS = goos
		for _, folder := range []string{folder, ".snowflake"} {
			savePrivately(t, home, folder+"/config.toml", "[connections.default]\nrole = '"+folder+"'")
			if c, err := ReadConnection(flags{}.get, m); err != nil || c.Role != folder {
				t.Errorf("%s, %s: got %v, %v", goos, folder, c, err)
			}
		}
	}
}

func TestConnectionFileIsReadAsPeopleSaveIt(t *testing.T) {
	const plain = "[default]\naccount = 'acme-prod'\nuser = 'jose'\npassword = 'hunter2 hunter2'\nport = 8443\n"
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, mark).NewEncoder().String(plain)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, content := range map[string]string{
		"plain":         plain,
		"mark and CRLF": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":        utf16(unicode.LittleEndian, unicode.UseBOM),
		"big-endian":    utf16(unicode.BigEndian, unicode.UseBOM),
		"case and spaces": "[Connections.DEFAULT]\n ACCOUNT=' acme-prod '\nUser='jose '\nPassword='hunter2 hunter2'\n" +
			"Port=' 8443'\nprotocol='HTTPS'\nauthenticator='Snowflake'",
	} {
		t.Run(name, func(t *testing.T) {
			l := mustLogin(t, flags{"config-file": savePrivately(t, t.TempDir(), "c.toml", content)}, machineWith())
			got := l.Redact(fmt.Sprintf("%s %s://%s:%d hunter2 hunter2", l.User, l.Protocol, l.Host, l.Port))
			if got != "jose https://acme-prod.snowflakecomputing.com:8443 [redacted]" {
				t.Error(got)
			}
		})
	}
}

func TestBrokenConnectionFileIsLocatedWithoutShowingAValue(t *testing.T) {
	for content, want := range map[string]string{
		"[\x00a\x00]\x00": "UTF-16 with no byte-order mark",
		"[default]\nuser = 'a'\npassword = hunter2\n":       "c.toml\": line 3",
		"[default]\npassword = \"hunter\\q\"\n":             "c.toml\": line 2",
		"[default]\npassword = ['hunter2']\n":               "Put its value in quotes",
		"[default]\npassword = 'hunter\xe9'\n":              "as UTF-8",
		"[default]\npassword='hunter1'\nPASSWORD='hunter2'": "sets password twice",
		"[default]\npassword\u00a0= 'hunter2'\n":            "plain spaces",
		"```toml\n[default]\n```\n":                         "line 1 is not valid",
		"password = 'hunter2'\n":                            "under a line [default]",
	} {
		wantLoginError(t, flags{"config-file": savePrivately(t, t.TempDir(), "c.toml", content)}, machineWith(), want)
	}
}

func TestLikelyConnectionMistakesAreWarnedOf(t *testing.T) {
	dir := t.TempDir()
	path := savePrivately(t, dir, "connections.toml",
		"role='r'\n[default]\naccount='acme-prod'\npassword='hunter2'\nwarehose='w'\nsecondary_roles='ALL'\n"+
			"passcode='1'\nproxy_host='p'")
	if err := os.Chmod(path, 0o644); err != nil {
		t.Fatal(err)
	}
	var warnings []string
	m := machineWith("SNOWFLAKE_HOME=" + dir)
	m.Warn = func(text string) { warnings = append(warnings, text) }
	c, err := ReadConnection(flags{}.get, m)
	if err != nil || len(warnings) != 6 {
		t.Fatalf("got %q, %v", warnings, err)
	}
	for i, want := range []string{
		`"role" in`, `"passcode" of`, `"proxy_host" of`, `"secondary_roles" of`, `"warehose" of`, "chmod 600",
	} {
		if !strings.Contains(warnings[i], want) {
			t.Errorf("%q lacks %q", warnings[i], want)
		}
	}
	if printed := fmt.Sprintf("%+v %#v %s", c, c, warnings); strings.Contains(printed, "hunter2") {
		t.Error(printed)
	}
}

func TestADefaultConnectionNeverOverrulesTheAccountThatWasAskedFor(t *testing.T) {
	dir := t.TempDir()
	savePrivately(t, dir, "config.toml",
		"default_connection_name='prod'\n[connections.prod]\naccount='acme-prod'\nhost='prod.example'\nschema='S'")
	for _, c := range []struct {
		given          flags
		variable, says string
	}{
		{flags{}, "SNOWFLAKE_ACCOUNT=acme-test", "SNOWFLAKE_ACCOUNT and account of"},
		{flags{}, "SNOWFLAKE_SCHEMA=T", "SNOWFLAKE_SCHEMA and schema of"},
		{flags{"account": "acme-test"}, "SNOWFLAKE_SCHEMA=S", "--account names another account"},
		{flags{}, "SNOWFLAKE_ACCOUNT=ACME-PROD", "<nil>"},
		{flags{"connection": "prod"}, "SNOWFLAKE_ACCOUNT=acme-test", "<nil>"},
		{flags{"schema": "U"}, "SNOWFLAKE_SCHEMA=T", "<nil>"},
	} {
		_, err := ReadConnection(c.given.get, machineWith("SNOWFLAKE_HOME="+dir, c.variable))
		if !strings.HasPrefix(fmt.Sprint(err), c.says) {
			t.Errorf("%v with %s: got %v, want %q", c.given, c.variable, err, c.says)
		}
	}
}

func TestHostKeepsTheAccountsSuffixAndTheNameDropsIt(t *testing.T) {
	for want, given := range map[string]flags{
		"acme-prod https://acme-prod.snowflakecomputing.com:443": {"account": "acme-prod"},
		"xy12345 https://xy12345.ap-northeast-1.aws.snowflakecomputing.com:443": {
			"account": "xy12345.ap-northeast-1.aws",
		},
		"xy12345 https://xy12345.eu-west-1.privatelink.snowflakecomputing.com:443": {
			"account": "xy12345.eu-west-1.privatelink",
		},
		"xy12345 https://xy12345.cn-northwest-1.aws.snowflakecomputing.cn:443": {
			"account": "xy12345.cn-northwest-1.aws",
		},
		"ACME-PROD https://acme-prod.snowflakecomputing.com:443": {
			"account": "https://ACME-PROD.snowflakecomputing.com/console#/",
		},
		"a http://localhost:8080": {"account": "a", "host": "http://localhost:8080/"},
		"a http://[::1]:8080":     {"account": "a", "host": "::1", "port": "8080", "protocol": "http"},
	} {
		l := mustLogin(t, given, machineWithAccount("SNOWFLAKE_PASSWORD=hunter2"))
		if got := fmt.Sprintf("%s %s://%s:%d", l.Account, l.Protocol, l.Host, l.Port); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestUnusableConnectionSettingsAreRefusedWithARemedy(t *testing.T) {
	for variables, want := range map[string]string{
		"ACCOUNT=":                                 "no Snowflake account",
		"ACCOUNT=ci:hunter2@acme-prod":             "SNOWFLAKE_ACCOUNT is not an account identifier",
		"ACCOUNT=ACME.PROD":                        "needs a hyphen",
		"ACCOUNT=https://app.snowflake.com/a/b":    "not an account's own",
		"PORT=65536":                               "SNOWFLAKE_PORT gives no valid port",
		"PROTOCOL=http":                            "unencrypted",
		"HOST=http://127.0.0.1.example.com":        "unencrypted",
		"PROTOCOL=ftp":                             "other than https",
		"PASSWORD=":                                "no key, token or password",
		"USER= PASSWORD=hunter2":                   "needs a user",
		"TOKEN=hunter2":                            "of which kind",
		"AUTHENTICATOR=okta":                       "Use snowflake_jwt",
		"AUTHENTICATOR=snowflake":                  "no password",
		"AUTHENTICATOR=snowflake_jwt":              "needs a private key",
		"AUTHENTICATOR=oauth":                      "needs a token",
		"AUTHENTICATOR=oauth TOKEN_FILE=eyJhunter": "put the content in SNOWFLAKE_TOKEN",
		"AUTHENTICATOR=externalbrowser":            "needs a person at a terminal",
		"AUTHENTICATOR=workload_identity":          "id-token: write",
		"WORKLOAD_IDENTITY_PROVIDER=aws":           "Set it to OIDC",
	} {
		pairs := strings.Fields("SNOWFLAKE_" + strings.ReplaceAll(variables, " ", " SNOWFLAKE_"))
		wantLoginError(t, flags{}, machineWithAccount(pairs...), want)
	}
}

func TestAuthenticatorChoosesTheMethodAndItsSecret(t *testing.T) {
	const secret = "hunter2-hunter2"
	file := "SNOWFLAKE_TOKEN_FILE_PATH=" + savePrivately(t, t.TempDir(), "token", "\ufeff"+secret+"\r\n")
	for _, test := range []struct {
		authenticator, variable string
		want                    snowflake.Method
	}{
		{"", "SNOWFLAKE_PASSWORD=" + secret + "\n", snowflake.MethodPassword},
		{"PROGRAMMATIC_ACCESS_TOKEN", "SNOWFLAKE_TOKEN=" + secret, snowflake.MethodAccessToken},
		{"programmatic_access_token", "SNOWFLAKE_PASSWORD=" + secret, snowflake.MethodAccessToken},
		{"username_password_mfa", "SNOWFLAKE_PASSWORD=" + secret, snowflake.MethodMFA},
		{"OAuth", file, snowflake.MethodOAuth},
		{"workload_identity", file, snowflake.MethodWorkloadIdentity},
	} {
		login := mustLogin(t, flags{"authenticator": test.authenticator}, machineWithAccount(test.variable))
		if login.Method != test.want || login.Redact(secret) != "[redacted]" ||
			login.Interactive() != (test.want == snowflake.MethodMFA) {
			t.Errorf("%q: got %v", test.authenticator, login)
		}
	}
	m := machineWithAccount()
	m.Prompt = func(string) (string, error) { return "", nil }
	if !mustLogin(t, flags{"authenticator": "externalbrowser"}, m).Interactive() {
		t.Error("browser sign-in is not interactive")
	}
}
