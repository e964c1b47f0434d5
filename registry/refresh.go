package registry

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/source"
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
	record, err := r.load(ctx, caller, id, agent.Actor.Reads)
	if err != nil {
		return wire.Agent{}, err
	}
	if err := agent.Check(record.Agent, wire.ActionRefresh, caller.Actor(), r.policy); err != nil {
		return wire.Agent{}, err
	}
	request, err := r.startRefresh(ctx, caller, record.Agent)
	if err != nil {
		return wire.Agent{}, err
	}
	fetch, err := r.fetch(ctx, record.Seq, request)
	if err != nil {
		return wire.Agent{}, err
	}
	if _, err := r.verifyKnown(ctx, record.Seq, fetch); err != nil {
		return wire.Agent{}, store.OrNotFound(err, agent.ErrNoAgent)
	}
	done, err := r.ingestOne(ctx, caller, observed(record.Seq, fetch))
	if err != nil {
		return wire.Agent{}, err
	}
	if !caller.Actor().Knows(done.record.Agent) {
		return wire.Agent{}, agent.ErrNoAgent // hidden during the fetch
	}
	return r.view(caller, done.record), nil
}

// startRefresh returns the request for a fetch out of turn. It is unconditional, as a weak validator can hide a change.
func (r *Registry) startRefresh(ctx context.Context, caller auth.Caller, a agent.Agent) (source.Request, error) {
	if caller.Role == auth.Anonymous && !caller.Actor().Owns(a) && caller.Subject != auth.System.Subject {
		claimed, err := r.store.ClaimRefresh(ctx, a.Seq, anonymousRefreshGap)
		if err != nil {
			return source.Request{}, err
		}
		if !claimed {
			return source.Request{}, errRefreshedRecently
		}
	}
	// Whoever has just published or withdrawn a key expects this refresh to see it.
	for address := range a.Crawl.KeySets {
		r.inspector.Keys.Doubt(address, a.PrivateNetwork)
	}
	fence, err := r.store.NextFence(ctx)
	return source.Request{Source: a.Source, Fence: fence, PreferNewer: true}, err
}

// fetch gets a card within the memory budget of ctx's task. seq is 0 for a new agent.
func (r *Registry) fetch(ctx context.Context, seq int64, request source.Request) (*source.Fetch, error) {
	request.BeforeParse = func(bodyBytes int) error { return r.reserve(ctx, seq, bodyBytes) }
	request.IsStored = func(sha256 string) bool {
		_, err := r.store.VersionBytes(ctx, seq, sha256, false)
		return err == nil
	}
	fetch, err := r.cards.Fetch(ctx, request)
	if err != nil || fetch.FinalURL == nil {
		return fetch, err
	}
	blocked, err := r.blockBehind(ctx, fetch.Source, fetch.FinalURL.String())
	if blocked != nil {
		fetch.Card = nil
		fetch.Failure = &agent.Failure{Kind: agent.BadAnswer, Finding: blocked[0]}
	}
	return fetch, err
}

// verifyKnown completes a fetch of a known agent's card, and returns the agent as it was for that.
func (r *Registry) verifyKnown(ctx context.Context, seq int64, fetch *source.Fetch) (agent.Agent, error) {
	if fetch.Card == nil {
		if err := r.reserve(ctx, seq, 0); err != nil {
			return agent.Agent{}, err
		}
	}
	record, err := r.store.Record(ctx, store.BySeq(seq), store.WithBytes)
	if err != nil {
		return agent.Agent{}, err
	}
	// One silence proves nothing, and is not worth the scan: after a long stop, no other host has been asked yet.
	if fetch.Failed(agent.NoAnswer) && record.Crawl.NoAnswer && r.inOutage(ctx) {
		fetch.Failure.Kind = agent.Outage
	}
	return record.Agent, r.cards.Verify(ctx, fetch, record.Agent)
}

func observed(seq int64, fetch *source.Fetch) arrival {
	return arrival{seq: seq, what: fetch.Observation, answer: &fetch.Answer}
}
