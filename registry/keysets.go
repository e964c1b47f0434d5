package registry

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// keyGrace is how long a verdict outlives a key set that is seen to be unreachable.
	keyGrace = 24 * time.Hour
	// keyDoubtGap is the least time between two fetches of a key set that its users doubt, unless polls are quicker.
	keyDoubtGap  = time.Minute
	keyUsersPage = 100
)

// followKeySets keeps an agent's key sets on their schedule, for as long as a verdict can bear on its listing.
func (tx *txn) followKeySets(record *store.Record) {
	dropped := record.Gone || record.Withdrawn || record.Status == wire.Rejected
	if dropped || record.Delisted || record.Rules.Block != "" {
		tx.UnfollowKeySets(record)
		return
	}
	// How long the copy that the verdict rests on stays fresh is not known here, so the first wait is the shortest.
	tx.FollowKeySets(record, store.Now().Add(tx.registry.config.Poll.NextKeyCheck(0, true)))
}

// checkKeySet fetches a key set once, and verifies again the stored cards that saw it in another state.
func (r *Registry) checkKeySet(ctx context.Context, set store.KeySet) error {
	if !set.Used {
		return r.store.DropKeySet(ctx, set)
	}
	fetched, unreachable := r.inspector.Keys.Recheck(ctx, set.URL, set.PrivateNetwork)
	if err := ctx.Err(); err != nil {
		return err
	}
	wait := r.config.Poll.NextKeyCheck(fetched.Lifetime, fetched.Stated)
	if unreachable == nil {
		set.Fingerprint, set.FailedAt, set.FailingFor = fetched.Fingerprint, nil, 0
	} else {
		r.noteKeyFailure(ctx, &set)
		// Waiting as long again as the keys have been away backs off without a counter.
		wait = r.config.Poll.NextKeyCheck(set.FailingFor, true)
	}
	if err := r.store.SaveKeySet(ctx, set); err != nil {
		return ignoreMissing(err)
	}
	if unreachable == nil || set.FailingFor >= keyGrace {
		// Past the lease, another worker may hold newer keys.
		leased, cancel := context.WithTimeout(ctx, r.leaseTime())
		defer cancel()
		known := knownKeys{set.URL: {set: fetched.KeySet, err: unreachable, lapsed: unreachable != nil}}
		if err := r.reverifyUsers(leased, set, known); err != nil {
			return unlessEnded(leased, err) // the next lease takes the remaining users
		}
	}
	return r.store.ScheduleKeySet(ctx, set, min(keyDoubtGap, r.config.Poll.Min), wait)
}

func unlessEnded(ctx context.Context, err error) error {
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}

func (r *Registry) noteKeyFailure(ctx context.Context, set *store.KeySet) {
	now := store.Now()
	if !r.inOutage(ctx) {
		set.FailingFor += observedBetween(set.FailedAt, now, crawler.MaxKeyLifetime)
	}
	set.FailedAt = &now
	if set.FailingFor >= keyGrace {
		set.Fingerprint = ""
	}
}

func (r *Registry) reverifyUsers(ctx context.Context, set store.KeySet, known knownKeys) error {
	for after := int64(0); ; {
		users, err := r.store.OutdatedKeyUsers(ctx, set, after, keyUsersPage)
		if err != nil || len(users) == 0 {
			return err
		}
		for _, seq := range users {
			if err := ignoreMissing(r.reverify(ctx, seq, set, known)); err != nil {
				return err
			}
		}
		after = users[len(users)-1]
	}
}

// reverify brings one agent's verdicts into line with a key set that has just been fetched. It does not fetch the card.
func (r *Registry) reverify(ctx context.Context, seq int64, set store.KeySet, known knownKeys) error {
	if err := r.reserve(ctx, seq, 0); err != nil {
		return err
	}
	loaded, err := r.store.Record(ctx, store.BySeq(seq), store.ToDecide)
	if err != nil || loaded.PrivateNetwork != set.PrivateNetwork {
		return err
	}
	rederived, err := r.rederive(ctx, loaded, known)
	if err := firstOf(err, ctx.Err()); err != nil {
		return err
	}
	return r.transact(ctx, system, func(tx *txn) error {
		record, err := tx.Lock(ctx, store.BySeq(seq))
		if err != nil {
			return err
		}
		// Where the agent has changed meanwhile, saving it as it is has the key set checked again.
		if record.Crawl.LiveVersion == loaded.Crawl.LiveVersion && setDerived(record, rederived) {
			r.settleVerdicts(record, set)
		}
		return tx.save(record)
	})
}

// settleVerdicts does what follows from new verdicts on a record's versions.
func (r *Registry) settleVerdicts(record *store.Record, set store.KeySet) {
	crawl, waiting := &record.Crawl, record.Waiting
	if waiting != nil && waiting.State == store.VersionWaiting && len(r.errorsOf(record.Rules, waiting.Reading)) == 0 {
		r.review(record)
	}
	crawl.KeySets, crawl.SettledRevision = keySetsOf(record), 0
	if _, used := crawl.KeySets[set.URL]; used {
		// Also where a version could not be read again, or it would be due for ever.
		crawl.KeySets[set.URL] = set.Fingerprint
	}
	if record.Behind && crawl.LiveVersion == 0 {
		// The live card was refused, perhaps for these keys, and its bytes are not kept.
		crawl.NextAt = earliest(crawl.NextAt, store.Now())
	}
}
