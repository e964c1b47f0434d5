package registry

import (
	"context"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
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
	target, err := request.target()
	if err := firstOf(r.Authorize(caller), err); err != nil {
		return wire.Report{}, err
	}
	var rules store.DomainRules
	if target != nil {
		if rules, err = r.store.DomainRules(ctx, target.Host); err != nil {
			return wire.Report{}, err
		}
	}
	trusted, err := trustedKeys(rules)
	if err != nil {
		return wire.Report{}, err
	}
	ctx, end := r.budgets.requests.Begin(ctx)
	defer end()
	var report wire.Report
	if request.URL != "" {
		if rules.Block != "" {
			return wire.Report{}, blocked(target.Host, rules)
		}
		report = r.inspector.CheckLive(ctx, *target, trusted, caller.UsesPrivateNetwork())
	} else {
		if err := crawler.Reserve(ctx, len(request.Card), len(request.KeySet)); err != nil {
			return wire.Report{}, err
		}
		file := inspect.File{Body: request.Card, Host: target, Trusted: trusted}
		if caller.UsesPrivateNetwork() {
			file.AllowsPrivate = r.egress.AllowsPrivate
		}
		if request.KeySet != nil {
			keySet, err := verify.ParseKeySet(request.KeySet)
			if err != nil {
				return wire.Report{}, invalid(err)
			}
			file.KeySet = &keySet
		}
		report = inspect.CheckFile(ctx, file)
	}
	if report.IsCard {
		report.Add(r.demands(rules, report.Agent.Signature)...)
	}
	return report, nil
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
