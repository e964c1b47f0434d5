package registry

import (
	"context"
	"errors"
	"slices"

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

	// prepare sets these. known is nil for a new agent, and fetch where nothing was fetched.
	known *store.Record
	fetch *source.Fetch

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

// answer returns the result for one agent, with a note where less was done for it than the registrant may expect.
func (reg *registration) answer(view wire.Agent) wire.Registered {
	result := wire.Registered{Agents: []wire.Agent{view}, Created: reg.created}
	note := wire.Note{AgentID: view.ID}
	switch {
	case reg.fetch == nil:
		note.Code = wire.NoteNotFetched
		note.Message = "Nothing was fetched: without a token, a card is fetched once a minute. Try again then."
	case view.Status == wire.Pending && reg.what.Approves && !reg.what.WasPreviewed(reg.record.Candidate):
		note.Code = wire.NoteNotPreviewed
		note.Message = "This card is not one that the preview showed, so it waits for review."
	default:
		return result
	}
	result.Notes = []wire.Note{note}
	return result
}

// merge adds the result for one agent, or for none, to a domain's.
func merge(result *wire.Registered, part wire.Registered) {
	for _, view := range part.Agents {
		result.Created = result.Created || part.Created
		if i := slices.IndexFunc(result.Agents, func(a wire.Agent) bool { return a.ID == view.ID }); i >= 0 {
			result.Agents[i] = view // a manifest names the domain's own card too
			continue
		}
		result.Agents = append(result.Agents, view)
		result.Notes = append(result.Notes, part.Notes...)
	}
}
