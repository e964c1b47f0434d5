package registry

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/store"
)

// SessionLifetime is the longest that a sign-in to the catalogue lasts.
const SessionLifetime = 8 * time.Hour

var errNoSession = Errorf(Unauthenticated, "the session has ended: sign in again")

// StartSession signs an authenticated caller in, and returns the secret for its cookie and when it ends.
func (r *Registry) StartSession(ctx context.Context, caller Caller) (string, time.Time, error) {
	if !caller.Authenticated() {
		return "", time.Time{}, errBadToken
	}
	expires := store.Now().Add(SessionLifetime)
	if !caller.Expires.IsZero() && caller.Expires.Before(expires) {
		expires = caller.Expires
	}
	secret := newSecret()
	return secret, expires, r.store.AddSession(ctx, hashSecret(secret), store.Session{
		TokenHash: caller.tokenHash, Subject: caller.Subject, Role: caller.Role.String(), Groups: caller.Groups, ExpiresAt: expires,
	})
}

// SessionCaller returns who a session's secret stands for. A session ends with the token that began it.
func (r *Registry) SessionCaller(ctx context.Context, secret string) (Caller, error) {
	session, err := r.store.Session(ctx, hashSecret(secret))
	if err != nil {
		return Caller{}, orNotFound(err, errNoSession)
	}
	if session.TokenHash != nil {
		return r.callerByHash(ctx, session.TokenHash)
	}
	role, _ := ParseRole(session.Role) // an identity without a role is anonymous
	return Caller{Subject: session.Subject, Role: role, Groups: session.Groups, Expires: session.ExpiresAt}, nil
}

// EndSession signs out.
func (r *Registry) EndSession(ctx context.Context, secret string) error {
	return r.store.DeleteSession(ctx, hashSecret(secret))
}
