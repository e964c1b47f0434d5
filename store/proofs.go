package store

import (
	"context"
	"time"
)

// Proof is a publisher's proof of a domain, and the token that it earned.
type Proof struct {
	// Value is the text that the domain publishes.
	Value     string
	Domain    string
	TokenHash []byte
	Method    string
	ProvenAt  time.Time
	// SeenAt is when the value was last found.
	SeenAt         time.Time
	NextAt         time.Time
	PrivateNetwork bool
	// Failing is about the looks that got no definite answer.
	Failing
}

const proofColumns = `value, domain, token_hash, method, proven_at, seen_at, next_at, private_network, failed_at, failing_for`

// PutProof stores a proof. One that exists gets the new token and keeps its age.
func (q queries) PutProof(ctx context.Context, p Proof) error {
	return q.exec(ctx, `INSERT INTO proofs (`+proofColumns+`) VALUES (`+placeholders(10)+`)
		ON CONFLICT (value) DO UPDATE SET token_hash = $3, method = $4, seen_at = $6, next_at = $7, private_network = $8, failed_at = $9, failing_for = $10`,
		p.Value, p.Domain, p.TokenHash, p.Method, p.ProvenAt, p.SeenAt, p.NextAt, p.PrivateNetwork, p.FailedAt, p.FailingFor)
}

// ProofsOf reads the values that prove a domain.
func (q queries) ProofsOf(ctx context.Context, domain string) ([]string, error) {
	return scalar[[]string](ctx, q, `SELECT ARRAY (SELECT value FROM proofs WHERE domain = $1)`, domain)
}

// DropUnusedProofs keeps only the newest of the proofs of hosts that have no agent.
func (q queries) DropUnusedProofs(ctx context.Context, kept int) error {
	return q.exec(ctx, `DELETE FROM proofs WHERE value IN (SELECT value FROM proofs p
		WHERE NOT EXISTS (SELECT FROM agents a WHERE a.domain = p.domain) ORDER BY proven_at DESC OFFSET $1)`, kept)
}

// ProofByToken reads the proof that earned a token, or gives ErrNotFound.
func (q queries) ProofByToken(ctx context.Context, hash []byte) (Proof, error) {
	return one[Proof](ctx, q, `SELECT `+proofColumns+` FROM proofs WHERE token_hash = $1`, hash)
}

// LeaseProofs takes the proofs that are most overdue for another look.
func (s *Store) LeaseProofs(ctx context.Context, lease Lease) ([]Proof, error) {
	return all[Proof](ctx, s.queries, `UPDATE proofs SET next_at = now() + $2 WHERE value = `+due("proofs", "value", "domain")+`
		RETURNING `+proofColumns, lease.args()...)
}

// RescheduleProof records a look at a proof, unless the value has been seen since.
func (q queries) RescheduleProof(ctx context.Context, p Proof) error {
	return q.exec(ctx, `UPDATE proofs SET method = $2, seen_at = $3, next_at = $4, failed_at = $5, failing_for = $6 WHERE value = $1 AND seen_at <= $3`,
		p.Value, p.Method, p.SeenAt, p.NextAt, p.FailedAt, p.FailingFor)
}

// DeleteProof ends a proof and its token. It gives ErrOvertaken where the value has been seen since p was read.
func (q queries) DeleteProof(ctx context.Context, p Proof) error {
	return OrNotFound(q.execOne(ctx, `DELETE FROM proofs WHERE value = $1 AND seen_at <= $2`, p.Value, p.SeenAt), ErrOvertaken)
}
