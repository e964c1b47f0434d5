package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// The statements here read whole tables, once in a database's life, and so they stream.

func each[T any](ctx context.Context, q queries, visit func(T), sql string, args ...any) error {
	rows, _ := q.db.Query(ctx, sql, args...) // rows carries the error
	defer rows.Close()
	for rows.Next() {
		row, err := pgx.RowToStructByPos[T](rows)
		if err != nil {
			return err
		}
		visit(row)
	}
	return rows.Err()
}

// CorrectSites brings each agent's stored site into line with card.Site.
func (s *Store) CorrectSites(ctx context.Context) error {
	type host struct{ Domain, Site string }
	var domains, sites []string
	err := each(ctx, s.queries, func(h host) {
		if site := card.Site(h.Domain); site != h.Site {
			domains, sites = append(domains, h.Domain), append(sites, site)
		}
	}, `SELECT DISTINCT domain, site FROM agents`)
	if err != nil {
		return err
	}
	return s.exec(ctx, `UPDATE agents a SET site = h.site FROM unnest($1::text[], $2::text[]) AS h (domain, site) WHERE a.domain = h.domain`, domains, sites)
}

// OldVersion is a version that an earlier reader read, with what else its agent's listing shows.
type OldVersion struct {
	Seq     int64
	Number  int
	URL     string
	Body    []byte
	CardURL string
	Queries []string
}

// EachOldVersion visits the versions whose revision is below card.Revision.
func (s *Store) EachOldVersion(ctx context.Context, visit func(OldVersion)) error {
	return each(ctx, s.queries, visit, `SELECT v.agent, v.number, v.url, v.body, a.card_url, a.queries
		FROM versions v JOIN agents a ON a.seq = v.agent WHERE v.revision < $1`, card.Revision)
}

// Version reads one version of an agent, with its bytes.
func (q queries) Version(ctx context.Context, seq int64, number int) (*agent.Version, error) {
	var version agent.Version
	err := q.db.QueryRow(ctx, `SELECT v.body, `+prefixed("v", versionColumns)+` FROM versions v WHERE agent = $1 AND number = $2`, seq, number).
		Scan(append([]any{&version.Body}, versionFields(&version)...)...)
	return &version, err
}

// RewriteOldVersion stores a version's reading and reasons, unless today's reader has read it meanwhile.
func (s *Store) RewriteOldVersion(ctx context.Context, seq int64, version *agent.Version) error {
	return s.exec(ctx, `UPDATE versions SET reading = $3, reasons = $4 WHERE agent = $1 AND number = $2 AND revision < $5`,
		seq, version.Number, version.Reading, version.Reasons, card.Revision)
}

// AgentsToUpgrade returns up to limit of the agents that a migration has left to the program.
func (s *Store) AgentsToUpgrade(ctx context.Context, limit int) ([]int64, error) {
	return scalar[[]int64](ctx, s.queries, `SELECT ARRAY (SELECT seq FROM agents WHERE revision = 0 ORDER BY seq LIMIT $1)`, limit)
}

// MaskAudit takes the secrets out of the stored audit log.
func (s *Store) MaskAudit(ctx context.Context) error {
	var changed []wire.AuditEntry
	err := each(ctx, s.queries, func(entry wire.AuditEntry) {
		masked := entry
		masked.Detail, masked.Reason = card.Mask(entry.Detail), card.Mask(entry.Reason)
		if masked != entry {
			changed = append(changed, masked)
		}
	}, `SELECT id, at, actor, action, subject, detail, reason FROM audit`)
	if err != nil {
		return err
	}
	for _, entry := range changed {
		if err := s.exec(ctx, `UPDATE audit SET detail = $2, reason = $3 WHERE id = $1`, entry.ID, entry.Detail, entry.Reason); err != nil {
			return err
		}
	}
	return nil
}

// ForgetSecretDelistings deletes the delistings of addresses that hold a secret and have no agent.
// Such an address cannot be registered again, so there is nothing left to bar.
func (s *Store) ForgetSecretDelistings(ctx context.Context) error {
	type delisting struct{ Identity string }
	var identities []string
	err := each(ctx, s.queries, func(d delisting) {
		if card.AddressHoldsSecret(d.Identity) {
			identities = append(identities, d.Identity)
		}
	}, `SELECT identity FROM delistings d WHERE NOT EXISTS (SELECT FROM agents a WHERE a.identity = d.identity AND NOT a.private)`)
	if err != nil {
		return err
	}
	return s.exec(ctx, `DELETE FROM delistings WHERE identity = ANY ($1)`, identities)
}
