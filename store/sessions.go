package store

import (
	"context"
	"time"
)

// Session is a sign-in to the catalogue.
type Session struct {
	// TokenHash is the token that it began with, or nil for an identity from the OIDC issuer.
	TokenHash []byte
	Subject   string
	Role      string
	Groups    []string
	ExpiresAt time.Time
}

const sessionColumns = `token_hash, subject, role, groups, expires_at`

// AddSession stores a session under the hash of its cookie. Where its subject then has more than limit,
// those that are nearest their end go.
func (q queries) AddSession(ctx context.Context, hash []byte, s Session, limit int) error {
	err := q.exec(ctx, `INSERT INTO sessions (`+sessionColumns+`, hash) VALUES (`+placeholders(6)+`)`,
		s.TokenHash, s.Subject, s.Role, s.Groups, s.ExpiresAt, hash)
	if err != nil {
		return err
	}
	return q.exec(ctx, `WITH surplus AS (SELECT hash FROM sessions WHERE subject = $1 ORDER BY hash = $2 DESC, expires_at DESC OFFSET $3)
		DELETE FROM sessions WHERE hash IN (SELECT hash FROM sessions WHERE hash IN (TABLE surplus) FOR UPDATE SKIP LOCKED)`, s.Subject, hash, limit)
}

// Session reads a session that has not expired, or gives ErrNotFound.
func (q queries) Session(ctx context.Context, hash []byte) (Session, error) {
	return one[Session](ctx, q, `SELECT `+sessionColumns+` FROM sessions WHERE hash = $1 AND expires_at > now()`, hash)
}

// DeleteSession ends a session.
func (q queries) DeleteSession(ctx context.Context, hash []byte) error {
	return q.exec(ctx, `DELETE FROM sessions WHERE hash = $1`, hash)
}
