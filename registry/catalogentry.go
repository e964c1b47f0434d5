package registry

import (
	"context"
	"net/http"
	"net/url"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

// application gives an entry on the catalogue's own domain the registrant's standing, and one elsewhere none.
func (c *catalogReading) application(entry source.Entry, by application) application {
	app := entryApplication(cardURLOf(entry))
	own := card.IsWithin(app.target.Host, c.state.Host)
	app.caller, app.catalog, app.queries = by.caller, c.state.Origin, entry.Queries
	app.listAtOnce, app.unlimited, app.privateNetwork = own && by.listAtOnce, own && c.state.Curated, own && c.state.PrivateNetwork
	// Naming a card in a catalogue does not undo its owner's delisting.
	app.caller.Domain = ""
	if entry.Card != nil {
		response := &egress.Response{URL: entry.Target().URL, Status: http.StatusOK, Header: entry.Header}
		if fetched, err := inlineCard(app.target.URL, response, entry.Card, crawler.Source{}); err == nil {
			app.inline = &observation{fetched: fetched, check: wire.Check{At: store.Now()}}
		}
	}
	return app
}

func cardURLOf(entry source.Entry) string {
	if entry.Inline {
		return entry.URL + (&url.URL{Fragment: entry.Identifier}).String()
	}
	return entry.URL
}

func hostName(address string) string {
	target, _ := card.ParseStoredTarget(address) // what is no target has no host
	return target.Host
}

func entryApplication(address string) application {
	cardURL, _ := url.Parse(address) // it was written from a URL
	return application{target: card.Target{URL: cardURL, Host: hostName(address)}}
}

func identityOf(cardURL string) string { return entryApplication(cardURL).identity() }

// adopt applies what a catalogue says of an agent that is registered already. It fetches
// the card only to list it for a curator, or to try another spelling of its URL.
func (r *Registry) adopt(ctx context.Context, app application, known *store.Record) (record *store.Record, err error) {
	own := card.IsWithin(known.Domain, hostName(app.catalog))
	describe := func(record *store.Record) {
		if own {
			record.Queries = app.queries
		}
		if record.Catalog == app.catalog || own && record.Catalog != "" {
			record.Catalog, record.Withdrawn = app.catalog, false
		}
	}
	if app.listAtOnce && known.Status == wire.Pending || (own || known.Catalog == app.catalog) && app.respells(known.CardURL) {
		poll, err := r.store.StartRefresh(ctx, known.Seq, 0)
		if err != nil {
			return nil, err
		}
		seen, err := r.fetchAgain(ctx, app, poll)
		if err != nil {
			return nil, err
		}
		return r.conclude(ctx, app.caller, seen, func(tx *txn, record *store.Record) error {
			describe(record)
			tx.acceptRegistered(app, record, seen)
			return nil
		})
	}
	err = r.transact(ctx, app.caller, func(tx *txn) error {
		if record, err = tx.Lock(ctx, store.BySeq(known.Seq)); err != nil {
			return err
		}
		describe(record)
		return tx.save(record)
	})
	return record, err
}

// withdraw takes off show the agents that a catalogue brought in and names no more.
// One that was also registered by itself stays, and loses its queries alone.
func (tx *txn) withdraw(ctx context.Context, state store.Catalog, removed []source.Entry) error {
	for _, entry := range removed {
		records, err := tx.LockAll(ctx, store.ByIdentity(identityOf(cardURLOf(entry))))
		if err != nil {
			return err
		}
		for _, record := range records {
			if card.IsWithin(record.Domain, state.Host) {
				record.Queries = nil
			}
			record.Withdrawn = record.Withdrawn || record.Catalog == state.Origin
			if err := tx.save(record); err != nil {
				return err
			}
		}
	}
	return nil
}
