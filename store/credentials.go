package store

import "context"

// SealedCredentials are an agent's fetch credentials, with the URL that they are bound to.
type SealedCredentials struct {
	Seq     int64
	CardURL string
	Sealed  []byte
}

// AllCredentials reads the fetch credentials of every agent that has some.
func (q queries) AllCredentials(ctx context.Context) ([]SealedCredentials, error) {
	return all[SealedCredentials](ctx, q, `SELECT seq, card_url, credentials FROM agents WHERE length(credentials) > 0 ORDER BY seq`)
}

// ReplaceCredentials stores the same credentials under another key, unless the agent has been given others since.
func (q queries) ReplaceCredentials(ctx context.Context, old SealedCredentials, sealed []byte) error {
	return q.exec(ctx, `UPDATE agents SET credentials = $3 WHERE seq = $1 AND credentials = $2`, old.Seq, old.Sealed, sealed)
}
