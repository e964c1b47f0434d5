package registry

import (
	"context"
	"net/url"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

const catchUpTimeout = 5 * time.Second

// system is the caller of what the registry does by itself.
var system = auth.System

// txn is a transaction on behalf of one caller.
type txn struct {
	*store.Tx
	registry *Registry
	caller   auth.Caller
	// published is set once what is on show has changed.
	published bool
}

// transact runs work, and returns once this process's own search shows the result.
func (r *Registry) transact(ctx context.Context, caller auth.Caller, work func(*txn) error) error {
	var tx *txn
	err := r.store.Transact(ctx, func(inner *store.Tx) error {
		tx = &txn{Tx: inner, registry: r, caller: caller}
		return work(tx)
	})
	if err == nil && tx.published && r.follower.Ready() {
		ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
		defer cancel()
		_ = r.follower.CatchUp(ctx) // the write stands, and the follower gets there by itself
	}
	return err
}

func (tx *txn) audit(action, subject, detail, reason string) {
	tx.Audit(wire.AuditEntry{Actor: tx.caller.Name(), Action: action, Subject: subject, Detail: detail, Reason: reason})
}

// save writes a record, and with it all that follows from whether it is on show.
func (tx *txn) save(record *store.Record) error {
	r, crawl := tx.registry, &record.Crawl
	wasIdle := crawl.Idle
	crawl.Idle, crawl.Host = !r.onShow(record), hostOf(record.CardURL)
	if crawl.Idle {
		tx.write(record, nil)
		return nil
	}
	if wasIdle {
		due := crawl.CheckedAt.Add(r.config.Poll.NextPoll(crawler.Outcome{Header: lifetimeHeader(crawl.Lifetime), Failures: crawl.Failures}))
		crawl.NextAt = earliest(crawl.NextAt, due)
	}
	listing, err := NewListing(record, r.agent(record))
	if err != nil {
		return err
	}
	tx.write(record, listing)
	if wasIdle || record.Probe == nil || record.Probe.At.Before(*record.Accepted.AcceptedAt) {
		tx.ScheduleProbe(record.Seq, endpointHost(record), store.Now())
	}
	return nil
}

func (tx *txn) write(record *store.Record, listing *search.Listing) {
	tx.published = tx.Save(record, listing) || tx.published
	tx.followKeySets(record)
}

func (tx *txn) delete(record *store.Record) {
	tx.ForgetSecretDelisting(record)
	tx.Delete(record)
	tx.published = true
}

// act locks an agent that the caller may read, lets change work on it, saves it, and returns the caller's view of it.
func (r *Registry) act(ctx context.Context, caller auth.Caller, id string, change func(*txn, *store.Record) error) (wire.Agent, error) {
	return r.actInSite(ctx, caller, "", id, change)
}

// actInSite is act for a change that needs the site's lock, which always comes before an agent's.
func (r *Registry) actInSite(ctx context.Context, caller auth.Caller, site, id string, change func(*txn, *store.Record) error) (wire.Agent, error) {
	var record *store.Record
	err := r.transact(ctx, caller, func(tx *txn) (err error) {
		if err := tx.lockSiteIfAny(ctx, site); err != nil {
			return err
		}
		if record, err = tx.lockReadable(ctx, id); err != nil {
			return err
		}
		if err := change(tx, record); err != nil {
			return err
		}
		return tx.save(record)
	})
	if err != nil {
		return wire.Agent{}, err
	}
	return r.view(caller, record), nil
}

func (tx *txn) lockSiteIfAny(ctx context.Context, site string) error {
	if site == "" {
		return nil
	}
	return tx.LockSite(ctx, site)
}

func (tx *txn) lockReadable(ctx context.Context, id string) (*store.Record, error) {
	if !isID(id) {
		return nil, errNoAgent
	}
	record, err := tx.Lock(ctx, store.ByID(id))
	if err == nil && !tx.registry.reads(tx.caller, record) {
		return nil, errNoAgent
	}
	return record, store.OrNotFound(err, errNoAgent)
}

// isID keeps from Postgres what it could not take as text.
func isID(id string) bool { return validate.Text("id", id, validate.MaxName) == nil }

func endpointHost(record *store.Record) string {
	return hostOf(record.Accepted.Reading.Card.Interfaces[0].URL)
}

// hostOf returns the host and port of a URL, or of a gRPC address.
func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Host
	}
	return address
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func originOf(u *url.URL) string { return u.Scheme + "://" + u.Host }
