package registry

import (
	"context"
	"errors"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

// anonymousRefreshGap is the least time between two anonymous refreshes of one agent.
const anonymousRefreshGap = time.Minute

var errRefreshedRecently = &fault.Error{
	Kind: fault.TooMany, RetryAfter: anonymousRefreshGap,
	Message: "without a token, an agent can be refreshed once a minute; try again then",
}

// Refresh fetches an agent's card now. A fetch that fails is no error: it shows in the agent's crawl state.
func (r *Registry) Refresh(ctx context.Context, caller auth.Caller, id string) (wire.Agent, error) {
	ctx, end := r.budgets.requests.Begin(ctx)
	defer end()
	record, err := r.load(ctx, caller, id, store.ToShow, r.reads)
	if err != nil {
		return wire.Agent{}, err
	}
	poll, err := r.startRefresh(ctx, caller, record)
	if err != nil {
		return wire.Agent{}, err
	}
	seen, err := r.fetch(ctx, poll, fetchOptions{preferNewer: true})
	if err != nil {
		return wire.Agent{}, err
	}
	if record, err = r.conclude(ctx, caller, seen, nil); err != nil {
		return wire.Agent{}, store.OrNotFound(err, errNoAgent)
	}
	if !knows(caller, record) {
		return wire.Agent{}, errNoAgent // hidden during the fetch
	}
	return r.view(caller, record), nil
}

func (r *Registry) startRefresh(ctx context.Context, caller auth.Caller, record *store.Record) (store.Poll, error) {
	if record.Rules.Block != "" {
		return store.Poll{}, blocked(record.Domain, record.Rules)
	}
	gap, refusal := anonymousRefreshGap, errRefreshedRecently
	if caller.Role > auth.Anonymous || owns(caller, record) {
		gap, refusal = 0, errNoAgent
	}
	poll, err := r.store.StartRefresh(ctx, record.Seq, gap)
	// Whoever has just published or withdrawn a key expects this refresh to see it.
	for address := range record.Crawl.KeySets {
		r.inspector.Keys.Doubt(address, poll.PrivateNetwork)
	}
	return poll, store.OrNotFound(err, refusal)
}

// conclude takes a fetch of a known agent through the remaining steps: verify, decide, store.
// then, which may be nil, sees the decided record before it is saved, and can refuse the whole.
func (r *Registry) conclude(ctx context.Context, caller auth.Caller, seen *observation, then func(*txn, *store.Record) error) (*store.Record, error) {
	if !seen.reserved {
		if err := r.reserve(ctx, seen.poll.Seq, seen.newBytes()); err != nil {
			return nil, err
		}
	}
	record, err := r.store.Record(ctx, store.BySeq(seen.poll.Seq), store.ToDecide)
	if err != nil {
		return nil, err
	}
	if err := r.examine(ctx, seen, record); err != nil {
		return nil, err
	}
	var applied bool
	err = r.transact(ctx, caller, func(tx *txn) (err error) {
		if err := tx.lockSiteIfAny(ctx, seen.site); err != nil {
			return err
		}
		if record, err = tx.Lock(ctx, store.BySeq(seen.poll.Seq)); err != nil {
			return err
		}
		if seen.candidate != nil {
			if err := tx.LoadSignatures(ctx, record, seen.candidate.ContentHash); err != nil {
				return err
			}
		}
		applied = r.apply(record, seen)
		if then != nil {
			if err := then(tx, record); err != nil {
				return err
			}
		}
		return tx.save(record)
	})
	if err == nil && applied {
		r.countCheck(seen.check.Outcome, record.Private)
	}
	return record, err
}

// ignoreMissing lets background work pass over what was deleted or overtaken meanwhile.
func ignoreMissing(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
