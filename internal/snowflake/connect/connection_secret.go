package connect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"histmig/internal/snowflake"
	"histmig/internal/snowflake/rsakey"
	"histmig/internal/userfile"
)

// readSecretFile reads the file that a setting names. inline is the variable that takes the content instead.
// The error does not repeat the setting's value, which may be the secret itself.
func readSecretFile(ctx context.Context, path connValue, inline string, m Machine) ([]byte, error) {
	data, err := userfile.Bytes(ctx, m.expandHome(path.text))
	if err != nil {
		return nil, fmt.Errorf("cannot read the file that %s names: %w\n"+
			"Give a path there, or put the content in %s", path.origin, err, inline)
	}
	return data, nil
}

// keySecret loads the private key, and decrypts it if need be.
func (v connValues) keySecret(m Machine) (*snowflake.Secret, error) {
	data, place, err := v.keyData(m)
	if err != nil {
		return nil, err
	}
	passphrase := v[connPassphrase].text
	key, err := rsakey.Private(data, passphrase)
	if errors.Is(err, rsakey.ErrLocked) && m.Prompt != nil {
		passphrase, err = m.Prompt("Passphrase for the private key: ")
		if err != nil {
			return nil, fmt.Errorf("cannot read the passphrase: %w", err)
		}
		key, err = rsakey.Private(data, passphrase)
	}
	if errors.Is(err, rsakey.ErrDamaged) && v.has(connKeyText) {
		err = fmt.Errorf("%w\nA path belongs in --private-key-file or SNOWFLAKE_PRIVATE_KEY_FILE", err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the private key in %s: %w", place, err)
	}
	secret := snowflake.NewKeySecret(key)
	secret.Hide(passphrase)
	return secret, nil
}

// keyData returns the private key as it was given, and for messages where it is.
func (v connValues) keyData(m Machine) (data []byte, place string, err error) {
	text, file := v[connKeyText], v[connKeyFile]
	switch {
	case v.has(connKeyText) && v.has(connKeyFile):
		return nil, "", fmt.Errorf("both %s and %s give a private key\nRemove one", text.origin, file.origin)
	case v.has(connKeyText):
		return []byte(text.text), text.origin, nil
	case v.has(connKeyFile):
		data, err = readSecretFile(m.Context, file, "SNOWFLAKE_PRIVATE_KEY_RAW", m)
		return data, strconv.Quote(file.text), err
	}
	return nil, "", errors.New("signing in by key pair needs a private key\n" +
		"Pass --private-key-file or set SNOWFLAKE_PRIVATE_KEY_RAW")
}

// tokenSecret reads a token file now, to fail early, and again for each sign-in, since platforms rotate it.
func (v connValues) tokenSecret(m Machine) (*snowflake.Secret, error) {
	if v.has(connToken) {
		return snowflake.NewSecret(v[connToken].text), nil
	}
	path := v[connTokenFile]
	first, err := readToken(m.Context, path, m)
	if err != nil {
		return nil, err
	}
	if !isRegularFile(m.expandHome(path.text)) {
		return snowflake.NewSecret(first), nil // a pipe can be read only once
	}
	secret := snowflake.NewFetchedSecret(func(ctx context.Context) (string, error) { return readToken(ctx, path, m) })
	secret.Hide(first)
	return secret, nil
}

func readToken(ctx context.Context, path connValue, m Machine) (string, error) {
	data, err := readSecretFile(ctx, path, "SNOWFLAKE_TOKEN", m)
	if err != nil {
		return "", err
	}
	text, err := userfile.Text(data)
	if err != nil {
		return "", fmt.Errorf("cannot read the file that %s names: %w", path.origin, err)
	}
	words := strings.Fields(text)
	if len(words) != 1 {
		return "", fmt.Errorf("%q, named by %s, is empty or holds more than a token\n"+
			"Put the token alone in it", path.text, path.origin)
	}
	return words[0], nil
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
