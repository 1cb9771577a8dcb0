// Package rsakey reads the halves of a key pair, in the forms that files and secret stores give them.
// No error holds any of a key.
package rsakey

import (
	"bytes"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"histmig/internal/userfile"
)

const (
	// largest is well above the 9 KB of a 16,384-bit key. Checking a key takes time that grows with the cube of its
	// size.
	largest = 16 << 10

	publicAdvice = "Make the public key with: openssl rsa -in rsa_key.p8 -pubout -out rsa_key.pub"
)

// ErrDamaged is the error for what is no key in any known form.
var ErrDamaged = errors.New("it is not a PEM or base64 key, or is cut short\n" +
	"Give all of it, from the BEGIN line to the END line")

var (
	errOpenSSH = errors.New("it is in OpenSSH's format\nConvert a copy with: ssh-keygen -p -m PKCS8 -f COPY")
	errPKCS12  = errors.New("it is a PKCS#12 bundle (.p12 or .pfx)\n" +
		"Take the key out with: openssl pkcs12 -in BUNDLE -nocerts -out rsa_key.p8")
)

// armour matches PEM whose line breaks may have become spaces, or gone, on the way through a secret store.
var armour = regexp.MustCompile(
	`-----BEGIN ([A-Z ]+)-----\s*(?:Proc-Type:\s*4,ENCRYPTED\s*DEK-Info:\s*(\S+))?([^-]*)-----END `)

// unwrap takes off the text encoding: PEM, bare base64, base64 of PEM, or none.
func unwrap(data []byte) (*pem.Block, error) {
	block, err := decode(data)
	switch {
	case err != nil:
		return nil, err
	case isPKCS12(block.Bytes):
		return nil, errPKCS12
	case len(block.Bytes) > largest:
		return nil, ErrDamaged
	}
	return block, nil
}

func decode(data []byte) (*pem.Block, error) {
	if isDER(data) {
		return &pem.Block{Bytes: data}, nil
	}
	text, err := userfile.Text(data)
	if err != nil {
		return nil, err
	}
	text = strings.NewReplacer(`\\n`, "\n", `\n`, "\n", `\r`, "\n", "\u00a0", " ").Replace(text)
	block, body := chooseBlock(text)
	body = strings.Join(strings.Fields(body), "")
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(body, "="))
	if err != nil {
		return nil, ErrDamaged
	}
	if bytes.Contains(decoded, []byte("-----BEGIN ")) {
		return decode(decoded)
	}
	block.Bytes = decoded
	return block, nil
}

// chooseBlock returns the first private key in text, or else its first block, with the base64 still to be decoded.
// Text with no block is all body.
func chooseBlock(text string) (block *pem.Block, body string) {
	matches := armour.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		return &pem.Block{}, strings.Trim(text, "\"' \t\n")
	}
	private := slices.IndexFunc(matches, func(match []string) bool { return isPrivate(&pem.Block{Type: match[1]}) })
	chosen := matches[max(private, 0)]
	block = &pem.Block{Type: chosen[1]}
	if chosen[2] != "" {
		block.Headers = map[string]string{"DEK-Info": chosen[2]}
	}
	return block, chosen[3]
}

// isDER looks for the start of a SEQUENCE of over 127 bytes, which no text has.
func isDER(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0x30, 0x81}) || bytes.HasPrefix(data, []byte{0x30, 0x82})
}

func isPKCS12(der []byte) bool {
	var bundle struct{ Version int }
	_, err := asn1.Unmarshal(der, &bundle)
	return err == nil && bundle.Version == 3 // a key's is 0 or 1
}

func isPrivate(block *pem.Block) bool { return strings.HasSuffix(block.Type, "PRIVATE KEY") }

// Public returns a public key as ALTER USER takes it.
func Public(data []byte) (string, error) {
	block, err := unwrap(data)
	if errors.Is(err, ErrDamaged) {
		return "", errNotPublic
	}
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, publicAdvice)
	}
	_, err = parsePlain(block.Bytes)
	if err == nil || isPrivate(block) {
		return "", errors.New("this is a private key, which must stay secret\n" + publicAdvice)
	}
	key, err := parsePublic(block.Bytes)
	if err != nil {
		return "", errNotPublic
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	return base64.StdEncoding.EncodeToString(der), err
}

var errNotPublic = errors.New("this is not an RSA public key in PEM, DER or base64\n" + publicAdvice)

func parsePublic(der []byte) (*rsa.PublicKey, error) {
	parsed, _ := x509.ParsePKIXPublicKey(der) // else it may be PKCS#1
	if key, ok := parsed.(*rsa.PublicKey); ok {
		return key, nil
	}
	return x509.ParsePKCS1PublicKey(der)
}
