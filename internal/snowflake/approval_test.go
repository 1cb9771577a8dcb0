package snowflake

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPersonApprovesOnceForAllSessions(t *testing.T) {
	onWire(t, "second factor", func(t *testing.T, w *wire, account *Account) {
		account.login.Method = MethodMFA
		approvals, valid := 0, ""
		w.signIn = func(r signInRequest) (string, bool) {
			if r.Password != awkwardPassword ||
				!strings.Contains(string(r.Parameters["CLIENT_REQUEST_MFA_TOKEN"]), "true") ||
				r.Token != "" && r.Token != valid {
				return "", false
			} else if r.Token == "" {
				approvals++
			}
			valid = fmt.Sprint("mfa-token-", len(w.signIns))
			return `"mfaToken":"` + valid + `",`, true
		}
		for range 16 {
			take(t, account)
		}
		if approvals != 1 || account.login.Interactive() || account.login.Redact(valid) != redactedText {
			t.Errorf("%d approvals; the token prints as %s", approvals, account.login.Redact(valid))
		}
		valid = "the token has expired"
		take(t, account)
		take(t, account)
		if approvals != 2 {
			t.Errorf("%d approvals after the token expired", approvals)
		}
	})
	onWire(t, "browser", func(t *testing.T, w *wire, account *Account) {
		account.login.Method = MethodBrowser
		account.login.Secret.approval.token.Store(new("first-token"))
		w.signIn = func(signInRequest) (string, bool) { return `"idToken":"second-token",`, true }
		take(t, account)
		take(t, account)
		got := fmt.Sprintln(w.signIns[0].Authenticator, w.signIns[0].Token, w.signIns[1].Token)
		if got != "ID_TOKEN first-token second-token\n" {
			t.Error(got)
		}
	})
}

func TestAnAccountThatGivesNoTokenIsNamed(t *testing.T) {
	onWire(t, "second factor", func(t *testing.T, _ *wire, account *Account) {
		warnings := ""
		account.login.Method, account.login.Warn = MethodMFA, func(text string) { warnings += text }
		take(t, account)
		first := warnings
		if take(
			t,
			account,
		); first != "" || !strings.Contains(warnings, "ALLOW_CLIENT_MFA_CACHING") ||
			!account.login.Interactive() {
			t.Errorf("warned %q, then %q", first, warnings)
		}
	})
}
