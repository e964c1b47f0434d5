package registry

import (
	"context"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/verify"
)

// CheckRequest names a live card by URL, or gives a card's bytes.
type CheckRequest struct {
	URL  string
	Card []byte
	// Host is where Card would be served, and KeySet is that host's. Both may be empty.
	Host   string
	KeySet []byte
}

// Check reports what this registry would make of a card, and stores nothing.
func (r *Registry) Check(ctx context.Context, caller auth.Caller, request CheckRequest) (wire.Report, error) {
	if err := r.Authorize(caller); err != nil {
		return wire.Report{}, err
	}
	target, err := request.target()
	if err != nil {
		return wire.Report{}, err
	}
	var at agent.Agent
	if target != nil {
		if at.Source, err = r.sourceOf(ctx, caller, *target, request.URL); err != nil {
			return wire.Report{}, err
		}
		if at.Rules, err = r.store.Rules(ctx, target.Host); err != nil {
			return wire.Report{}, err
		}
	}
	ctx, end := r.budgets.requests.Begin(ctx)
	defer end()
	report, err := r.inspect(ctx, caller, request, target, at)
	if err != nil || !report.IsCard {
		return report, err
	}
	report.Digest = at.PreviewDigest(report.Reading)
	report.Add(r.policy.Demands(at.Rules, report.Agent.Signature)...)
	if target == nil {
		return report, nil
	}
	// As in a registration, the address leads on only where nothing is known of it.
	at, err = r.agentAt(ctx, caller, at.Source)
	if err == nil && at.Seq == 0 && !at.Delisted {
		at, err = r.agentAt(ctx, caller, servingSource(at.Source, report))
	}
	if err != nil {
		return wire.Report{}, err
	}
	report.Digest = at.PreviewDigest(report.Reading)
	report.Add(at.Obstacles(caller.Actor(), report.Reading)...)
	blocked, err := r.blockBehind(ctx, at.Source, report.FinalURL)
	report.Add(blocked...)
	return report, err
}

// agentAt returns the agent that the caller knows at an address, or else a blank one.
func (r *Registry) agentAt(ctx context.Context, caller auth.Caller, at agent.Source) (agent.Agent, error) {
	found, known, err := lookUp(ctx, r.store, at, agent.Registered{By: caller.Actor()})
	if known != nil {
		return known.Agent, err
	}
	return agent.Agent{Source: at, Address: found.Address}, err
}

// inspect reads the card of a request, as it would be read at an agent's address.
func (r *Registry) inspect(ctx context.Context, caller auth.Caller, request CheckRequest, target *card.Target, at agent.Agent) (wire.Report, error) {
	trusted, err := source.TrustedKeys(at.Rules)
	if err != nil {
		return wire.Report{}, err
	}
	private, blocked := caller.UsesPrivateNetwork(), at.Rules.CheckBlock(at.Domain)
	file := inspect.File{Body: request.Card, Host: target, Trusted: trusted}
	if request.URL != "" {
		if blocked != nil {
			return wire.Report{}, blocked
		}
		if at.Kind == agent.Inline {
			target = new(target.Inside(at.Entry))
		}
		return r.inspector.CheckLive(ctx, *target, trusted, private), nil
	}
	if err := crawler.Reserve(ctx, len(file.Body), len(request.KeySet)); err != nil {
		return wire.Report{}, err
	}
	if private {
		file.AllowsPrivate = r.egress.AllowsPrivate
	}
	if blocked == nil {
		file.HostKeys = r.inspector.Keys.Source(private)
	}
	if request.KeySet != nil {
		keySet, err := verify.ParseKeySet(request.KeySet)
		if err != nil {
			return wire.Report{}, invalid(err)
		}
		file.KeySet = &keySet
	}
	return inspect.CheckFile(ctx, file), nil
}

// target returns where the card is or would be served, and nil where the request does not say.
func (c CheckRequest) target() (target *card.Target, err error) {
	address := c.URL
	switch {
	case (c.URL == "") == (c.Card == nil):
		return nil, fault.Errorf(fault.Invalid, "give either a url or a card")
	case c.URL != "" && (c.Host != "" || c.KeySet != nil):
		return nil, fault.Errorf(fault.Invalid, "a host and a key set go with a card, not with a url")
	case c.KeySet != nil && c.Host == "":
		return nil, fault.Errorf(fault.Invalid, "a key set needs the host that would serve it")
	case c.URL == "" && c.Host == "":
		return target, nil
	case c.URL == "":
		address = c.Host
	}
	parsed, err := card.ParseTarget(address)
	if err != nil {
		return nil, invalid(err)
	}
	return &parsed, nil
}

// servingSource returns the source that a registration would store for a card that was served so.
func servingSource(typed agent.Source, report wire.Report) agent.Source {
	at := typed
	if report.Serving != nil {
		if found, err := card.ParseStoredTarget(report.Serving.URL); err == nil {
			at = agent.SourceAt(found)
		}
	}
	if sibling, redirects := siblingBehind(at, report.FinalURL); redirects {
		return sibling
	}
	return at
}
