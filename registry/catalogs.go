package registry

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"agentdex/card"
	"agentdex/crawler"
	"agentdex/store"
)

const (
	// catalogAdmitTime is how long one pass begins new entries. The next poll takes the rest.
	catalogAdmitTime = 10 * time.Second
	catalogWorkers   = 4
)

// registerCatalog registers the agents in a domain's catalogues, and follows those from now on.
func (r *Registry) registerCatalog(ctx context.Context, app application, result *Registered) error {
	origin := originOf(app.target.URL)
	state, err := r.store.Catalog(ctx, origin)
	if errors.Is(err, store.ErrNotFound) {
		state = store.Catalog{Origin: origin, Host: app.target.Host}
		state.Ticket, err = r.store.NextTicket(ctx)
	}
	if err != nil || state.PrivateNetwork && !app.privateNetwork && len(result.Agents) == 0 {
		return err
	}
	state.PrivateNetwork, state.Curated = state.PrivateNetwork || app.privateNetwork, state.Curated || app.unlimited
	return r.syncCatalog(ctx, state, app, result)
}

// pollCatalog follows additions and removals. What is added later is nobody's registration, so it waits for review.
func (r *Registry) pollCatalog(ctx context.Context, state store.Catalog) error {
	rules, err := r.store.DomainRules(ctx, state.Host)
	if err != nil {
		return err
	}
	if rules.Block != "" {
		state.NextAt = store.Now().Add(r.config.Poll.NextPoll(crawler.Outcome{Idle: true}))
		return ignoreMissing(r.store.SaveCatalog(ctx, state))
	}
	if err := r.syncCatalog(ctx, state, application{caller: system}, nil); err != nil {
		return err
	}
	return r.store.DropUnusedCatalog(ctx, state.Origin, card.Site(state.Host), state.Host)
}

// syncCatalog reads an origin's catalogues and brings its agents into line. result is nil in a poll.
func (r *Registry) syncCatalog(ctx context.Context, state store.Catalog, by application, result *Registered) error {
	reading := r.readCatalogs(ctx, state)
	if err := ctx.Err(); err != nil {
		return err
	}
	handled, unfinished, err := r.admitEntries(ctx, reading, by, result)
	if err != nil {
		return err
	}
	if result != nil {
		result.Skipped = append(result.Skipped, reading.skipped...)
		if len(result.Agents) == 0 && len(state.State.Handled) == 0 {
			return nil // a refused registration stores nothing
		}
	}
	next := crawler.Outcome{Idle: true, First: result != nil}
	switch {
	case unfinished || reading.incomplete:
		next = crawler.Outcome{Failures: 1}
	case reading.answer != nil:
		next = *reading.answer
	}
	removed := slices.DeleteFunc(slices.Sorted(maps.Keys(state.State.Handled)), func(address string) bool { _, kept := handled[address]; return kept })
	state.State, state.NextAt = store.CatalogState{Documents: reading.documents, Handled: handled}, store.Now().Add(r.config.Poll.NextPoll(next))
	if len(removed) == 0 {
		return ignoreMissing(r.store.SaveCatalog(ctx, state))
	}
	return ignoreMissing(r.transact(ctx, system, func(tx *txn) error {
		return firstOf(tx.SaveCatalog(ctx, state), tx.withdraw(ctx, state, removed))
	}))
}

// admitEntries registers the entries that are new or changed, and returns all that are now handled.
func (r *Registry) admitEntries(ctx context.Context, reading *catalogReading, by application, result *Registered) (handled map[string][]string, unfinished bool, err error) {
	type outcome struct {
		admitted
		handled bool
		refusal *Error
	}
	state, deadline := reading.state, time.Now().Add(catalogAdmitTime)
	outcomes := make([]outcome, len(reading.entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(catalogWorkers)
	for i, entry := range reading.entries {
		queries, known := state.State.Handled[entry.URL]
		switch {
		case known && slices.Equal(queries, entry.Queries) && result == nil:
			outcomes[i].handled = true
		case !state.Curated && i >= r.config.Quota:
			outcomes[i].refusal = Errorf(Forbidden, "The catalogue names more than the quota of %d agents; a curator can register the domain for more.", r.config.Quota)
		case time.Now().After(deadline):
			outcomes[i].refusal, unfinished = Errorf(Unavailable, "There was no time for this entry; the next poll registers it."), true
		default:
			group.Go(func() error {
				done, err := r.admit(ctx, reading.application(entry, by))
				if refusal, ok := errors.AsType[*Error](err); ok {
					outcomes[i].refusal = refusal
					return nil
				}
				outcomes[i] = outcome{admitted: done, handled: true}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, false, err
	}
	handled = map[string][]string{}
	for i, entry := range reading.entries {
		switch done := outcomes[i]; {
		case !done.handled:
			reading.skip(entry.URL, done.refusal.Message)
			if queries, known := state.State.Handled[entry.URL]; known {
				handled[entry.URL] = queries
			}
			continue
		case result != nil && (done.created || r.reads(by.caller, done.record) || by.privateNetwork || !done.record.PrivateNetwork):
			result.add(r.view(by.caller, done.record), done.created)
		}
		handled[entry.URL] = entry.Queries
	}
	return handled, unfinished, nil
}

// application gives an entry on the catalogue's own domain the registrant's standing, and one elsewhere none.
func (c *catalogReading) application(entry store.CatalogEntry, by application) application {
	app := entryApplication(entry.URL)
	own := c.isOwn(app.target.Host)
	app.caller, app.catalog, app.queries = by.caller, c.state.Origin, entry.Queries
	app.listAtOnce, app.unlimited, app.privateNetwork = own && by.listAtOnce, own && c.state.Curated, own && c.state.PrivateNetwork
	// Naming a card in a catalogue does not undo its owner's delisting.
	app.caller.Domain = ""
	if fetched, ok := c.inline[entry.URL]; ok {
		app.inline = &observation{fetched: fetched, check: card.Check{At: store.Now()}}
	}
	return app
}

func entryApplication(address string) application {
	cardURL, _ := url.Parse(address) // it was written from a URL
	return application{target: card.Target{URL: cardURL, Host: hostName(address)}}
}

// adopt applies what a catalogue says of an agent that is registered already.
func (r *Registry) adopt(ctx context.Context, app application, seq int64) (record *store.Record, err error) {
	err = r.transact(ctx, app.caller, func(tx *txn) error {
		if record, err = tx.Lock(ctx, store.BySeq(seq)); err != nil {
			return err
		}
		own := isWithin(record.Domain, hostName(app.catalog))
		if own {
			record.Queries = app.queries
		}
		if record.Catalog == app.catalog || own && record.Catalog != "" {
			record.Catalog, record.Withdrawn = app.catalog, false
		}
		if app.listAtOnce && record.Status == card.Pending {
			tx.acceptRegistered(record)
		}
		return tx.save(record)
	})
	return record, err
}

// withdraw takes off show the agents that a catalogue brought in and names no more.
// One that was also registered by itself stays, and loses its queries alone.
func (tx *txn) withdraw(ctx context.Context, state store.Catalog, removed []string) error {
	kept := map[string]bool{}
	for address := range state.State.Handled {
		kept[entryApplication(address).identity()] = true
	}
	for _, address := range removed {
		identity := entryApplication(address).identity()
		records, err := tx.LockAll(ctx, store.ByIdentity(identity))
		if err != nil {
			return err
		}
		for _, record := range records {
			if kept[identity] {
				continue // named still, in another spelling
			}
			if isWithin(record.Domain, state.Host) {
				record.Queries = nil
			}
			record.Withdrawn = record.Withdrawn || record.Catalog == state.Origin
			if err := tx.save(record); err != nil {
				return err
			}
		}
		kept[identity] = true
	}
	return nil
}
