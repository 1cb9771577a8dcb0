package rsakey

import (
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/youmark/pkcs8"
)

const makeAdvice = "Make a key with: openssl genrsa 2048 | openssl pkcs8 -topk8 -v2 aes-256-cbc -out rsa_key.p8"

const convertAdvice = "Convert it with: openssl pkcs8 -topk8 -v2 aes-256-cbc -in OLD -out rsa_key.p8"

// ErrLocked is the error for an encrypted key and no passphrase.
var ErrLocked = errors.New("it is encrypted, and no passphrase is set\nSet PRIVATE_KEY_PASSPHRASE")

var (
	errPassphrase = errors.New("the passphrase is wrong\n" +
		"Correct PRIVATE_KEY_PASSPHRASE, or private_key_passphrase of the connection")
	errPublic = errors.New("it is a public key or a certificate\n" +
		"Give the private half of the pair, usually rsa_key.p8")
	errNotRSA = errors.New("it is not an RSA key\n" + makeAdvice)
	errShort  = errors.New("Snowflake wants at least 2048\n" + makeAdvice)
	errCipher = errors.New("it is encrypted in a way that histmig cannot read\n" + convertAdvice)
)

// Private reads a key in PKCS#8 or PKCS#1 that Snowflake would take. A passphrase that it does not need is ignored.
func Private(data []byte, passphrase string) (*rsa.PrivateKey, error) {
	block, err := unwrap(data)
	if err != nil {
		return nil, err
	}
	key, err := open(block, passphrase)
	if err == nil && key.N.BitLen() < 2048 {
		return nil, fmt.Errorf("it has %d bits, and %w", key.N.BitLen(), errShort)
	}
	return key, err
}

func open(block *pem.Block, passphrase string) (*rsa.PrivateKey, error) {
	switch {
	case block.Type == "OPENSSH PRIVATE KEY":
		return nil, errOpenSSH
	case block.Type != "" && !isPrivate(block):
		return nil, errPublic
	case len(block.Headers) == 0 && !isEncryptedPKCS8(block.Bytes):
		return parsePlain(block.Bytes)
	case passphrase == "":
		return nil, ErrLocked
	case len(block.Headers) == 0:
		return decryptPKCS8(block.Bytes, passphrase)
	}
	return decryptPKCS1(block, passphrase)
}

// encryptedPKCS8 is EncryptedPrivateKeyInfo of RFC 5208.
type encryptedPKCS8 struct {
	Scheme pkix.AlgorithmIdentifier
	Data   []byte
}

func isEncryptedPKCS8(der []byte) bool {
	_, err := asn1.Unmarshal(der, new(encryptedPKCS8))
	return err == nil
}

func decryptPKCS1(block *pem.Block, passphrase string) (*rsa.PrivateKey, error) {
	der, err := x509.DecryptPEMBlock(block, []byte(passphrase)) //nolint:staticcheck // what older openssl genrsa writes
	if err != nil && !errors.Is(err, x509.IncorrectPasswordError) {
		return nil, ErrDamaged
	}
	// A wrong passphrase now and then passes the padding check.
	key, err := parsePlain(der)
	if errors.Is(err, ErrDamaged) {
		return nil, errPassphrase
	}
	return key, err
}

func parsePlain(der []byte) (*rsa.PrivateKey, error) {
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParsePKCS8PrivateKey(der); err == nil {
		if key, ok := key.(*rsa.PrivateKey); ok {
			return key, nil
		}
		return nil, errNotRSA
	}
	if _, err := x509.ParseECPrivateKey(der); err == nil {
		return nil, errNotRSA
	}
	if _, err := x509.ParsePKIXPublicKey(der); err == nil {
		return nil, errPublic
	}
	return nil, ErrDamaged
}

func decryptPKCS8(der []byte, passphrase string) (key *rsa.PrivateKey, err error) {
	if err := checkCost(der); err != nil {
		return nil, err
	}
	// The library panics on an IV or a ciphertext of the wrong length, and its errors differ only in their text.
	defer func() {
		if recover() != nil {
			err = ErrDamaged
		}
	}()
	parsed, _, err := pkcs8.ParsePrivateKey(der, []byte(passphrase))
	key, isRSA := parsed.(*rsa.PrivateKey)
	switch {
	case err != nil && strings.Contains(err.Error(), "incorrect password"):
		return nil, errPassphrase
	case err != nil:
		return nil, errCipher
	case !isRSA:
		return nil, errNotRSA
	}
	return key, nil
}
