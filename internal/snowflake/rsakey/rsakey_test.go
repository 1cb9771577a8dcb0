package rsakey

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"strings"
	"testing"

	"github.com/youmark/pkcs8"
	"golang.org/x/text/encoding/unicode"

	"histmig/internal/userfile"
)

const testPassphrase = "hunter2 and more"

func newRSAKey(t testing.TB, bits int) *rsa.PrivateKey {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, bits)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func pemText(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// pkcs8Text encrypts with testPassphrase, unless cipher is nil.
func pkcs8Text(t testing.TB, key crypto.PrivateKey, cipher pkcs8.Cipher) string {
	t.Helper()
	kind, passphrase := "PRIVATE KEY", ""
	if cipher != nil {
		kind, passphrase = "ENCRYPTED PRIVATE KEY", testPassphrase
	}
	der, err := pkcs8.MarshalPrivateKey(
		key,
		[]byte(passphrase),
		&pkcs8.Opts{
			Cipher:  cipher,
			KDFOpts: pkcs8.PBKDF2Opts{SaltSize: 8, IterationCount: 16, HMACHash: crypto.SHA256},
		},
	)
	if err != nil {
		t.Fatal(err)
	}
	return pemText(kind, der)
}

func encryptedKeyForms(t testing.TB, key *rsa.PrivateKey) map[string]string {
	t.Helper()
	//nolint:staticcheck // the format is obsolete, and still in use
	legacy, err := x509.EncryptPEMBlock(
		rand.Reader,
		"RSA PRIVATE KEY",
		x509.MarshalPKCS1PrivateKey(key),
		[]byte(testPassphrase),
		x509.PEMCipher3DES,
	)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"AES":              pkcs8Text(t, key, pkcs8.AES256CBC),
		"3DES":             pkcs8Text(t, key, pkcs8.TripleDESCBC),
		"encrypted PKCS#1": string(pem.EncodeToMemory(legacy)),
	}
}

func keyForms(t testing.TB, key *rsa.PrivateKey) map[string]string {
	t.Helper()
	plain := pkcs8Text(t, key, nil)
	block, _ := pem.Decode([]byte(plain))
	forms := encryptedKeyForms(t, key)
	forms["PEM"] = plain
	forms["PKCS#1"] = pemText("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key))
	forms["literal line breaks"] = `"` + strings.ReplaceAll(plain, "\n", `\n`) + `"`
	forms["mark and CRLF"] = "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n")
	forms["one line"] = strings.ReplaceAll(forms["AES"], "\n", " ")
	forms["bare base64"] = base64.StdEncoding.EncodeToString(block.Bytes)
	forms["base64 of PEM"] = base64.StdEncoding.EncodeToString([]byte(plain))
	forms["UTF-16"] = utf16(t, plain, unicode.UseBOM)
	forms["after a certificate"] = pemText("CERTIFICATE", []byte("x")) + plain
	forms["DER"] = string(block.Bytes)
	return forms
}

func TestEveryFormOfAKeyGivesThatKey(t *testing.T) {
	want := newRSAKey(t, 2048)
	for name, text := range keyForms(t, want) {
		if got, err := Private([]byte(text), testPassphrase); err != nil || !want.Equal(got) {
			t.Errorf("%s: another key, or error %v", name, err)
		}
	}
}

func utf16(t testing.TB, text string, mark unicode.BOMPolicy) string {
	t.Helper()
	text, err := unicode.UTF16(unicode.LittleEndian, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func publicDER(t *testing.T, key *rsa.PrivateKey) []byte {
	t.Helper()
	der, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	if err != nil {
		t.Fatal(err)
	}
	return der
}

// bundle has the outline of a PKCS#12 file.
func bundle(t *testing.T) string {
	t.Helper()
	der, err := asn1.Marshal(struct {
		Version int
		Content []byte
	}{3, make([]byte, 2000)})
	if err != nil {
		t.Fatal(err)
	}
	return string(der)
}

func TestEncryptedKeyTellsAWrongPassphraseFromNone(t *testing.T) {
	for name, text := range encryptedKeyForms(t, newRSAKey(t, 2048)) {
		for passphrase, want := range map[string]error{"": ErrLocked, "hunter3": errPassphrase} {
			if _, err := Private([]byte(text), passphrase); !errors.Is(err, want) {
				t.Errorf("%s with %q: %v", name, passphrase, err)
			}
		}
	}
}

func TestUnusableKeyIsExplainedWithoutItsBytes(t *testing.T) {
	key := newRSAKey(t, 2048)
	for text, want := range map[string]string{
		pkcs8Text(t, key, nil)[:900]:                                "cut short",
		pemText("PRIVATE KEY", make([]byte, largest+1)):             "not a PEM",
		pemText("PUBLIC KEY", publicDER(t, key)):                    "public key",
		pemText("OPENSSH PRIVATE KEY", publicDER(t, key)):           "ssh-keygen",
		pkcs8Text(t, newRSAKey(t, 1024), nil):                       "at least 2048",
		pkcs8Text(t, ed25519.NewKeyFromSeed(make([]byte, 32)), nil): "not an RSA key",
		utf16(t, pkcs8Text(t, key, nil), unicode.IgnoreBOM):         "UTF-16 with no byte-order mark",
		bundle(t): "PKCS#12",
		base64.StdEncoding.EncodeToString([]byte(bundle(t))): "PKCS#12",
	} {
		_, err := Private([]byte(text), "")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "MII") {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAPublicKeyIsReadAsAPrivateOneIs(t *testing.T) {
	key := newRSAKey(t, 2048)
	plain, want := pemText("PUBLIC KEY", publicDER(t, key)), base64.StdEncoding.EncodeToString(publicDER(t, key))
	for _, text := range []string{
		plain, want, string(publicDER(t, key)), utf16(t, plain, unicode.UseBOM), strings.ReplaceAll(plain, "\n", `\n`),
		pemText("RSA PUBLIC KEY", x509.MarshalPKCS1PublicKey(&key.PublicKey)),
	} {
		if got, err := Public([]byte(text)); got != want {
			t.Errorf("%.30q: %v", text, err)
		}
	}
	for name, text := range keyForms(t, key) {
		if _, err := Public([]byte(text)); err == nil || !strings.Contains(err.Error(), "must stay secret") {
			t.Errorf("a private key as %s: %v", name, err)
		}
	}
	if _, err := Public([]byte(bundle(t))); err == nil || !strings.Contains(err.Error(), "PKCS#12") {
		t.Error(err)
	}
}

func FuzzPrivateKeyIsValidOrExplained(f *testing.F) {
	for _, text := range keyForms(f, newRSAKey(f, 1024)) {
		f.Add([]byte(text), testPassphrase)
		if block, _ := pem.Decode([]byte(text)); block != nil {
			f.Add(block.Bytes, testPassphrase)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, passphrase string) {
		key, err := Private(data, passphrase)
		if err == nil {
			if err := key.Validate(); err != nil {
				t.Error(err)
			}
			return
		}
		for _, known := range []error{
			ErrLocked, errPassphrase, ErrDamaged, errPublic, errNotRSA, errOpenSSH, errCipher, errShort, errPKCS12,
			errCostly, userfile.ErrNotText,
		} {
			if errors.Is(err, known) {
				return
			}
		}
		t.Errorf("an error that may quote the key: %v", err)
	})
}
