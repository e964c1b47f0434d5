package registry

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// keyGrace is how long a verdict outlives a key set that is seen to be unreachable.
	keyGrace = 24 * time.Hour
	// keyDoubtGap is the least time between two fetches of a key set that its users doubt, unless polls are quicker.
	keyDoubtGap  = time.Minute
	keyUsersPage = 100
	// refetchPatience is how long a card's host can delay a worse verdict.
	refetchPatience = 5 * time.Second
)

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
		set.Fingerprint = fetched.Fingerprint
		set.Failing = store.Failing{}
	} else {
		r.noteFailure(ctx, &set.Failing, crawler.MaxKeyLifetime)
		if set.FailingFor >= keyGrace {
			set.Fingerprint = ""
		}
		// Waiting as long again as the keys have been away backs off without a counter.
		wait = r.config.Poll.NextKeyCheck(set.FailingFor, true)
	}
	if err := r.store.SaveKeySet(ctx, set); err != nil {
		return ignoreStale(err)
	}
	if unreachable == nil || set.FailingFor >= keyGrace {
		// Past the lease, another worker may hold newer keys.
		leased, cancel := context.WithTimeout(ctx, r.leaseTime())
		defer cancel()
		known := source.KnownKeys{set.URL: {Set: fetched.KeySet, Err: unreachable, Lapsed: unreachable != nil}}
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

func (r *Registry) reverifyUsers(ctx context.Context, set store.KeySet, known source.KnownKeys) error {
	silent := map[string]bool{}
	for after := int64(0); ; {
		users, err := r.store.OutdatedKeyUsers(ctx, set, after, keyUsersPage)
		if err != nil || len(users) == 0 {
			return err
		}
		for _, seq := range users {
			if err := ignoreStale(r.reverify(ctx, seq, set, known, silent)); err != nil {
				return err
			}
		}
		after = users[len(users)-1]
	}
}

// reverify brings one agent's verdicts into line with a key set that has just been fetched.
// It fetches the card only before a verdict gets worse, and not from the servers in silent, to which it adds.
func (r *Registry) reverify(ctx context.Context, seq int64, set store.KeySet, known source.KnownKeys, silent map[string]bool) error {
	stored, reverified, err := r.reverifyStored(ctx, seq, set, known)
	if err != nil || stored.PrivateNetwork != set.PrivateNetwork {
		return err
	}
	if reverified.Rereadings.Weakens(stored) && !silent[stored.Server()] {
		if silent[stored.Server()], err = r.takeNewerCard(ctx, stored); err != nil {
			return err
		}
		if _, reverified, err = r.reverifyStored(ctx, seq, set, known); err != nil {
			return err
		}
	}
	return r.ingestOwn(ctx, arrival{seq: seq, what: reverified})
}

func (r *Registry) reverifyStored(ctx context.Context, seq int64, set store.KeySet, known source.KnownKeys) (agent.Agent, agent.Reverified, error) {
	if err := r.reserve(ctx, seq, 0); err != nil {
		return agent.Agent{}, agent.Reverified{}, err
	}
	record, err := r.store.Record(ctx, store.BySeq(seq), store.WithBytes)
	if err != nil {
		return agent.Agent{}, agent.Reverified{}, err
	}
	verdicts, err := r.cards.Reverify(ctx, record.Agent, known)
	reverified := agent.Reverified{URL: set.URL, Fingerprint: set.Fingerprint, LastVersion: record.LastVersion, Rereadings: r.cards.Reread(record.Agent, verdicts)}
	return record.Agent, reverified, err
}

// takeNewerCard fetches a card whole, and ingests it if it has changed: its publisher may have signed it with a new key.
func (r *Registry) takeNewerCard(ctx context.Context, a agent.Agent) (isSilent bool, err error) {
	fence, err := r.store.NextFence(ctx)
	if err != nil {
		return false, err
	}
	patient, cancel := context.WithTimeout(ctx, refetchPatience)
	defer cancel()
	fetch, err := r.fetch(patient, a.Seq, source.Request{Source: a.Source, Fence: fence, Known: a.Crawl.WithoutValidators()})
	if err != nil {
		return true, ctx.Err() // only the end of the lease stops the others
	}
	if fetch.Card == nil {
		return fetch.Failed(agent.NoAnswer), nil
	}
	if _, err := r.verifyKnown(ctx, a.Seq, fetch); err != nil {
		return false, err
	}
	return false, r.ingestOwn(ctx, observed(a.Seq, fetch))
}
