package registry

import (
	"cmp"
	"context"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/store"
)

// finder is the store, or a transaction of it.
type finder interface {
	LookUp(context.Context, agent.Source) (store.Lookup, error)
	Records(context.Context, store.Selection, store.Depth) ([]*store.Record, error)
}

// lookUp returns the state of an address, and the agent there that a registration is about, which may be nil.
func lookUp(ctx context.Context, db finder, at agent.Source, what agent.Registered) (found store.Lookup, known *store.Record, err error) {
	found, err = db.LookUp(ctx, at)
	if err != nil || (!found.HasPublic && !found.HasPrivate) {
		return found, known, err
	}
	records, err := db.Records(ctx, store.ByIdentity(at.Identity), store.WithoutBytes)
	return found, choose(records, what), err
}

// choose returns the agent, among those at one URL, that a registration is about, or nil.
// A private agent that the caller does not know is never it: to them the URL is free.
func choose(records []*store.Record, what agent.Registered) *store.Record {
	var public, private, own *store.Record
	for _, record := range records {
		switch {
		case !mayBeAbout(what, record.Agent):
		case !record.Private:
			public = record
		case what.By.Registered(record.Agent):
			own = cmp.Or(own, record)
		default:
			private = cmp.Or(private, record)
		}
	}
	if what.Access != nil && !what.IsPrivate() {
		return cmp.Or(public, own, private)
	}
	return cmp.Or(own, private, public)
}

func mayBeAbout(what agent.Registered, a agent.Agent) bool {
	switch {
	case what.Entry != nil:
		return !a.Private
	case what.Access == nil || what.By.IsCurator:
		return what.By.Knows(a)
	case what.IsPrivate():
		// Others' agents are not a publisher's to hide or to give credentials.
		return a.Private && what.By.Registered(a)
	}
	return !a.Private
}
