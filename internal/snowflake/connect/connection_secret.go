package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/rsakey"
	"histmig/internal/userfile"
)

// readSecretFile reads the file that a setting names. inline is the variable that takes the content instead.
// The error does not repeat the setting's value, which may be the secret itself.
func readSecretFile(path connValue, inline string, m Machine) ([]byte, error) {
	data, err := userfile.Bytes(m.expandHome(path.text))
	if err != nil {
		return nil, fmt.Errorf("cannot read the file that %s names: %w\nGive a path there, or put the content in %s", path.origin, err, inline)
	}
	return data, nil
}

// keySecret loads the private key, and decrypts it if need be.
func (v connValues) keySecret(m Machine) (secret *snowflake.Secret, err error) {
	data, place, advice := []byte(v[connKeyText].text), v[connKeyText].origin, "\nA path belongs in --private-key-file or SNOWFLAKE_PRIVATE_KEY_FILE"
	switch {
	case !v.hasKey():
		return nil, errors.New("signing in by key pair needs a private key\nPass --private-key-file or set SNOWFLAKE_PRIVATE_KEY_RAW")
	case v.has(connKeyText) && v.has(connKeyFile):
		return nil, fmt.Errorf("both %s and %s give a private key\nRemove one", place, v[connKeyFile].origin)
	case v.has(connKeyFile):
		if data, err = readSecretFile(v[connKeyFile], "SNOWFLAKE_PRIVATE_KEY_RAW", m); err != nil {
			return nil, err
		}
		place, advice = fmt.Sprintf("%q", v[connKeyFile].text), ""
	}
	passphrase := v[connPassphrase].text
	key, err := rsakey.Private(data, passphrase)
	if errors.Is(err, rsakey.ErrLocked) && m.Prompt != nil {
		if passphrase, err = m.Prompt("Passphrase for the private key: "); err != nil {
			return nil, fmt.Errorf("cannot read the passphrase: %w", err)
		}
		key, err = rsakey.Private(data, passphrase)
	}
	if errors.Is(err, rsakey.ErrDamaged) {
		err = fmt.Errorf("%w%s", err, advice)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the private key in %s: %w", place, err)
	}
	secret = snowflake.NewKeySecret(key)
	secret.Hide(passphrase)
	return secret, nil
}

// tokenSecret reads a token file now, to fail early, and again for each sign-in, since platforms rotate it.
func (v connValues) tokenSecret(m Machine) (*snowflake.Secret, error) {
	if v.has(connToken) {
		return snowflake.NewSecret(v[connToken].text), nil
	}
	path := v[connTokenFile]
	read := func(context.Context) (string, error) {
		data, err := readSecretFile(path, "SNOWFLAKE_TOKEN", m)
		if words := strings.Fields(savedText(data)); len(words) == 1 {
			return words[0], nil
		}
		return "", cmp.Or(err, fmt.Errorf("%q, named by %s, is empty or holds more than a token\nPut the token alone in it", path.text, path.origin))
	}
	first, err := read(context.Background())
	if info, _ := os.Stat(m.expandHome(path.text)); info == nil || !info.Mode().IsRegular() {
		return snowflake.NewSecret(first), err // a pipe can be read only once
	}
	secret := snowflake.NewFetchedSecret(read)
	secret.Hide(first)
	return secret, err
}
