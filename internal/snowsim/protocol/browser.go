package protocol

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"histmig/internal/snowsim/access"
)

// browserPath stands in for the identity provider. gosnowflake opens it directly; other drivers ask for its URL first.
const browserPath = "/console/login"

// ticket is the identity provider's word for a user, good for one login by the client that holds the proof key.
type ticket struct{ login, proofKey string }

type browserData struct {
	URL      string `json:"ssoUrl"`
	ProofKey string `json:"proofKey"`
}

func (s *Server) authenticatorRequest(c *call) reply {
	request, err := c.loginRequest()
	if err != nil || request.Authenticator != "EXTERNALBROWSER" {
		return malformed()
	}
	proofKey := rand.Text()
	query := url.Values{"login_name": {request.Name}, "browser_mode_redirect_port": {request.RedirectPort},
		"proof_key": {proofKey}}
	page := url.URL{Scheme: "http", Host: s.address.String(), Path: browserPath, RawQuery: query.Encode()}
	return success(browserData{page.String(), proofKey})
}

// browserLogin asks no questions: the browser counts as already signed in as whoever the driver named.
func (s *Server) browserLogin(c *call) reply {
	query := c.URL.Query()
	port, err := strconv.ParseUint(query.Get("browser_mode_redirect_port"), 10, 16)
	if err != nil || query.Get("proof_key") == "" {
		return malformed()
	}
	token := rand.Text()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tickets[token] = ticket{query.Get("login_name"), query.Get("proof_key")}
	return reply{status: http.StatusFound, location: fmt.Sprintf("http://localhost:%d/?token=%s", port, token)}
}

func (s *Server) byBrowser(r loginRequest) (access.User, error) {
	s.mu.Lock()
	t, issued := s.tickets[r.Token]
	delete(s.tickets, r.Token)
	s.mu.Unlock()
	user, known := s.options.Access.UserByLogin(t.login)
	switch {
	case !issued || t.proofKey != r.ProofKey || !known || user.Type == access.Service:
		return user, rejected(390133,
			"SAML response is invalid or matching user is not found. Contact your local system administrator.")
	case !mayBe(r.Name, user):
		return user, rejected(390191,
			"The user you were trying to authenticate as differs from the user currently logged in at the IDP.")
	}
	return user, nil
}
