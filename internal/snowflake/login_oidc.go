package snowflake

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// defaultAudience is what Snowflake expects of an ID token, unless the user's definition lists others.
const defaultAudience = "snowflakecomputing.com"

// idTokenClaims are no secret. Verifying them is Snowflake's job.
func idTokenClaims(token string) (claims jwt.RegisteredClaims) {
	_, _, _ = jwt.NewParser().ParseUnverified(token, &claims) // what is no JWT has no claims
	return claims
}

func checkIDToken(token, audience string) error {
	claims := idTokenClaims(token)
	switch {
	case claims.Issuer == "" || claims.Subject == "":
		return errors.New("the token is not a JWT with an issuer and a subject\n" +
			"Give the platform's ID token, or choose another --authenticator")
	case audience != "" && !slices.Contains(claims.Audience, audience):
		return fmt.Errorf("the ID token is for the audience %q, not %q\n"+
			"Ask the platform for a token with that audience, or correct --oidc-audience",
			strings.Join(claims.Audience, ", "), audience)
	}
	return nil
}

func idTokenAdvice(token string) string {
	claims := idTokenClaims(token)
	if claims.ExpiresAt != nil && claims.ExpiresAt.Before(time.Now()) {
		return fmt.Sprintf("The ID token expired at %s. Get a new one. On GitLab, give the job a timeout: "+
			"its token lasts that long.",
			claims.ExpiresAt.UTC().Format(time.RFC3339))
	}
	return fmt.Sprintf("Check that the user's WORKLOAD_IDENTITY has ISSUER %q and SUBJECT %q, "+
		"and allows the audience %q. "+
		"Without an OIDC_AUDIENCE_LIST it allows only %s.",
		claims.Issuer, claims.Subject, strings.Join(claims.Audience, ", "), defaultAudience)
}

// NewGitHubSecret returns the ID token of a GitHub Actions job, given the job's ACTIONS_ID_TOKEN_REQUEST_URL and
// ACTIONS_ID_TOKEN_REQUEST_TOKEN. Such a token lives for minutes, so each sign-in fetches its own.
func NewGitHubSecret(requestURL, requestToken, audience string) (*Secret, error) {
	endpoint, err := url.Parse(requestURL)
	if err != nil || !isSafeForSecrets(endpoint) {
		return nil, errors.New("ACTIONS_ID_TOKEN_REQUEST_URL is not an https address\n" +
			"Leave it as GitHub Actions sets it")
	}
	query := endpoint.Query()
	query.Set("audience", cmp.Or(audience, defaultAudience))
	endpoint.RawQuery = query.Encode()

	secret := NewFetchedSecret(func(ctx context.Context) (string, error) {
		token, err := fetchGitHubToken(ctx, endpoint.String(), requestToken)
		if err != nil {
			return "", fmt.Errorf("GitHub Actions gave no ID token: %w\n"+
				"Check that the job has the permission id-token: write, and run it again", err)
		}
		return token, nil
	})
	secret.Hide(requestToken)
	return secret, nil
}

func isSafeForSecrets(address *url.URL) bool {
	return address.Scheme == "https" || address.Scheme == "http" && IsLoopback(address.Hostname())
}

func fetchGitHubToken(ctx context.Context, endpoint, requestToken string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, loginReachLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint, http.NoBody)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+requestToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return "", httpStatusError(response.StatusCode)
	}
	var reply struct {
		Value string `json:"value"`
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply)
	if err != nil || reply.Value == "" {
		return "", errors.New("the reply holds none")
	}
	return reply.Value, nil
}
