package registry

import (
	"context"
	"errors"

	"agentdex/card"
	"agentdex/store"
)

// admitKnown refreshes an agent that is registered again.
func (r *Registry) admitKnown(ctx context.Context, app application, known *store.Record) (result admitted, err error) {
	if app.catalog != "" {
		result.record, err = r.adopt(ctx, app, known.Seq)
		return result, err
	}
	caller, readable := app.caller, r.reads(app.caller, known)
	if app.restricts && caller.Role < Curator && !caller.registered(known) {
		return result, Errorf(Conflict, "this card is listed already; only a curator can give it credentials")
	}
	poll, err := r.startRefresh(ctx, caller, known)
	if errors.Is(err, errRefreshedRecently) && (readable || !known.PrivateNetwork && known.Credentials == nil) {
		return admitted{record: known}, nil
	}
	if err != nil {
		return result, err
	}
	// Whoever may not read the agent learns only what their own fetch shows.
	ownFetch := app.credentials != nil || !readable && (known.Credentials != nil || known.PrivateNetwork && !app.privateNetwork)
	if ownFetch {
		poll.Credentials, poll.PrivateNetwork, poll.Served = app.credentials, app.privateNetwork, store.Served{}
	}
	seen, err := r.fetch(ctx, poll, fetchOptions{preferNewer: true})
	if err != nil {
		return result, err
	}
	result.note(seen)
	if ownFetch && seen.failure != nil {
		return result, r.refusal(seen, known.Rules)
	}
	if ownFetch && app.credentials == nil && known.Credentials != nil {
		return result, Errorf(Conflict, "this card is registered already, and is not on show")
	}
	seen.poll.PrivateNetwork = seen.poll.PrivateNetwork || known.PrivateNetwork
	result.record, err = r.conclude(ctx, caller, seen, func(tx *txn, record *store.Record) error { return tx.reapply(ctx, app, record, seen) })
	if err != nil {
		return result, orNotFound(err, Errorf(Conflict, "the agent was deleted meanwhile; register it again"))
	}
	if problem := result.record.Crawl.Problem; len(problem) > 0 {
		return result, firstOf(r.refusal(seen, result.record.Rules), refused(known.Domain, problem))
	}
	return result, nil
}

// reapply makes the changes that registering an agent again asks for, beyond the refresh.
func (tx *txn) reapply(ctx context.Context, app application, record *store.Record, seen *observation) error {
	if len(record.Crawl.Problem) > 0 {
		if app.restricts {
			return firstOf(tx.registry.refusal(seen, record.Rules), refused(record.Domain, record.Crawl.Problem))
		}
		return nil
	}
	record.Catalog, record.Withdrawn = "", false
	if app.restricts {
		if app.credentials != nil {
			record.Credentials, record.PrivateNetwork = app.credentials, true
		}
		groups := app.groups
		if groups == nil && app.private {
			groups = record.Groups
		}
		if err := tx.setVisibility(ctx, record, app.private, groups); err != nil {
			return err
		}
	}
	if record.Delisted && app.caller.owns(record) {
		record.Delisted = false
		tx.audit("agent.relist", record.ID, record.CardURL, "")
		if err := tx.SetDelisted(ctx, record.Identity, false); err != nil {
			return err
		}
	}
	if record.Status == card.Rejected && record.Waiting.State == store.VersionWaiting {
		record.Status, record.Reason = card.Pending, ""
		tx.audit("agent.resubmit", record.ID, record.Waiting.SHA256, "")
	}
	// The version must be the one that this caller's own fetch brought.
	if app.listAtOnce && record.Status == card.Pending && record.Crawl.Ticket == seen.poll.Ticket {
		tx.acceptRegistered(record)
	}
	return nil
}

// acceptRegistered lists a pending agent that a curator has registered too.
func (tx *txn) acceptRegistered(record *store.Record) {
	tx.audit("agent.approve", record.ID, record.Waiting.SHA256, "registered by a curator")
	accept(record)
}
