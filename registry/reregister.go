package registry

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

// prepareKnown refreshes an agent that is registered again.
func (r *Registry) prepareKnown(ctx context.Context, reg *registration, known *store.Record) error {
	reg.known = known
	if err := reg.what.Check(known.Agent); err != nil {
		return err
	}
	if reg.isPoll && !reg.respells(known.Agent) {
		return nil // the agent has polls of its own
	}
	// Whoever may not learn of the agent learns only what their own fetch shows. A manifest's entries are reported apart.
	mayLearn := reg.what.Entry != nil || r.mayLearnOf(*reg, known.Agent)
	request, err := r.startRefresh(ctx, reg.caller, known.Agent)
	if errors.Is(err, errRefreshedRecently) && mayLearn {
		return nil
	}
	if err != nil {
		return err
	}
	request.Entry = reg.entry
	request.Fence = cmp.Or(reg.entryFence, request.Fence)
	isOwnFetch := reg.source.Credentials != nil || !mayLearn
	if isOwnFetch {
		request.Source.Credentials = reg.source.Credentials
		request.Source.PrivateNetwork = reg.source.PrivateNetwork
	}
	if reg.fetch, err = r.fetch(ctx, known.Seq, request); err != nil {
		return err
	}
	if reg.fetch.Failure != nil && reg.respells(known.Agent) {
		request.Source.URL = reg.source.URL
		if respelt, err := r.fetch(ctx, known.Seq, request); err == nil && respelt.Failure == nil {
			reg.fetch = respelt
		}
	}
	switch {
	case isOwnFetch && reg.fetch.Failure != nil:
		return r.policy.Refusal(known.Agent, reg.fetch.Observation)
	case isOwnFetch && reg.source.Credentials == nil && known.Credentials != nil:
		return fault.Errorf(fault.Conflict, "this card is registered already, and is not listed")
	}
	reg.fetch.Source.PrivateNetwork = reg.fetch.Source.PrivateNetwork || known.PrivateNetwork
	_, err = r.verifyKnown(ctx, known.Seq, reg.fetch)
	return err
}

// mayLearnOf reports whether the registrant can read the agent, or could fetch its card with their own rights.
func (r *Registry) mayLearnOf(reg registration, a agent.Agent) bool {
	who := reg.what.By
	needsMoreRights := a.Credentials != nil || (a.PrivateNetwork && !reg.caller.UsesPrivateNetwork())
	return who.Reads(a, r.policy) || (who.Knows(a) && !needsMoreRights)
}

// respells reports whether the registration gives a known card's URL in a form that a poll would not try.
func (reg *registration) respells(a agent.Agent) bool {
	isWellKnown := strings.HasSuffix(reg.source.URL, card.WellKnownPath) || strings.HasSuffix(reg.source.URL, card.LegacyPath)
	hasSay := reg.what.Entry == nil || reg.what.Entry.Origin == a.Manifest || a.IsSpokenForBy(reg.what.Entry.Origin)
	return hasSay && !isWellKnown && reg.source.Identity == a.Identity && reg.source.URL != a.URL
}
