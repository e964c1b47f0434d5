package registry

import (
	"bytes"
	"context"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

// SessionLifetime is the longest that a sign-in to the catalogue lasts.
const SessionLifetime = 8 * time.Hour

// maxSessions is for each subject, and leaves room for a team that shares a token.
const maxSessions = 100

var errNoSession = fault.Errorf(fault.Unauthenticated, "the session has ended: sign in again")

// StartSession signs an authenticated caller in, and returns the secret for its cookie and when it ends.
func (r *Registry) StartSession(ctx context.Context, caller auth.Caller) (string, time.Time, error) {
	if !caller.Authenticated() {
		return "", time.Time{}, errBadToken
	}
	expires := store.Now().Add(SessionLifetime)
	if !caller.Expires.IsZero() && caller.Expires.Before(expires) {
		expires = caller.Expires
	}
	secret := newSecret()
	session := store.Session{TokenHash: caller.TokenHash, Subject: caller.Subject, Role: caller.Role.String(), Groups: caller.Groups, ExpiresAt: expires}
	if caller.Subject == configuredAdmin {
		session.TokenHash = r.adminSessionHash(secret)
	}
	return secret, expires, r.store.AddSession(ctx, hashSecret(secret), session, maxSessions)
}

// adminSessionHash ties a session to the configured admin token. A hash of that token alone would let
// whoever reads the database try guesses at it.
func (r *Registry) adminSessionHash(secret string) []byte {
	return hashSecret(secret + " " + r.config.AdminToken)
}

// SessionCaller returns who a session's secret stands for. A session ends with the token that began it.
func (r *Registry) SessionCaller(ctx context.Context, secret string) (auth.Caller, error) {
	if !IsGenerated(secret) {
		return auth.Caller{}, errNoSession
	}
	session, err := r.store.Session(ctx, hashSecret(secret))
	if err != nil {
		return auth.Caller{}, orNotFound(err, errNoSession)
	}
	if bytes.Equal(session.TokenHash, r.adminSessionHash(secret)) {
		return r.Authenticate(ctx, r.config.AdminToken)
	}
	if session.TokenHash != nil {
		return r.callerByHash(ctx, session.TokenHash)
	}
	role, _ := auth.ParseRole(session.Role) // an identity without a role is anonymous
	return auth.Caller{Subject: session.Subject, Role: role, Groups: session.Groups, Expires: session.ExpiresAt}, nil
}

// EndSession signs out.
func (r *Registry) EndSession(ctx context.Context, secret string) error {
	return r.store.DeleteSession(ctx, hashSecret(secret))
}
