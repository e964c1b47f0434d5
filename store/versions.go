package store

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/card"
)

// VersionState is what became of a version.
type VersionState string

// The states of a version. One that was accepted stays so after a newer one is.
const (
	VersionAccepted VersionState = "accepted"
	VersionWaiting  VersionState = "waiting"
	VersionRejected VersionState = "rejected"
	// VersionSuperseded was still waiting when the live card moved on.
	VersionSuperseded VersionState = "superseded"
)

// Version is one distinct card of an agent.
type Version struct {
	Number      int
	SHA256      string
	ContentHash string
	Body        []byte
	// URL and FinalHost are where the card was fetched from, which decides the keys that are allowed.
	URL       string
	FinalHost string

	State   VersionState
	Reasons []card.Reason
	// Decision is the reason given for approving or rejecting it.
	Decision   string
	SeenAt     time.Time
	AcceptedAt *time.Time

	Derived

	saved *Version
}

// Derived is the part of a version that follows from its bytes, the reader and the keys.
type Derived struct {
	Revision int
	Reading  card.Reading
	// Proven is the signature as it stood when it last held. It outlives the withdrawal of the key.
	Proven *card.Signature
	// KeySets maps the URL of each key set that the verdict rests on to its fingerprint.
	KeySets map[string]string
	// KeysLostAt is since when a key set has been unreachable.
	KeysLostAt *time.Time
}

var versionColumns = []string{
	"number", "sha256", "content_hash", "url", "final_host", "state", "reasons", "decision", "seen_at", "accepted_at",
	"revision", "reading", "proven", "key_sets", "keys_lost_at",
}

func (v *Version) fields() []any {
	return []any{
		&v.Number, &v.SHA256, &v.ContentHash, &v.URL, &v.FinalHost, &v.State, &v.Reasons, &v.Decision, &v.SeenAt, &v.AcceptedAt,
		&v.Revision, &v.Reading, &v.Proven, &v.KeySets, &v.KeysLostAt,
	}
}

func (v *Version) number() int {
	if v == nil {
		return 0
	}
	return v.Number
}

// CardBytes is a version's card as it was served.
type CardBytes struct {
	SHA256 string
	Body   []byte
}

// VersionBytes reads the newest version of an agent with this hash, among the public ones where publicOnly is set.
func (s *Store) VersionBytes(ctx context.Context, seq int64, sha256 string, publicOnly bool) (CardBytes, error) {
	return one[CardBytes](ctx, s.queries, `SELECT sha256, body FROM versions
		WHERE agent = $1 AND sha256 = $2 AND (`+isPublicVersion+` OR NOT $3) ORDER BY number DESC LIMIT 1`, seq, sha256, publicOnly)
}

// VersionFindings reads those of the newest version of an agent with this hash.
func (s *Store) VersionFindings(ctx context.Context, seq int64, sha256 string) ([]card.Finding, error) {
	type findingsAlone struct {
		Findings []card.Finding `json:"findings"`
	}
	reading, err := scalar[findingsAlone](ctx, s.queries, `SELECT reading FROM versions WHERE agent = $1 AND sha256 = $2 ORDER BY number DESC LIMIT 1`, seq, sha256)
	return reading.Findings, err
}

// PublicCard reads the accepted version of an agent that is on show to everyone.
func (s *Store) PublicCard(ctx context.Context, id string) (CardBytes, error) {
	return one[CardBytes](ctx, s.queries, `SELECT v.sha256, v.body FROM agents a
		JOIN listings l ON l.agent = a.seq AND NOT l.private
		JOIN versions v ON v.agent = a.seq AND v.number = a.accepted_version WHERE a.id = $1`, id)
}
