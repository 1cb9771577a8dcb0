package protocol

import (
	"crypto/rsa"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/x509"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/result"
)

const workloadAudience = "snowflakecomputing.com"

func rejected(code int, format string, args ...any) error {
	return result.Errorf(code, "08004", format, args...)
}

func badPassword() error { return rejected(390100, "Incorrect username or password was specified.") }

// authenticate returns the name of the user that a login request proves to be.
func (s *Server) authenticate(r loginRequest) (string, error) {
	if !strings.EqualFold(r.Account, s.options.Access.Account) {
		return "", badPassword()
	}
	user, err := s.identify(r)
	if err == nil && user.Disabled {
		err = rejected(390101, "User access disabled. Contact your local system administrator.")
	}
	return user.Name, err
}

func (s *Server) identify(r loginRequest) (access.User, error) {
	switch r.Authenticator {
	case "SNOWFLAKE", "USERNAME_PASSWORD_MFA":
		return s.byPassword(r)
	case "SNOWFLAKE_JWT":
		return s.byKeyPair(r.Token)
	case "PROGRAMMATIC_ACCESS_TOKEN":
		return s.byProgrammaticToken(r.Name, r.Token)
	case "OAUTH":
		return s.byOAuth(r)
	case "WORKLOAD_IDENTITY":
		return s.byWorkload(r)
	case "EXTERNALBROWSER":
		return s.byBrowser(r)
	}
	return access.User{},
		rejected(390139, "The specified authenticator is not accepted by your Snowflake account configuration.")
}

func (s *Server) byPassword(r loginRequest) (access.User, error) {
	if _, _, issued := s.options.Access.UserByToken(access.ProgrammaticToken, r.Password); issued {
		return s.byProgrammaticToken(r.Name, r.Password)
	}
	user, _ := s.options.Access.UserByLogin(r.Name)
	if user.Type == access.Service || user.Password == "" ||
		subtle.ConstantTimeCompare([]byte(user.Password), []byte(r.Password)) != 1 {
		return user, badPassword()
	}
	return user, nil
}

func (s *Server) byProgrammaticToken(name, secret string) (access.User, error) {
	user, expired, issued := s.options.Access.UserByToken(access.ProgrammaticToken, secret)
	if !issued || expired || !mayBe(name, user) {
		return user, rejected(394400, "Programmatic access token is invalid.")
	}
	return user, nil
}

func (s *Server) byOAuth(r loginRequest) (access.User, error) {
	user, expired, issued := s.options.Access.UserByToken(access.OAuthToken, r.Token)
	switch {
	case !issued:
		return user, rejected(390303, "Invalid OAuth access token.")
	case expired:
		return user, rejected(390318, "OAuth access token expired.")
	case !mayBe(r.Name, user):
		return user, rejected(390309,
			"The user you were trying to authenticate as differs from the user tied to the access token.")
	}
	return user, nil
}

// mayBe reports whether the login name, which is optional beside a token, is the user's.
func mayBe(name string, user access.User) bool {
	return name == "" || strings.EqualFold(name, user.Name)
}

// verify checks a JWT against real time, which is what its signer used, whatever the account's clock says.
func verify(token string, claims *jwt.RegisteredClaims, key func() *rsa.PublicKey, options ...jwt.ParserOption) error {
	options = append(options, jwt.WithValidMethods([]string{"RS256"}), jwt.WithExpirationRequired())
	_, err := jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) {
		if found := key(); found != nil {
			return found, nil
		}
		return nil, jwt.ErrInvalidKey
	}, options...)
	return err
}

func (s *Server) byKeyPair(token string) (access.User, error) {
	var claims jwt.RegisteredClaims
	var user access.User
	err := verify(token, &claims, func() *rsa.PublicKey {
		user, _ = s.options.Access.UserByLogin(strings.TrimPrefix(claims.Subject, s.options.Access.Account+"."))
		return user.PublicKey
	})
	subject := s.options.Access.Account + "." + strings.ToUpper(user.Name)
	if err != nil || claims.Subject != subject || claims.Issuer != subject+"."+fingerprint(user.PublicKey) ||
		claims.IssuedAt == nil || time.Since(claims.IssuedAt.Time).Abs() > time.Minute ||
		claims.ExpiresAt.Sub(claims.IssuedAt.Time) > time.Hour {
		return user, rejected(390144, "JWT token is invalid.")
	}
	return user, nil
}

func fingerprint(key *rsa.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key) // cannot fail for an RSA key
	sum := sha256.Sum256(der)
	return "SHA256:" + base64.StdEncoding.EncodeToString(sum[:])
}

// TrustIssuer registers the key that an OIDC issuer signs with. Snowflake would fetch it from the issuer.
func (s *Server) TrustIssuer(issuer string, key *rsa.PublicKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.issuers[issuer] = key
}

func (s *Server) byWorkload(r loginRequest) (access.User, error) {
	var claims jwt.RegisteredClaims
	err := verify(r.Token, &claims, func() *rsa.PublicKey {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.issuers[claims.Issuer]
	})
	user, known := s.options.Access.UserByWorkload(access.Workload{Issuer: claims.Issuer, Subject: claims.Subject})
	allowed := user.Audiences
	if allowed == nil {
		allowed = []string{workloadAudience}
	}
	foreign := len(claims.Audience) == 0 ||
		slices.ContainsFunc(claims.Audience, func(a string) bool { return !slices.Contains(allowed, a) })
	if err != nil || !known || foreign || r.Provider != "OIDC" {
		return user, rejected(394729, "Failed attempting to authenticate the JWT with issuer '%s' and subject '%s'. "+
			"Either the subject or issuer claims were not recognized, or the JWT's signature could not be verified.",
			claims.Issuer, claims.Subject)
	}
	return user, nil
}
