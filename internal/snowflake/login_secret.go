package snowflake

import (
	"cmp"
	"context"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const redactedText = "[redacted]"

// Secret is a password, a token or a private key. It prints as [redacted], and remembers each value that it has
// had, for Login.Redact.
type Secret struct {
	key   *rsa.PrivateKey
	fetch func(context.Context) (string, error)

	approval approval

	mu     sync.Mutex
	hidden []string
}

// NewSecret returns a fixed password or token.
func NewSecret(value string) *Secret {
	s := NewFetchedSecret(func(context.Context) (string, error) { return value, nil })
	s.Hide(value)
	return s
}

// NewFetchedSecret returns a token that is fetched for each sign-in, perhaps from several goroutines at once.
func NewFetchedSecret(fetch func(context.Context) (string, error)) *Secret {
	return &Secret{fetch: fetch}
}

// NewKeySecret returns the secret for MethodKeyPair.
func NewKeySecret(key *rsa.PrivateKey) *Secret { return &Secret{key: key} }

// Hide adds values, such as a key's passphrase, to those that Login.Redact blanks.
func (s *Secret) Hide(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if !slices.Contains(s.hidden, value) {
			s.hidden = append(s.hidden, value)
		}
	}
}

// Format prints [redacted] for every verb.
func (*Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redactedText) }

func (s *Secret) reveal(ctx context.Context) (string, error) {
	value, err := s.fetch(ctx)
	s.Hide(value)
	return value, err
}

// fingerprint is that of the public key, as DESCRIBE USER shows it.
func (s *Secret) fingerprint() string {
	der, _ := x509.MarshalPKIXPublicKey(&s.key.PublicKey) // cannot fail for an RSA key
	sum := sha256.Sum256(der)
	return "SHA256:" + base64.StdEncoding.EncodeToString(sum[:])
}

// Redact blanks the secrets in text, also where they are quoted for JSON, Go or a URL.
//
// It is a second line of defence, for a server that echoes what it was sent: histmig itself prints no secret.
// So it leaves alone a secret that ordinary output may hold by chance, where the blanks would both damage the
// output and give the secret away: a very short one, a short word or number, or part of a name in the Login.
func (l Login) Redact(text string) string {
	if l.Secret == nil {
		return text
	}
	l.Secret.mu.Lock()
	secrets := slices.Clone(l.Secret.hidden)
	l.Secret.mu.Unlock()

	var spellings []string
	for _, secret := range secrets {
		if !l.mayOccurByChance(secret) {
			spellings = append(spellings, secretSpellings(secret)...)
		}
	}
	// Longest first, in case one secret contains another.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, spelling := range spellings {
		text = strings.ReplaceAll(text, spelling, redactedText)
	}
	return text
}

var commonplaceText = regexp.MustCompile(`^(?s:.{0,5}|[A-Za-z][a-z]{0,8}|[A-Z]{0,9}|[0-9]{0,9})$`)

func (l Login) mayOccurByChance(secret string) bool {
	names := strings.Join([]string{l.Account, l.User, l.Host, l.Role, l.Warehouse, l.Database, l.Schema}, "\n")
	return commonplaceText.MatchString(secret) || strings.Contains(strings.ToUpper(names), strings.ToUpper(secret))
}

func secretSpellings(secret string) []string {
	inJSON, _ := json.Marshal(secret) // cannot fail for a string
	inGo := strconv.Quote(secret)
	return []string{
		secret,
		string(inJSON[1 : len(inJSON)-1]),
		inGo[1 : len(inGo)-1],
		url.QueryEscape(secret),
		url.PathEscape(secret),
	}
}
