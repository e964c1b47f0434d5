package registry

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

// admitted is how an application ended. The flags are set on a refusal too.
type admitted struct {
	record  *store.Record
	created bool
	// hostAnswered is set where a fetch was made and got an HTTP answer, and hadCard where that was a card.
	hostAnswered, hadCard bool
}

func (a *admitted) note(seen *observation) {
	a.hadCard = seen.failure == nil
	a.hostAnswered = a.hadCard || seen.failure.Status != 0 && seen.failure.Status != http.StatusTooManyRequests
}

func blocked(host string, rules store.DomainRules) *fault.Error {
	return fault.Errorf(fault.Forbidden, "%s is blocked in this registry: %s", host, rules.Block)
}

// admit registers one card URL, as a new agent or as a refresh of the one that the caller knows there.
func (r *Registry) admit(ctx context.Context, app application) (admitted, error) {
	ctx, end := r.budgets.of(app.caller).Begin(ctx)
	defer end()
	admission, err := r.store.Admission(ctx, app.target.Host, app.identity())
	if err := firstOf(err, app.barred(admission)); err != nil {
		return admitted{}, err
	}
	if admission.Public || admission.Private {
		records, err := r.store.Records(ctx, store.ByIdentity(app.identity()), store.ToShow)
		if err != nil {
			return admitted{}, err
		}
		if known := app.choose(records); known != nil {
			return r.admitKnown(ctx, app, known)
		}
	}
	return r.admitNew(ctx, app, admission)
}

// barred refuses a URL that a curator or its owner has ruled out.
func (a application) barred(admission store.Admission) error {
	switch {
	case admission.Rules.Block != "":
		return blocked(a.target.Host, admission.Rules)
	case admission.Delisted && !a.private && a.caller.Domain != a.target.Host:
		return fault.Errorf(fault.Conflict, "the owner of %s has delisted this agent; only a registration with the owner's token lists it again", a.target.Host)
	}
	return nil
}

// choose returns the agent, among those at a URL, that an application is about.
// A private agent that the caller does not know is never it: to them the URL is free.
func (a application) choose(records []*store.Record) *store.Record {
	eligible := func(record *store.Record) bool { return knows(a.caller, record) }
	switch {
	case a.catalog != "":
		eligible = func(record *store.Record) bool { return !record.Private }
	case a.restricts && a.caller.Role < auth.Curator:
		// Others' agents are not theirs to hide or to give credentials.
		eligible = func(record *store.Record) bool {
			return record.Private == a.private && (!record.Private || registered(a.caller, record))
		}
	}
	var chosen *store.Record
	for _, record := range records {
		if eligible(record) && (chosen == nil || a.fit(record) > a.fit(chosen)) {
			chosen = record
		}
	}
	return chosen
}

// fit ranks twins: a private one unless the request is for a public one, and among those the caller's own.
func (a application) fit(record *store.Record) int {
	switch {
	case record.Private == (a.restricts && !a.private):
		return 0
	case registered(a.caller, record):
		return 2
	}
	return 1
}

func (r *Registry) admitNew(ctx context.Context, app application, admission store.Admission) (result admitted, err error) {
	poll := store.Poll{
		Ticket: admission.Ticket, CardURL: app.target.URL.String(), Host: app.target.Host,
		PrivateNetwork: app.privateNetwork, Credentials: app.credentials,
	}
	seen := app.inline
	if seen != nil {
		seen.poll = poll
	} else if seen, err = r.fetch(ctx, poll, fetchOptions{discover: true}); err != nil {
		return result, err
	}
	seen.triedNewer = true
	result.note(seen)
	if err := r.examineAlone(ctx, seen, admission.Rules); err != nil {
		return result, err
	}
	err = r.transact(ctx, app.caller, func(tx *txn) error {
		result.record, result.created, err = tx.insert(ctx, app, seen)
		return err
	})
	if err == nil && !result.created {
		return r.admitKnown(ctx, app, result.record)
	}
	return result, err
}

// examineAlone judges a fetch that no stored version bears on, and refuses a card that cannot be listed.
func (r *Registry) examineAlone(ctx context.Context, seen *observation, rules store.DomainRules) error {
	if findings := inspect.SecretKeyURL(seen.fetched.Document); findings != nil {
		return refused(seen.poll.Host, findings)
	}
	if err := r.examine(ctx, seen, &store.Record{Domain: seen.poll.Host, Rules: rules}); err != nil {
		return err
	}
	return r.refusal(seen, rules)
}

// refusal returns why the card of an examined fetch cannot be listed, with all of its findings.
func (r *Registry) refusal(seen *observation, rules store.DomainRules) error {
	if seen.failure != nil {
		return refused(seen.poll.Host, []card.Finding{seen.failure.Finding})
	}
	if seen.candidate == nil {
		return nil
	}
	reading := seen.candidate.Reading
	findings := slices.Concat(reading.Findings, r.demands(rules, reading.Signature))
	if _, unfit := card.FirstError(findings); unfit {
		return refused(seen.poll.Host, findings)
	}
	return nil
}

// insert stores a new agent, or returns the one that another registration has just stored.
func (tx *txn) insert(ctx context.Context, app application, seen *observation) (*store.Record, bool, error) {
	site := card.Site(app.target.Host)
	if err := tx.LockSite(ctx, site); err != nil {
		return nil, false, err
	}
	admission, err := tx.Admission(ctx, app.target.Host, app.identity())
	if err := firstOf(err, app.barred(admission), tx.registry.refusal(seen, admission.Rules)); err != nil {
		return nil, false, err
	}
	if admission.Public || admission.Private {
		records, err := tx.LockAll(ctx, store.ByIdentity(app.identity()))
		if known := app.choose(records); err != nil || known != nil {
			return known, false, err
		}
	}
	if !app.unlimited {
		if err := tx.checkQuota(ctx, site, app.claim()); err != nil {
			return nil, false, err
		}
	}
	if admission.Delisted && !app.private {
		if err := tx.SetDelisted(ctx, app.identity(), false); err != nil {
			return nil, false, err
		}
	}
	record := &store.Record{
		ID: newID(), Identity: app.identity(), Domain: app.target.Host, Site: site, Status: wire.Pending,
		Private: app.private, Groups: app.groups, Credentials: app.credentials, PrivateNetwork: app.privateNetwork,
		RegisteredBy: app.caller.Subject, Catalog: app.catalog, Queries: app.queries, CreatedAt: seen.check.At,
		Rules: admission.Rules, PrivateTwin: admission.Private, Crawl: store.Crawl{Idle: true},
	}
	if record.Seq, err = tx.NextSeq(ctx); err != nil {
		return nil, false, err
	}
	tx.registry.apply(record, seen)
	if app.listAtOnce && record.Accepted == nil && !waitsForSecret(record) {
		accept(record)
		tx.registry.schedule(record, seen, true)
	}
	if err := tx.checkRoom(ctx, app, record); err != nil {
		return nil, false, err
	}
	tx.audit("agent.register", record.ID, record.CardURL, "")
	return record, true, tx.save(record)
}

// newID is unguessable, since knowing an agent's id is enough to ask for its status.
func newID() string { return strings.ToLower(rand.Text()[:20]) }
