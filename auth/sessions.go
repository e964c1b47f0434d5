package auth

import (
	"bytes"
	"context"
	"time"

	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

// sessionLifetime is the longest that a sign-in to the catalogue lasts.
const sessionLifetime = 8 * time.Hour

// maxSessions is for each subject, and leaves room for a team that shares a token.
const maxSessions = 100

var errNoSession = fault.Errorf(fault.Unauthenticated, "the session has ended: sign in again")

// StartSession signs an authenticated caller in, and returns the secret for its cookie and when it ends.
func (a *Authenticator) StartSession(ctx context.Context, caller Caller) (string, time.Time, error) {
	if !caller.Authenticated() {
		return "", time.Time{}, errBadToken
	}
	expires := store.Now().Add(sessionLifetime)
	if !caller.Expires.IsZero() && caller.Expires.Before(expires) {
		expires = caller.Expires
	}
	secret := NewSecret()
	session := store.Session{TokenHash: caller.tokenHash, Subject: caller.Subject, Role: caller.Role.String(), Groups: caller.Groups, ExpiresAt: expires}
	if caller.Subject == configuredAdmin {
		session.TokenHash = a.adminSessionHash(secret)
	}
	return secret, expires, a.store.AddSession(ctx, HashSecret(secret), session, maxSessions)
}

// adminSessionHash ties a session to the configured admin token. A hash of that token alone would let
// whoever reads the database try guesses at it.
func (a *Authenticator) adminSessionHash(secret string) []byte {
	return HashSecret(secret + " " + a.config.AdminToken)
}

// SessionCaller returns who a session's secret stands for. A session ends with the token that began it.
func (a *Authenticator) SessionCaller(ctx context.Context, secret string) (Caller, error) {
	if !IsGenerated(secret) {
		return Caller{}, errNoSession
	}
	session, err := a.store.Session(ctx, HashSecret(secret))
	if err != nil {
		return Caller{}, store.OrNotFound(err, errNoSession)
	}
	if bytes.Equal(session.TokenHash, a.adminSessionHash(secret)) {
		return a.Authenticate(ctx, a.config.AdminToken)
	}
	if session.TokenHash != nil {
		return a.callerByHash(ctx, session.TokenHash)
	}
	role, _ := ParseRole(session.Role) // an identity without a role is anonymous
	return Caller{Subject: session.Subject, Role: role, Groups: session.Groups, Expires: session.ExpiresAt}, nil
}

// EndSession signs out.
func (a *Authenticator) EndSession(ctx context.Context, secret string) error {
	return a.store.DeleteSession(ctx, HashSecret(secret))
}
