package store

import (
	"context"

	"github.com/agentdex-project/agentdex/client/wire"
)

const tokenColumns = `name, role, groups, created_at, expires_at, revoked_at`

// AddToken stores a token. A name is never used twice, so that the audit log is unambiguous.
func (q queries) AddToken(ctx context.Context, t wire.Token, hash []byte) error {
	return q.exec(ctx, `INSERT INTO tokens (`+tokenColumns+`, hash) VALUES (`+placeholders(7)+`)`,
		t.Name, t.Role, t.Groups, t.CreatedAt, t.ExpiresAt, t.RevokedAt, hash)
}

// TokenByHash reads a token, or gives ErrNotFound.
func (q queries) TokenByHash(ctx context.Context, hash []byte) (wire.Token, error) {
	return one[wire.Token](ctx, q, `SELECT `+tokenColumns+` FROM tokens WHERE hash = $1`, hash)
}

// Tokens reads every token, oldest first.
func (q queries) Tokens(ctx context.Context) ([]wire.Token, error) {
	return all[wire.Token](ctx, q, `SELECT `+tokenColumns+` FROM tokens ORDER BY created_at, name`)
}

// RevokeToken ends a token, or gives ErrNotFound.
func (q queries) RevokeToken(ctx context.Context, name string) error {
	return q.execOne(ctx, `UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE name = $1`, name)
}

const tokenEnded = `(revoked_at IS NOT NULL OR expires_at <= now()) IS TRUE`

// LockTokens makes the transaction the only one that adds a token, and counts those that are neither revoked nor expired.
func (tx *Tx) LockTokens(ctx context.Context) (int, error) {
	if err := tx.lockClass(ctx, lockTokens); err != nil {
		return 0, err
	}
	return scalar[int](ctx, tx.queries, `SELECT count(*) FROM tokens WHERE NOT (`+tokenEnded+`)`)
}

// DropEndedTokens removes the revoked and expired tokens, but for those that ended last.
func (tx *Tx) DropEndedTokens(ctx context.Context, keep int) error {
	return tx.exec(ctx, `DELETE FROM tokens WHERE name IN (SELECT name FROM tokens WHERE `+tokenEnded+`
		ORDER BY least(revoked_at, expires_at) DESC, name OFFSET $1)`, keep)
}

// TokenNameWasUsed asks the audit log, which outlasts a dropped token.
func (q queries) TokenNameWasUsed(ctx context.Context, name string) (bool, error) {
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT FROM audit WHERE subject = $1 AND action = 'token.create')`, name)
}

// FindSecretHashes returns the indexes of the hashes that belong to a token, a proof or a session.
func (q queries) FindSecretHashes(ctx context.Context, hashes [][]byte) ([]int, error) {
	return scalar[[]int](ctx, q, `SELECT ARRAY (SELECT place - 1 FROM unnest($1::bytea[]) WITH ORDINALITY AS given (hash, place)
		WHERE EXISTS (SELECT FROM tokens WHERE tokens.hash = given.hash)
		   OR EXISTS (SELECT FROM proofs WHERE proofs.token_hash = given.hash)
		   OR EXISTS (SELECT FROM sessions WHERE sessions.hash = given.hash))`, hashes)
}
