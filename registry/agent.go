package registry

import (
	"context"
	"errors"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

// load reads an agent that passes a test, and gives the same error for all others as for none.
func (r *Registry) load(ctx context.Context, caller auth.Caller, id string, depth store.Depth, allowed func(auth.Caller, *store.Record) bool) (*store.Record, error) {
	if caller.Domain == "" {
		if err := r.Authorize(caller); err != nil {
			return nil, err
		}
	}
	if !isID(id) {
		return nil, errNoAgent
	}
	record, err := r.store.Record(ctx, store.ByID(id), depth)
	if err == nil && !allowed(caller, record) {
		return nil, errNoAgent
	}
	return record, store.OrNotFound(err, errNoAgent)
}

// Agent returns one agent in full.
func (r *Registry) Agent(ctx context.Context, caller auth.Caller, id string) (wire.Agent, error) {
	record, err := r.load(ctx, caller, id, store.ToShow, r.reads)
	if err != nil {
		return wire.Agent{}, err
	}
	return r.view(caller, record), nil
}

// Standing tells whoever has an agent's id where it stands, even while it is not on show.
// Anyone can register a public card again and learn as much.
func (r *Registry) Standing(ctx context.Context, caller auth.Caller, id string) (wire.AgentStatus, error) {
	record, err := r.load(ctx, caller, id, store.ToDecide, func(caller auth.Caller, record *store.Record) bool {
		return manages(caller, record) || knows(caller, record) && r.Authorize(caller) == nil
	})
	if err != nil {
		return wire.AgentStatus{}, err
	}
	agent := r.view(caller, record)
	standing := wire.AgentStatus{
		ID: agent.ID, Domain: agent.Domain, CardURL: agent.CardURL, Status: agent.Status, Reason: agent.StatusReason,
		Waiting: agent.Waiting, Problem: agent.Crawl.Problem,
	}
	if live := record.Version(record.Crawl.LiveVersion); live != nil && live.State == store.VersionRejected && record.Accepted != nil {
		standing.Rejection = live.Decision
	}
	return standing, nil
}

// CardBytes is a card as it was served.
type CardBytes = store.CardBytes

// Card returns the bytes of the version with a hash or, for "", of the one that stands for the agent.
func (r *Registry) Card(ctx context.Context, caller auth.Caller, id, sha256 string) (CardBytes, error) {
	if sha256 == "" && isID(id) && r.Authorize(caller) == nil {
		if found, err := r.store.PublicCard(ctx, id); !errors.Is(err, store.ErrNotFound) {
			return found, err
		}
	}
	record, err := r.load(ctx, caller, id, store.ToShow, r.reads)
	if err := firstOf(err, validate.Text("hash", sha256, validate.MaxName)); err != nil {
		return CardBytes{}, err
	}
	if sha256 == "" {
		sha256 = record.Shown().SHA256
	}
	found, err := r.store.VersionBytes(ctx, record.Seq, sha256, !manages(caller, record))
	if err != nil {
		return CardBytes{}, store.OrNotFound(err, fault.Errorf(fault.NotFound, "the agent has no version with this hash"))
	}
	if sha256 == record.Shown().SHA256 || manages(caller, record) {
		return found, nil
	}
	// A publisher who takes a secret out of a card has taken it off the registry too.
	findings, err := r.store.VersionFindings(ctx, record.Seq, sha256)
	if err == nil && card.ReportsSecret(findings) {
		return CardBytes{}, fault.Errorf(fault.Forbidden, "this earlier card holds what looks like a secret, so only curators and the domain's owner can read its bytes")
	}
	return found, store.OrNotFound(err, errNoAgent)
}
