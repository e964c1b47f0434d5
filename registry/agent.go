package registry

import (
	"cmp"
	"context"
	"errors"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

// load reads an agent that the caller passes a test for, and gives the same error for all others as for none.
func (r *Registry) load(ctx context.Context, caller auth.Caller, id string, may func(agent.Actor, agent.Agent, agent.Policy) bool) (*store.Record, error) {
	if caller.Domain == "" {
		if err := r.Authorize(caller); err != nil {
			return nil, err
		}
	}
	if !isID(id) {
		return nil, agent.ErrNoAgent
	}
	record, err := r.store.Record(ctx, store.ByID(id), store.WithoutBytes)
	if err == nil && !may(caller.Actor(), record.Agent, r.policy) {
		return nil, agent.ErrNoAgent
	}
	return record, store.OrNotFound(err, agent.ErrNoAgent)
}

// isID keeps from Postgres what it could not take as text.
func isID(id string) bool { return validate.Text("id", id, validate.MaxName) == nil }

func (r *Registry) view(caller auth.Caller, record *store.Record) wire.Agent {
	return record.View(caller.Actor(), r.policy)
}

// Agent returns one agent in full.
func (r *Registry) Agent(ctx context.Context, caller auth.Caller, id string) (wire.Agent, error) {
	record, err := r.load(ctx, caller, id, agent.Actor.Reads)
	if err != nil {
		return wire.Agent{}, err
	}
	return r.view(caller, record), nil
}

// Status tells whoever has an agent's id its status, even while it is unlisted.
func (r *Registry) Status(ctx context.Context, caller auth.Caller, id string) (wire.AgentStatus, error) {
	record, err := r.load(ctx, caller, id, agent.Actor.SeesStatus)
	if err != nil {
		return wire.AgentStatus{}, err
	}
	return record.StatusView(caller.Actor(), r.policy), nil
}

// Detail is all that an agent's page shows, as of one revision.
type Detail struct {
	Agent wire.Agent
	// Review is nil unless a card waits and the caller manages the agent.
	Review   *wire.ReviewItem
	Versions wire.VersionPage
	// Card is the bytes that Agent.SHA256 names, and nil where they hold a likely secret.
	Card []byte
}

// Detail returns an agent with one page of its history.
func (r *Registry) Detail(ctx context.Context, caller auth.Caller, id string, versions Page) (Detail, error) {
	record, err := r.load(ctx, caller, id, agent.Actor.Reads)
	if err != nil {
		return Detail{}, err
	}
	detail, who := Detail{Agent: r.view(caller, record)}, caller.Actor()
	if record.Queued && who.Manages(record.Agent) {
		detail.Review = new(record.ReviewView(who, r.policy))
	}
	if detail.Versions, err = r.versions(ctx, caller, record, versions); err != nil {
		return Detail{}, err
	}
	if card.ReportsSecret(detail.Agent.Findings) {
		return detail, nil
	}
	served, err := r.store.VersionBytes(ctx, record.Seq, detail.Agent.SHA256, false)
	detail.Card = served.Body
	return detail, ignoreStale(err)
}

// CardBytes is a card as it was served.
type CardBytes = store.CardBytes

// Card returns the bytes with a hash or, for "", those that stand for the agent.
func (r *Registry) Card(ctx context.Context, caller auth.Caller, id, sha256 string) (CardBytes, error) {
	if sha256 == "" && isID(id) && r.Authorize(caller) == nil {
		if found, err := r.store.PublicCard(ctx, id); !errors.Is(err, store.ErrNotFound) {
			return found, err
		}
	}
	record, err := r.load(ctx, caller, id, agent.Actor.Reads)
	if err != nil {
		return CardBytes{}, err
	}
	if err := validate.Text("hash", sha256, validate.MaxName); err != nil {
		return CardBytes{}, err
	}
	shown, manages := record.Shown(), caller.Actor().Manages(record.Agent)
	sha256 = cmp.Or(sha256, shown.ServedSHA256())
	found, err := r.store.VersionBytes(ctx, record.Seq, sha256, !manages)
	if err != nil {
		return CardBytes{}, store.OrNotFound(err, errNoVersion)
	}
	if manages || sha256 == shown.SHA256 || sha256 == shown.LatestSHA256 {
		return found, nil
	}
	// A publisher who takes a secret out of a card has taken it off the registry too.
	findings, err := r.store.VersionFindings(ctx, record.Seq, sha256)
	if err == nil && card.ReportsSecret(findings) {
		return CardBytes{}, fault.Errorf(fault.Forbidden, "this earlier card holds what looks like a secret, so only curators and the domain's owner can read its bytes")
	}
	return found, store.OrNotFound(err, errNoVersion)
}

var errNoVersion = fault.Errorf(fault.NotFound, "the agent has no version with this hash")
