package registry

import (
	"context"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

// finder is the store, or a transaction of it.
type finder interface {
	LookUp(context.Context, agent.Source) (store.Lookup, error)
	Records(context.Context, store.Selection, store.Depth) ([]*store.Record, error)
}

// lookUp returns the state of an address, and the agent there that a registration is about, which may be nil.
func lookUp(ctx context.Context, db finder, at agent.Source, what agent.Registered) (found store.Lookup, known *store.Record, err error) {
	if found, err = db.LookUp(ctx, at); err != nil {
		return found, nil, err
	}
	if found.HasPublic || found.HasPrivate {
		records, err := db.Records(ctx, store.ByIdentity(at.Identity), store.WithoutBytes)
		if known = choose(records, what); known != nil || err != nil {
			return found, known, err
		}
	}
	sibling, err := siblingOf(ctx, db, at, what, found)
	if sibling != nil && sibling.RedirectsToSibling() {
		known = sibling
	}
	return found, known, err
}

// siblingOf returns the public agent at the same URL with "www." added or taken away, or nil.
func siblingOf(ctx context.Context, db finder, at agent.Source, what agent.Registered, found store.Lookup) (sibling *store.Record, err error) {
	if !found.HasSibling || what.Access != nil {
		return sibling, nil
	}
	records, err := db.Records(ctx, store.ByIdentity(at.SiblingIdentity()), store.WithoutBytes)
	for _, record := range records {
		if !record.Private {
			sibling = record
		}
	}
	return sibling, err
}

// knownBehind returns the agent whose card a fetch of another address has brought, or nil.
func (r *Registry) knownBehind(ctx context.Context, reg *registration, fetch *source.Fetch, found store.Lookup) (known *store.Record, err error) {
	if fetch.Identity != reg.source.Identity {
		if found, known, err = lookUp(ctx, r.store, fetch.Source, reg.what); known != nil || err != nil {
			return known, err
		}
	}
	if fetch.Failure != nil || fetch.FinalHost != agent.Sibling(fetch.Source.Server()) {
		return known, nil
	}
	return siblingOf(ctx, r.store, fetch.Source, reg.what, found)
}

// choose returns the agent, among those at one URL, that a registration is about, or nil.
// A private agent that the caller does not know is never it: to them the URL is free.
func choose(records []*store.Record, what agent.Registered) (chosen *store.Record) {
	best := 0
	for _, record := range records {
		if fit := fitOf(record.Agent, what); fit > best {
			chosen, best = record, fit
		}
	}
	return chosen
}

// fitOf ranks an agent for a registration, with 0 for one that it cannot be about.
func fitOf(a agent.Agent, what agent.Registered) int {
	who := what.By
	wantsPublic := what.Access != nil && !what.IsPrivate()
	// Others' agents are not a publisher's to hide or to give credentials.
	isBeyondPublisher := a.Private != what.IsPrivate() || (a.Private && !who.Registered(a))
	switch {
	case !who.Knows(a), what.Entry != nil && a.Private:
		return 0
	case what.Access != nil && !who.IsCurator && isBeyondPublisher:
		return 0
	case a.Private == wantsPublic:
		return 1
	case who.Registered(a):
		return 3
	}
	return 2
}
