package store

import (
	"context"

	"github.com/agentdex-project/agentdex/card"
)

// CardBytes is a version's card as it was served.
type CardBytes struct {
	SHA256 string
	Body   []byte
}

// VersionBytes reads the newest version of an agent with this hash, among the public ones where publicOnly is set.
func (s *Store) VersionBytes(ctx context.Context, seq int64, sha256 string, publicOnly bool) (CardBytes, error) {
	return one[CardBytes](ctx, s.queries, `SELECT $2::text, CASE WHEN sha256 = $2 THEN body ELSE latest_body END FROM versions
		WHERE agent = $1 AND $2 IN (sha256, latest_sha256) AND (`+isPublicVersion+` OR NOT $3) ORDER BY number DESC LIMIT 1`, seq, sha256, publicOnly)
}

// VersionFindings reads those of the newest version of an agent with this hash.
func (s *Store) VersionFindings(ctx context.Context, seq int64, sha256 string) ([]card.Finding, error) {
	type findingsAlone struct {
		Findings []card.Finding `json:"findings"`
	}
	reading, err := scalar[findingsAlone](ctx, s.queries, `SELECT reading FROM versions WHERE agent = $1 AND $2 IN (sha256, latest_sha256) ORDER BY number DESC LIMIT 1`, seq, sha256)
	return reading.Findings, err
}

// PublicCard reads the accepted version of an agent that is listed for everyone.
func (s *Store) PublicCard(ctx context.Context, id string) (CardBytes, error) {
	return one[CardBytes](ctx, s.queries, `SELECT coalesce(nullif(v.latest_sha256, ''), v.sha256), `+servedBody+` FROM agents a
		JOIN listings l ON l.agent = a.seq AND NOT l.private
		JOIN versions v ON v.agent = a.seq AND v.number = a.accepted_version WHERE a.id = $1`, id)
}

// servedBody is the newest bytes of the version v.
const servedBody = `coalesce(v.latest_body, v.body)`
