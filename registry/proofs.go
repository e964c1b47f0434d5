package registry

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

const (
	proofLabel = "_agentdex."
	proofPath  = "/.well-known/agentdex-proof.txt"
	// minProofSecret is in bytes.
	minProofSecret  = 20
	maxProofsOfHost = 10
	// maxUnusedProofs is over all hosts that have no agent. The oldest give way, so that nobody is locked out.
	maxUnusedProofs = 10_000
	// proofGrace is how long a proof stands while it cannot be looked for.
	proofGrace = 3 * 24 * time.Hour
)

// proofValue is a hash of the secret, so reading a published proof yields no token.
func proofValue(domain, secret string) string {
	sum := sha256.Sum256([]byte(domain + " " + secret))
	return "agentdex-proof=" + hex.EncodeToString(sum[:16])
}

func proofFileURL(domain string) string { return "https://" + domain + proofPath }

// Challenge begins the proof of a domain, or with a secret, repeats its steps. It stores nothing.
func (r *Registry) Challenge(caller auth.Caller, domain, secret string) (wire.Challenge, error) {
	if err := r.authorizeRegistrant(caller); err != nil {
		return wire.Challenge{}, err
	}
	domain, err := parseDomain(domain)
	if err != nil {
		return wire.Challenge{}, err
	}
	if err := validate.Text("secret", secret, validate.MaxName); err != nil {
		return wire.Challenge{}, err
	}
	if secret == "" {
		secret = auth.NewSecret()
	} else if len(secret) < minProofSecret {
		return wire.Challenge{}, fault.Errorf(fault.Refused, "a secret this short could be guessed from the published value: ask for a challenge without one, and use the secret that it gives")
	}
	return wire.Challenge{Domain: domain, Secret: secret, Value: proofValue(domain, secret), DNSName: proofLabel + domain, FileURL: proofFileURL(domain)}, nil
}

// Prove looks for the value that belongs to a secret, and returns a token for that domain alone.
// Proving again with the same secret replaces the token.
func (r *Registry) Prove(ctx context.Context, caller auth.Caller, domain, secret string) (wire.Ownership, error) {
	challenge, err := r.Challenge(caller, domain, secret)
	if err != nil {
		return wire.Ownership{}, err
	}
	if err := validate.Required("secret", secret, validate.MaxName); err != nil {
		return wire.Ownership{}, err
	}
	proof := store.Proof{Value: challenge.Value, Domain: challenge.Domain, PrivateNetwork: caller.UsesPrivateNetwork()}
	looks := r.lookForProof(ctx, proof)
	if proof.Method = looks.found(); proof.Method == "" {
		return wire.Ownership{}, fault.Errorf(fault.Refused, "%s is not proven yet. Wanted: %s. %s", proof.Domain, proof.Value, looks)
	}
	token := auth.NewSecret()
	proof.TokenHash = auth.HashSecret(token)
	proof.ProvenAt = store.Now()
	proof.SeenAt = proof.ProvenAt
	proof.NextAt = r.nextProofCheck()
	return wire.Ownership{Domain: proof.Domain, Method: proof.Method, Token: token}, r.changeRules(ctx, caller, rulesChange{
		domain: proof.Domain,
		write:  func(tx *txn) error { return tx.putProof(ctx, proof) },
	})
}

// putProof stores a new proof where there is room for it. A repeat only replaces the token.
func (tx *txn) putProof(ctx context.Context, proof store.Proof) error {
	existing, err := tx.ProofsOf(ctx, proof.Domain)
	if err != nil {
		return err
	}
	if slices.Contains(existing, proof.Value) {
		return tx.PutProof(ctx, proof)
	}
	if len(existing) >= maxProofsOfHost {
		return fault.Errorf(fault.Conflict, "%s has reached the limit of %d proofs: prove it again with one of their secrets, "+
			"or stop publishing an old value and wait for its proof to lapse", proof.Domain, maxProofsOfHost)
	}
	if err := tx.DropUnusedProofs(ctx, maxUnusedProofs-1); err != nil {
		return err
	}
	tx.audit("domain.prove", proof.Domain, proof.Method, "")
	return tx.PutProof(ctx, proof)
}

func (r *Registry) nextProofCheck() time.Time {
	return store.Now().Add(r.config.Poll.NextPoll(crawler.Outcome{}))
}

// recheckProof ends a proof, and its token, once the value is no longer published.
func (r *Registry) recheckProof(ctx context.Context, proof store.Proof) error {
	looks := r.lookForProof(ctx, proof)
	if err := ctx.Err(); err != nil {
		return err
	}
	absent := false
	if method := looks.found(); method != "" {
		proof.Method = method
		proof.SeenAt = store.Now()
		proof.Failing = store.Failing{}
	} else if absent = looks.absentFrom(proof.Method); !absent {
		r.noteFailure(ctx, &proof.Failing, r.policy.LongestWait)
	}
	if absent || proof.FailingFor >= proofGrace {
		return ignoreStale(r.changeRules(ctx, auth.System, rulesChange{domain: proof.Domain, write: func(tx *txn) error {
			tx.audit("domain.lapse", proof.Domain, proof.Method, looks.String())
			return tx.DeleteProof(ctx, proof)
		}}))
	}
	proof.NextAt = r.nextProofCheck()
	return r.store.RescheduleProof(ctx, proof)
}
