package registry

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

// prepared is a registration whose network work is done.
type prepared struct {
	arrival      arrival
	registration agent.Registered
	// known is nil for a new agent, and fetch where nothing was fetched.
	known *store.Record
	fetch *source.Fetch
	note  wire.Note
}

// newcomer is an agent that is not stored yet.
type newcomer struct {
	source       agent.Source
	registration agent.Registered
	unlimited    bool
}

var (
	noteNotFetched   = wire.Note{Code: wire.NoteNotFetched, Message: "Nothing was fetched: without a token, a card is fetched once a minute. Try again then."}
	noteNotPreviewed = wire.Note{Code: wire.NoteNotPreviewed, Message: "This card is not one that the preview showed, so it waits for review."}
)

// hostAnswered reports whether a fetch was made and got an HTTP answer that allows another.
func (p prepared) hostAnswered() bool {
	return p.fetch != nil && p.fetch.Answer.Status != 0 && p.fetch.Answer.Status != http.StatusTooManyRequests
}

// prepare fetches and verifies the card of a registration, as a new agent or as the one that the caller knows there.
func (r *Registry) prepare(ctx context.Context, reg registration) (prepared, error) {
	found, known, err := lookUp(ctx, r.store, reg.source, reg.what)
	if err != nil {
		return prepared{}, err
	}
	if known != nil {
		return r.prepareKnown(ctx, reg, known)
	}
	if err := reg.what.Check(agent.Agent{Source: reg.source, Address: found.Address}); err != nil {
		return prepared{}, err
	}
	fetch, err := r.fetch(ctx, 0, source.Request{Source: reg.source, Fence: found.Fence, Discover: reg.what.Entry == nil, Entry: reg.entry})
	if err != nil {
		return prepared{}, err
	}
	// The address may have led to the card of a known agent: from its endpoint, or by a redirect.
	if known, err = r.knownBehind(ctx, reg, fetch, found); err != nil {
		return prepared{}, err
	}
	if known != nil {
		reg.source = fetch.Source
		return r.prepareKnown(ctx, reg, known)
	}
	if err := r.verifyNew(ctx, fetch, found.Address); err != nil {
		return prepared{fetch: fetch}, err
	}
	p := reg.with(fetch)
	p.arrival.newcomer = &newcomer{source: fetch.Source, registration: p.registration, unlimited: reg.unlimited}
	p.arrival.site = fetch.Source.Site
	return p, nil
}

// with returns the registration together with its fetch, which may be nil.
func (reg registration) with(fetch *source.Fetch) prepared {
	p := prepared{registration: reg.what, fetch: fetch}
	if fetch != nil {
		p.registration.Seen = &fetch.Observation
		p.arrival.answer = &fetch.Answer
		if reg.what.Approves && fetch.Card != nil && !reg.what.WasPreviewed(fetch.Card) {
			p.note = noteNotPreviewed
		}
	}
	p.arrival.what = p.registration
	return p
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

// prepareKnown refreshes an agent that is registered again.
func (r *Registry) prepareKnown(ctx context.Context, reg registration, known *store.Record) (prepared, error) {
	if err := reg.what.Check(known.Agent); err != nil {
		return prepared{}, err
	}
	fetch, err := r.fetchKnown(ctx, reg, known)
	p := reg.with(fetch)
	p.known = known
	p.arrival.seq = known.Seq
	if reg.what.Access != nil && !reg.what.IsPrivate() {
		p.arrival.site = known.Site
	}
	if errors.Is(err, errRefreshedRecently) && (reg.what.Entry != nil || r.mayLearnOf(reg, known.Agent)) {
		p.note = noteNotFetched
		return p, nil
	}
	return p, err
}

// fetchKnown returns nil where a poll of a manifest gives no cause to fetch the card.
func (r *Registry) fetchKnown(ctx context.Context, reg registration, known *store.Record) (fetch *source.Fetch, err error) {
	if reg.isPoll && !reg.respells(known.Agent) {
		return fetch, nil
	}
	request, err := r.startRefresh(ctx, reg.caller, known.Agent)
	if err != nil {
		return nil, err
	}
	request.Entry = reg.entry
	// Whoever may not read the agent learns only what their own fetch shows.
	isOwnFetch := reg.source.Credentials != nil || (reg.what.Entry == nil && !r.mayLearnOf(reg, known.Agent))
	if isOwnFetch {
		request.Source.Credentials = reg.source.Credentials
		request.Source.PrivateNetwork = reg.source.PrivateNetwork
	}
	if fetch, err = r.fetch(ctx, known.Seq, request); err != nil {
		return nil, err
	}
	if fetch.Failure != nil && reg.respells(known.Agent) {
		request.Source.URL = reg.source.URL
		if respelt, err := r.fetch(ctx, known.Seq, request); err == nil && respelt.Failure == nil {
			fetch = respelt
		}
	}
	switch {
	case isOwnFetch && fetch.Failure != nil:
		return fetch, r.policy.Refusal(known.Agent, fetch.Observation)
	case isOwnFetch && reg.source.Credentials == nil && known.Credentials != nil:
		return fetch, fault.Errorf(fault.Conflict, "this card is registered already, and is not listed")
	}
	fetch.Source.PrivateNetwork = fetch.Source.PrivateNetwork || known.PrivateNetwork
	_, err = r.verifyKnown(ctx, known.Seq, fetch)
	return fetch, err
}

// mayLearnOf reports whether the registrant can read the agent, or could fetch its card with their own rights.
func (r *Registry) mayLearnOf(reg registration, a agent.Agent) bool {
	who := reg.what.By
	needsMoreRights := a.Credentials != nil || (a.PrivateNetwork && !reg.caller.UsesPrivateNetwork())
	return who.Reads(a, r.policy) || (who.Knows(a) && !needsMoreRights)
}

// respells reports whether the registration gives a known card's URL in a form that a poll would not try.
func (reg registration) respells(a agent.Agent) bool {
	isWellKnown := strings.HasSuffix(reg.source.URL, card.WellKnownPath) || strings.HasSuffix(reg.source.URL, card.LegacyPath)
	hasSay := reg.what.Entry == nil || reg.what.Entry.Origin == a.Manifest || a.IsSpokenForBy(reg.what.Entry.Origin)
	return hasSay && !isWellKnown && reg.source.Identity == a.Identity && reg.source.URL != a.URL
}
