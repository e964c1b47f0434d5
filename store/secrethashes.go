package store

import "context"

// FindSecretHashes returns the indexes of the hashes that belong to a token, a proof or a session.
func (q queries) FindSecretHashes(ctx context.Context, hashes [][]byte) ([]int, error) {
	return scalar[[]int](ctx, q, `SELECT ARRAY (SELECT place - 1 FROM unnest($1::bytea[]) WITH ORDINALITY AS given (hash, place)
		WHERE EXISTS (SELECT FROM tokens WHERE tokens.hash = given.hash)
		   OR EXISTS (SELECT FROM proofs WHERE proofs.token_hash = given.hash)
		   OR EXISTS (SELECT FROM sessions WHERE sessions.hash = given.hash))`, hashes)
}
