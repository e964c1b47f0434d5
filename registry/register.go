package registry

import (
	"cmp"
	"context"
	"errors"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

// registration is one address on its way into the registry.
type registration struct {
	caller auth.Caller
	// source is the address as it was given, with the rights that its fetch has.
	source agent.Source
	what   agent.Registered
	// unlimited skips the quota and the limit on the queue.
	unlimited bool
	// entry is set where an ARD manifest names the card, and isPoll where nobody asked for that to be read.
	entry  source.Entry
	isPoll bool
	// entryFence is the fencing token of an inline card, which was taken before its manifest was read.
	entryFence int64

	// prepare sets these. known is nil for a new agent, and fetch where nothing was fetched.
	known *store.Record
	fetch *source.Fetch
	// wasLedOn is set once source is where the given address led.
	wasLedOn bool

	ingested
}

// Register fetches a domain's cards, or the one at a URL, and lists them or queues them for review.
// For a card that is known it is a refresh.
func (r *Registry) Register(ctx context.Context, caller auth.Caller, request wire.Registration) (wire.Registered, error) {
	target, reg, err := r.readRegistration(ctx, caller, request)
	if err != nil {
		return wire.Registered{}, err
	}
	result := wire.Registered{Domain: target.Host, Agents: []wire.Agent{}}
	own, err := r.register(ctx, reg)
	if err != nil {
		return wire.Registered{}, err
	}
	if own.refusal == nil {
		merge(&result, own.answer(r.view(caller, own.record)))
	}
	if target.IsDomain && own.leadsToManifests() {
		if reg.what.Access != nil || (own.refusal == nil && own.record.Private) {
			r.skipManifests(ctx, reg, target, &result)
		} else if err := r.registerManifests(ctx, reg, target, &result); err != nil {
			return wire.Registered{}, err
		}
	}
	if len(result.Agents) == 0 {
		return wire.Registered{}, withSkipped(*own.refusal, result)
	}
	if own.refusal != nil && !own.foundNoCard() {
		skipOwnCard(&result, reg.source.URL, own.refusal)
	}
	return result, nil
}

// register takes one address through both steps: the network work, then the transaction. A refusal is part of the result.
func (r *Registry) register(ctx context.Context, reg registration) (*registration, error) {
	ctx, end := r.budgets.of(reg.caller).Begin(ctx)
	defer end()
	done, err := r.registerOnce(ctx, reg)
	if err == nil && done.refusal == errRegisteredMeanwhile {
		return r.registerOnce(ctx, reg)
	}
	return done, err
}

func (r *Registry) registerOnce(ctx context.Context, reg registration) (*registration, error) {
	if err := r.prepare(ctx, &reg); err != nil {
		return &reg, reg.refuse(err)
	}
	if reg.fetch == nil {
		reg.record = reg.known // there is nothing to store
		return &reg, nil
	}
	if err := r.ingestRegistrations(ctx, &reg); err != nil || reg.refusal != nil {
		return &reg, err
	}
	// A known agent keeps the failure in its crawl state, and the registrant is told of it too.
	return &reg, reg.refuse(reg.what.Refusal(reg.record.Agent, r.policy))
}

// prepare fetches and verifies the card of a registration, as a new agent or as the one that the caller knows there.
func (r *Registry) prepare(ctx context.Context, reg *registration) error {
	found, known, err := lookUp(ctx, r.store, reg.source, reg.what)
	if err != nil {
		return err
	}
	if known != nil {
		return r.prepareKnown(ctx, reg, known)
	}
	if err := reg.what.Check(agent.Agent{Source: reg.source, Address: found.Address}); err != nil {
		return err
	}
	if found.HasSibling {
		if isSibling, err := r.prepareSibling(ctx, reg, found.Fence); isSibling || err != nil {
			return err
		}
	}
	mayLeadOn := reg.what.Entry == nil && !reg.wasLedOn
	fetch, err := r.fetch(ctx, 0, source.Request{Source: reg.source, Fence: cmp.Or(reg.entryFence, found.Fence), Discover: mayLeadOn, Entry: reg.entry})
	if err != nil {
		return err
	}
	if next := reg.addressBehind(fetch); mayLeadOn && next.Identity != reg.source.Identity {
		reg.source = next
		reg.wasLedOn = true
		return r.prepare(ctx, reg)
	}
	reg.source, reg.fetch = fetch.Source, fetch
	return r.verifyNew(ctx, fetch, found.Address)
}

// addressBehind returns the card's own address, to which the one that was given has led: from an endpoint, or by a redirect to a sibling.
func (reg *registration) addressBehind(fetch *source.Fetch) agent.Source {
	if fetch.FinalURL != nil && reg.followsSiblings() {
		if sibling, redirects := siblingBehind(fetch.Source, fetch.FinalURL.String()); redirects {
			return sibling
		}
	}
	return fetch.Source
}

// verifyNew verifies a fetch that no stored version bears on, and refuses a card that cannot be listed.
func (r *Registry) verifyNew(ctx context.Context, fetch *source.Fetch, address agent.Address) error {
	blank := agent.Agent{Source: fetch.Source, Address: address}
	if findings := fetch.SecretKeyURL(); findings != nil {
		return agent.Refused(blank.Domain, findings)
	}
	if err := r.cards.Verify(ctx, fetch, blank); err != nil {
		return err
	}
	return r.policy.Refusal(blank, fetch.Observation)
}

// arrival returns a prepared registration as ingest takes it.
func (reg *registration) arrival() (a arrival) {
	if reg.fetch != nil {
		reg.what.Seen = &reg.fetch.Observation
		a.answer = &reg.fetch.Answer
	}
	a.what = reg.what
	if reg.known == nil {
		a.newcomer = reg
		a.site = reg.source.Site
		return a
	}
	a.seq = reg.known.Seq
	if reg.what.Access != nil && !reg.what.IsPrivate() {
		a.site = reg.known.Site
	}
	return a
}

// ingestRegistrations commits prepared registrations of one caller together, and gives each its result.
func (r *Registry) ingestRegistrations(ctx context.Context, batch ...*registration) error {
	arrivals := make([]arrival, len(batch))
	for i, reg := range batch {
		arrivals[i] = reg.arrival()
	}
	results, err := r.ingest(ctx, batch[0].caller, arrivals...)
	for i, result := range results {
		batch[i].ingested = result
		if result.refusal == agent.ErrNoAgent {
			batch[i].refusal = errDeletedMeanwhile
		}
	}
	return err
}

// refuse keeps an error that the registrant may be told, and returns any other.
func (reg *registration) refuse(err error) error {
	refusal, isRefusal := errors.AsType[*fault.Error](store.OrNotFound(err, errDeletedMeanwhile))
	if !isRefusal {
		return err
	}
	reg.refusal = refusal
	return nil
}

var errDeletedMeanwhile = fault.Errorf(fault.Conflict, "the agent was deleted meanwhile; register it again")
