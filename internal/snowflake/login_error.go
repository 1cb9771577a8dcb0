package snowflake

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"

	"github.com/snowflakedb/gosnowflake"
)

// SignInError is a session that could not be opened. It wraps the driver's error.
type SignInError struct {
	login   Login
	cause   error
	summary string // replaces the cause's own text, when set
	next    string
}

func (e *SignInError) Error() string {
	// The user's name is half of a credential, and CI logs are often public.
	cause := cmp.Or(e.summary, e.cause.Error())
	text := fmt.Sprintf("cannot sign in to account %s by %s: %s", e.login.Account, e.login.Method, cause)
	if e.next != "" {
		text += "\n" + e.next
	}
	return e.login.Redact(text)
}

func (e *SignInError) Unwrap() error { return e.cause }

// diagnose words the driver's error, whose own text may be a long request URL, and gives the next step.
func (l Login) diagnose(err error, token string) (cause, next string) {
	const checkAddress = "Check the account identifier (ORGANIZATION-ACCOUNT), any host and port that are set, " +
		"and HTTPS_PROXY if this network needs a proxy."
	address := fmt.Sprintf("%s://%s:%d", l.Protocol, l.Host, l.Port)
	if errors.Is(err, context.Canceled) {
		return "interrupted", ""
	}
	if refusal, ok := errors.AsType[*gosnowflake.SnowflakeError](err); ok {
		switch refusal.Number {
		case gosnowflake.ErrCodeFailedToConnect, gosnowflake.ErrFailedToAuth:
			return fmt.Sprintf("%s answered HTTP %v", address, refusal.MessageArgs[0]), checkAddress
		case gosnowflake.ErrRoleNotExist, loginRoleNotGranted:
			return "", "Check --role, or ask an administrator to grant that role to this user."
		case gosnowflake.ErrObjectNotExistOrAuthorized:
			return "", "Check --database, --schema and --warehouse, and that the role has USAGE on each."
		case loginAddressNotAllowed:
			return "", "Ask an administrator to allow this machine's address in the network policy."
		}
		if refusal.Number < firstSignInCode {
			return "", "Snowflake refused the session's set-up, not the credentials: its message names the cause."
		}
		return "", l.credentialAdvice(token)
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Sprintf("%s is not trusted: %v", address, certificate.Err),
			"Check the account identifier. Behind a proxy that inspects TLS, add its certificate to the system's store."
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Sprintf("cannot reach %s: %v", address, request.Err), checkAddress
	}
	status := statusOf(err)
	if status != 0 {
		return fmt.Sprintf("%s answered %v", address, status),
			"Snowflake, or a proxy on the way, is unavailable. Try again later."
	}
	if l.needsApproval() && !errors.Is(err, errLoginUnreached) {
		return "", l.credentialAdvice(token)
	}
	return fmt.Sprintf("%s: %v", address, err), checkAddress
}

const (
	firstSignInCode        = 200000 // those below are errors of SQL
	loginRoleNotGranted    = 390186
	loginAddressNotAllowed = 390422
)

func (l Login) credentialAdvice(token string) string {
	switch l.Method {
	case MethodKeyPair:
		return "Check the account, the user and this machine's clock, and that DESCRIBE USER shows RSA_PUBLIC_KEY_FP " +
			l.Secret.fingerprint() + "."
	case MethodAccessToken:
		return "Check that the token is this user's and has not expired, and that a network policy covers the user."
	case MethodOAuth:
		return "Get a new access token, and check that it was issued for this user and role."
	case MethodWorkloadIdentity:
		return idTokenAdvice(token)
	case MethodMFA:
		return "Check the user and the password, and approve the sign-in on your device. histmig sends no passcode."
	case MethodBrowser:
		return "Finish signing in as this user in a browser on this machine, or use a key pair."
	default:
		return "Check the user and the password. Only trial and reader accounts still take a password alone: " +
			"elsewhere, use a key pair (--private-key-file) or --authenticator externalbrowser."
	}
}
