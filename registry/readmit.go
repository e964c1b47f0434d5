package registry

import (
	"context"
	"errors"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

var errDeletedMeanwhile = fault.Errorf(fault.Conflict, "the agent was deleted meanwhile; register it again")

// admitKnown refreshes an agent that is registered again.
func (r *Registry) admitKnown(ctx context.Context, app application, known *store.Record) (result admitted, err error) {
	if app.catalog != "" {
		result.record, err = r.adopt(ctx, app, known)
		return result, store.OrNotFound(err, errDeletedMeanwhile)
	}
	caller, readable := app.caller, r.reads(app.caller, known)
	// Having been first to register a public card gives no say in how it is fetched.
	if app.restricts && caller.Role < auth.Curator && (!registered(caller, known) || !known.Private && known.Credentials == nil) {
		return result, fault.Errorf(fault.Conflict, "this card is listed already; only a curator can give it credentials")
	}
	poll, err := r.startRefresh(ctx, caller, known)
	if errors.Is(err, errRefreshedRecently) && (readable || app.couldFetch(known)) {
		return admitted{record: known}, nil
	}
	if err != nil {
		return result, err
	}
	// Whoever may not read the agent learns only what their own fetch shows.
	ownFetch := app.credentials != nil || !readable && !app.couldFetch(known)
	if ownFetch {
		poll.Credentials, poll.PrivateNetwork, poll.Served = app.credentials, app.privateNetwork, store.Served{}
	}
	seen, err := r.fetchAgain(ctx, app, poll)
	if err != nil {
		return result, err
	}
	result.note(seen)
	if ownFetch && seen.failure != nil {
		return result, r.refusal(seen, known.Rules)
	}
	if ownFetch && app.credentials == nil && known.Credentials != nil {
		return result, fault.Errorf(fault.Conflict, "this card is registered already, and is not on show")
	}
	seen.poll.PrivateNetwork = seen.poll.PrivateNetwork || known.PrivateNetwork
	if app.restricts && !app.private {
		seen.site = card.Site(app.target.Host)
	}
	result.record, err = r.conclude(ctx, caller, seen, func(tx *txn, record *store.Record) error { return tx.reapply(ctx, app, record, seen) })
	if err != nil {
		return result, store.OrNotFound(err, errDeletedMeanwhile)
	}
	if problem := result.record.Crawl.Problem; len(problem) > 0 {
		return result, firstOf(r.refusal(seen, result.record.Rules), refused(known.Domain, problem))
	}
	return result, nil
}

// couldFetch reports whether an agent's card is fetched with no more than the applicant's own rights.
func (a application) couldFetch(record *store.Record) bool {
	return record.Credentials == nil && knows(a.caller, record) && (a.privateNetwork || !record.PrivateNetwork)
}

// respells reports whether the application gives a known card URL in a form that a poll would not try.
func (a application) respells(cardURL string) bool {
	_, wellKnown := a.target.Alternate()
	return !wellKnown && a.target.URL.String() != cardURL
}

// fetchAgain fetches a known agent's card, in the application's spelling of its URL where the stored one fails.
func (r *Registry) fetchAgain(ctx context.Context, app application, poll store.Poll) (*observation, error) {
	seen, err := r.fetch(ctx, poll, fetchOptions{preferNewer: true})
	if err != nil || seen.failure == nil || !app.respells(poll.CardURL) {
		return seen, err
	}
	poll.CardURL, poll.Served = app.target.URL.String(), store.Served{}
	if respelt, err := r.fetch(ctx, poll, fetchOptions{}); err != nil || respelt.failure == nil {
		return respelt, err
	}
	return seen, nil
}

// reapply makes the changes that registering an agent again asks for, beyond the refresh.
func (tx *txn) reapply(ctx context.Context, app application, record *store.Record, seen *observation) error {
	if !knows(app.caller, record) {
		return errDeletedMeanwhile // hidden during the fetch
	}
	if len(record.Crawl.Problem) > 0 {
		if app.restricts {
			return firstOf(tx.registry.refusal(seen, record.Rules), refused(record.Domain, record.Crawl.Problem))
		}
		return nil
	}
	// A stranger cannot overrule a publisher's own catalogue. Another domain's has no such say.
	if app.listAtOnce || owns(app.caller, record) || !card.IsWithin(record.Domain, hostName(record.Catalog)) {
		record.Catalog, record.Withdrawn = "", false
	}
	if app.restricts {
		if app.credentials != nil {
			// What these credentials open is not for whoever registered the URL before.
			record.Credentials, record.PrivateNetwork, record.RegisteredBy = app.credentials, true, app.caller.Subject
			tx.audit("agent.credentials", record.ID, record.CardURL, "")
		}
		groups := app.groups
		if groups == nil && app.private {
			groups = record.Groups
		}
		if err := tx.setVisibility(ctx, record, app.private, groups); err != nil {
			return err
		}
	}
	if record.Delisted && owns(app.caller, record) {
		record.Delisted = false
		tx.audit("agent.relist", record.ID, record.CardURL, "")
		if err := tx.SetDelisted(ctx, record.Identity, false); err != nil {
			return err
		}
	}
	if record.Status == wire.Rejected && record.Waiting.State == store.VersionWaiting {
		record.Status, record.Reason = wire.Pending, ""
		tx.audit("agent.resubmit", record.ID, record.Waiting.SHA256, "")
	}
	tx.acceptRegistered(app, record, seen)
	return nil
}

// acceptRegistered lists a pending agent that a curator has registered too, at the version that their own fetch brought.
func (tx *txn) acceptRegistered(app application, record *store.Record, seen *observation) {
	if waitsForSecret(record) {
		return
	}
	if app.listAtOnce && record.Status == wire.Pending && record.Crawl.Ticket == seen.poll.Ticket && record.Crawl.Failures == 0 {
		tx.audit("agent.approve", record.ID, record.Waiting.SHA256, "registered by a curator")
		accept(record)
	}
}
