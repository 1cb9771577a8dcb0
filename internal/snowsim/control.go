//go:build cgo

package snowsim

import (
	"context"
	"crypto/rsa"
	"time"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/protocol"
)

type (
	// Request is one HTTP request, as Requests and an interceptor see it.
	Request = protocol.Request
	// Fault says what becomes of an intercepted statement. The zero value runs it.
	Fault = protocol.Fault
)

// The kinds of Request.
const (
	KindLogin     = protocol.KindLogin
	KindStatement = protocol.KindStatement
	KindAbort     = protocol.KindAbort
	KindLogout    = protocol.KindLogout
	KindChunk     = protocol.KindChunk
	KindOther     = protocol.KindOther
)

// Now returns the account's time: its start, plus the real time since and every Advance.
func (s *Sim) Now() time.Time { return s.clock.Now() }

// Advance moves the account's time forward, running each task that falls due on the way to its end.
func (s *Sim) Advance(ctx context.Context, d time.Duration) error { return s.account.Advance(ctx, d) }

// HoldRuns keeps runs of tasks of that name EXECUTING, their body not yet run, until release is called.
func (s *Sim) HoldRuns(task string) (release func()) { return s.account.HoldRuns(task) }

// PaceTasks makes each MERGE of a task take that long for each row that it changes, so that a large one times out.
// The time passes by Advance.
func (s *Sim) PaceTasks(perRow time.Duration) { s.account.PaceTasks(perRow) }

// Intercept has decide choose the fate of each new statement; nil removes it. It is not called for a retry. It is
// called outside any lock, for several statements at once, and may block: see Request.Done.
func (s *Sim) Intercept(decide func(Request) Fault) { s.server.Intercept(decide) }

// BlockChunks makes the host of results over 100 KB unreachable, as a firewall would, or reachable again.
func (s *Sim) BlockChunks(blocked bool) { s.server.BlockChunks(blocked) }

// Requests returns every request so far, in order of arrival.
func (s *Sim) Requests() []Request { return s.server.Requests() }

// EndSessions ends every open session: its statements are cancelled, and its next request gets 390111.
func (s *Sim) EndSessions() { s.server.EndSessions() }

// ExpireTokens makes every session's token expire (390112), as an hour does in Snowflake. Drivers renew it unseen.
func (s *Sim) ExpireTokens() { s.server.ExpireTokens() }

// Access returns the account's users, roles and grants.
func (s *Sim) Access() *access.Directory { return s.access }

// IssuePAT returns a programmatic access token for a user. It expires by the account's time.
func (s *Sim) IssuePAT(user string, life time.Duration) (string, error) {
	return s.access.IssueToken(user, access.ProgrammaticToken, life)
}

// IssueOAuthToken returns an OAuth access token for a user. It expires by the account's time.
func (s *Sim) IssueOAuthToken(user string, life time.Duration) (string, error) {
	return s.access.IssueToken(user, access.OAuthToken, life)
}

// TrustIssuer registers the key that an OIDC issuer signs with. Snowflake would fetch it from the issuer.
func (s *Sim) TrustIssuer(issuer string, key *rsa.PublicKey) { s.server.TrustIssuer(issuer, key) }
