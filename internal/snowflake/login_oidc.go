package snowflake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/golang-jwt/jwt/v5"
)

// oidcAudience is the audience that Snowflake expects of an ID token, unless the user's definition lists others.
const oidcAudience = "snowflakecomputing.com"

// idTokenIdentity says whom an ID token names, which is no secret. Verifying the token is Snowflake's job.
func idTokenIdentity(token string) (string, error) {
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(token, &claims); err != nil || claims.Issuer == "" || claims.Subject == "" {
		return "", errors.New("the token is not a JWT with an issuer and a subject\n" +
			"Give the platform's ID token, or choose another --authenticator")
	}
	return fmt.Sprintf("ISSUER %q and SUBJECT %q", claims.Issuer, claims.Subject), nil
}

// NewGitHubSecret returns the ID token of a GitHub Actions job, given the job's ACTIONS_ID_TOKEN_REQUEST_URL and
// ACTIONS_ID_TOKEN_REQUEST_TOKEN. Such a token lives for minutes, so each sign-in fetches its own.
func NewGitHubSecret(requestURL, requestToken string) (*Secret, error) {
	endpoint, err := url.Parse(requestURL)
	if err != nil || endpoint.Scheme != "https" && (endpoint.Scheme != "http" || !IsLoopback(endpoint.Hostname())) {
		return nil, errors.New("ACTIONS_ID_TOKEN_REQUEST_URL is not an https address\nLeave it as GitHub Actions sets it")
	}
	query := endpoint.Query()
	query.Set("audience", oidcAudience)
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
		return "", fmt.Errorf("HTTP %d", response.StatusCode)
	}
	var reply struct {
		Value string `json:"value"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply) != nil || reply.Value == "" {
		return "", errors.New("the reply holds none")
	}
	return reply.Value, nil
}
