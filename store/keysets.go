package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/agent"
)

// KeySet is the state of following one published key set.
type KeySet struct {
	ID             []byte
	URL            string
	PrivateNetwork bool
	Host           string
	Fence          int64
	// Fingerprint is that of the set as it was last fetched, or "" where it is out of reach.
	Fingerprint string
	Failing
	// Used is set while any agent's verdict rests on the set.
	Used bool
}

// Failing is how long checks have been seen to fail. The zero value follows a good check.
type Failing struct {
	// FailedAt is the time of the last one.
	FailedAt   *time.Time
	FailingFor time.Duration
}

// followKeySets makes an agent a user of the key sets that bear on its listing, and of no others. A set that is new
// is first due at firstCheck. One that the agent saw in another state than the stored one is due early.
func (tx *Tx) followKeySets(last, next agent.Agent, firstCheck time.Time) {
	if len(last.Crawl.KeySets) > 0 {
		tx.writes.Queue(`DELETE FROM key_set_users WHERE agent = $1`, last.Seq)
	}
	if !next.NeedsKeys() {
		return
	}
	for _, url := range slices.Sorted(maps.Keys(next.Crawl.KeySets)) {
		tx.writes.Queue(`WITH named AS (SELECT sha256(convert_to($3::boolean::text || $2::text, 'UTF8')) AS id),
			followed AS (INSERT INTO key_sets AS k (id, url, private_network, host, fingerprint, next_at)
				SELECT id, $2, $3, substring($2 FROM '//([^/?]*)'), $4, $5 FROM named
				ON CONFLICT (id) DO UPDATE SET doubted = true, next_at = least(k.next_at, greatest(k.earliest_at, now()))
				WHERE k.fingerprint <> $4)
			INSERT INTO key_set_users (key_set, agent, fingerprint) SELECT id, $1, $4 FROM named`,
			next.Seq, url, next.PrivateNetwork, next.Crawl.KeySets[url], firstCheck)
	}
}

// LeaseKeySets takes the key sets that are most overdue.
func (s *Store) LeaseKeySets(ctx context.Context, lease Lease) ([]KeySet, error) {
	return all[KeySet](ctx, s.queries, `UPDATE key_sets SET next_at = now() + $2, earliest_at = now() + $2, doubted = false, fence = nextval('fences')
		WHERE id = `+due("key_sets", "id", "host")+`
		RETURNING id, url, private_network, host, fence, fingerprint, failed_at, failing_for, EXISTS (SELECT FROM key_set_users WHERE key_set = id)`,
		lease.args()...)
}

// SaveKeySet records a fetch, or gives ErrOvertaken where another worker has the lease by now.
func (s *Store) SaveKeySet(ctx context.Context, set KeySet) error {
	return OrNotFound(s.execOne(ctx, `UPDATE key_sets SET fingerprint = $3, failed_at = $4, failing_for = $5 WHERE id = $1 AND fence = $2`,
		set.ID, set.Fence, set.Fingerprint, set.FailedAt, set.FailingFor), ErrOvertaken)
}

// ScheduleKeySet ends a lease. The set is due after wait, or after least where a user doubts it.
func (s *Store) ScheduleKeySet(ctx context.Context, set KeySet, least, wait time.Duration) error {
	return s.exec(ctx, `UPDATE key_sets SET earliest_at = now() + $3, next_at = now() + CASE WHEN doubted THEN $3 ELSE $4::interval END
		WHERE id = $1 AND fence = $2`, set.ID, set.Fence, least, wait)
}

// DropKeySet stops following a key set, unless it has a user by now.
func (s *Store) DropKeySet(ctx context.Context, set KeySet) error {
	return s.exec(ctx, `DELETE FROM key_sets WHERE id = $1 AND NOT EXISTS (SELECT FROM key_set_users WHERE key_set = $1)`, set.ID)
}

// OutdatedKeyUsers returns, in order, up to limit agents past a Seq whose verdicts rest on another state of a key set.
func (s *Store) OutdatedKeyUsers(ctx context.Context, set KeySet, after int64, limit int) ([]int64, error) {
	return scalar[[]int64](ctx, s.queries, `SELECT ARRAY (SELECT agent FROM key_set_users
		WHERE key_set = $1 AND fingerprint <> $2 AND agent > $3 ORDER BY agent LIMIT $4)`, set.ID, set.Fingerprint, after, limit)
}
