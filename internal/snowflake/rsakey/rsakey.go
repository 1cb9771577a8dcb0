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
	"regexp"
	"strings"

	"histmig/internal/userfile"
)

const (
	// largest is well above the 9 KB of a 16,384-bit key. Checking a key takes time that grows with the cube of its size.
	largest = 16 << 10

	publicAdvice = "Make the public key with: openssl rsa -in rsa_key.p8 -pubout -out rsa_key.pub"
)

// ErrDamaged is the error for what is no key in any known form.
var ErrDamaged = errors.New("it is not a PEM or base64 key, or is cut short\nGive all of it, from the BEGIN line to the END line")

var (
	errOpenSSH = errors.New("it is in OpenSSH's format\nConvert a copy with: ssh-keygen -p -m PKCS8 -f COPY")
	errPKCS12  = errors.New("it is a PKCS#12 bundle (.p12 or .pfx)\n" +
		"Take the key out with: openssl pkcs12 -in BUNDLE -nocerts -out rsa_key.p8")
)

// armour matches PEM whose line breaks may have become spaces, or gone, on the way through a secret store.
var armour = regexp.MustCompile(`-----BEGIN ([A-Z ]+)-----\s*(?:Proc-Type:\s*4,ENCRYPTED\s*DEK-Info:\s*(\S+))?([^-]*)-----END `)

// unwrap takes off the text encoding: PEM, bare base64, base64 of PEM, or none. Of several blocks it takes a private key.
func unwrap(data []byte) (*pem.Block, error) {
	block := &pem.Block{Bytes: data}
	if !bytes.HasPrefix(data, []byte{0x30, 0x82}) { // DER of a key's size
		// Dropping NULs reads UTF-16 that has no byte-order mark.
		text := strings.NewReplacer(`\\n`, "\n", `\n`, "\n", `\r`, "\n", "\u00a0", " ").Replace(strings.ReplaceAll(userfile.Text(data), "\x00", ""))
		body := strings.Trim(text, "\"' \t\n")
		for _, match := range armour.FindAllStringSubmatch(text, -1) {
			if block.Type == "" || !isPrivate(block) && strings.HasSuffix(match[1], "PRIVATE KEY") {
				block.Type, body = match[1], match[3]
				if match[2] != "" {
					block.Headers = map[string]string{"DEK-Info": match[2]}
				}
			}
		}
		var err error
		if block.Bytes, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(body), ""), "=")); err != nil {
			return nil, ErrDamaged
		} else if bytes.Contains(block.Bytes, []byte("-----BEGIN ")) {
			return unwrap(block.Bytes)
		}
	}
	var bundle struct{ Version int }
	if _, err := asn1.Unmarshal(block.Bytes, &bundle); err == nil && bundle.Version == 3 { // a key's is 0 or 1
		return nil, errPKCS12
	} else if len(block.Bytes) > largest {
		return nil, ErrDamaged
	}
	return block, nil
}

func isPrivate(block *pem.Block) bool { return strings.HasSuffix(block.Type, "PRIVATE KEY") }

// Public returns a public key as ALTER USER takes it.
func Public(data []byte) (string, error) {
	block, err := unwrap(data)
	if errors.Is(err, errPKCS12) {
		return "", errors.New(err.Error() + "\n" + publicAdvice)
	} else if err == nil {
		if _, err := parsePlain(block.Bytes); err == nil || isPrivate(block) {
			return "", errors.New("this is a private key, which must stay secret\n" + publicAdvice)
		}
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		key, ok := parsed.(*rsa.PublicKey)
		if !ok {
			key, _ = x509.ParsePKCS1PublicKey(block.Bytes)
		}
		if key != nil {
			der, err := x509.MarshalPKIXPublicKey(key)
			return base64.StdEncoding.EncodeToString(der), err
		}
	}
	return "", errors.New("this is not an RSA public key in PEM, DER or base64\n" + publicAdvice)
}
