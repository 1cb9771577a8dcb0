package connect

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"testing"

	"github.com/youmark/pkcs8"

	"histmig/internal/snowflake"
)

func TestAKeysPassphraseComesFromAVariableOrATerminal(t *testing.T) {
	const passphrase = "hunter2 and more"
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	der, err := pkcs8.MarshalPrivateKey(key, []byte(passphrase), nil)
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	savePrivately(
		t,
		home,
		"rsa_key.p8",
		string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: der})),
	)
	savePrivately(t, home, ".snowflake/connections.toml", "[default]\nprivate_key_path = '~/rsa_key.p8'")
	with := func(passphrase string) Machine {
		return machineWithAccount(
			"HOME="+home,
			"PRIVATE_KEY_PASSPHRASE="+passphrase,
			"SNOWFLAKE_PRIVATE_KEY_RAW=overruled",
		)
	}
	wantLoginError(t, flags{}, with(""), "no passphrase is set")
	wantLoginError(t, flags{}, with("hunter3"), "passphrase is wrong")
	terminal := with("")
	terminal.Prompt = func(string) (string, error) { return passphrase, nil }
	for _, m := range []Machine{with(passphrase), terminal} {
		login := mustLogin(t, flags{}, m)
		if login.Method != snowflake.MethodKeyPair || login.Redact(passphrase) != "[redacted]" {
			t.Errorf("got %v", login)
		}
	}
}

func TestAKeyAndAPathInEachOthersPlaceAreNotRepeated(t *testing.T) {
	for variable, want := range map[string]string{
		"RAW=keys/hunter.p8":                        "A path belongs in --private-key-file",
		"RAW=/run/hunter/key":                       "A path belongs in --private-key-file",
		"FILE=hunter2":                              "the file that SNOWFLAKE_PRIVATE_KEY_FILE names: no such file",
		"FILE=-----BEGIN PRIVATE KEY-----\nhunter2": "put the content in SNOWFLAKE_PRIVATE_KEY_RAW",
	} {
		wantLoginError(t, flags{}, machineWithAccount("SNOWFLAKE_PRIVATE_KEY_"+variable), want)
	}
}
