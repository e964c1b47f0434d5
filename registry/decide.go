package registry

import (
	"net/http"
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/store"
)

// apply brings a locked record into line with an observation. It does no I/O.
// It reports false, and changes nothing, where a newer fetch or a move has overtaken this one.
func (r *Registry) apply(record *store.Record, seen *observation) bool {
	crawl := &record.Crawl
	if seen.poll.Ticket <= crawl.Ticket || seen.isKnownBody() && seen.poll.LiveVersion != crawl.LiveVersion ||
		identityOf(seen.poll.CardURL) != record.Identity {
		return false
	}
	isNew, wasFailing := crawl.Ticket == 0, crawl.GoodAt.Before(crawl.CheckedAt)
	setDerived(record, seen.rederived)
	if seen.failure != nil {
		recordFailure(record, seen)
	} else {
		r.judge(record, seen)
	}
	now := seen.check.At
	crawl.FailingFor = r.failingFor(*crawl, wasFailing, seen)
	overdue := crawl.FailingFor >= goneAfter && !seen.outage
	if record.Accepted != nil && (seen.answer().Status == http.StatusGone || overdue) {
		record.Gone = true
	}
	crawl.Ticket, crawl.CheckedAt, crawl.Recent = seen.poll.Ticket, now, crawl.Recent.With(seen.check)
	crawl.NoAnswer = seen.failure != nil && seen.failure.Connect
	if seen.triedNewer {
		crawl.NewerTriedAt = now
	}
	r.schedule(record, seen, isNew)
	return true
}

func recordFailure(record *store.Record, seen *observation) {
	problem := []card.Finding{seen.failure.Finding}
	if seen.failure.Status == http.StatusOK {
		refuse(record, seen, problem)
		return
	}
	seen.check.Outcome = wire.OutcomeFailed
	record.Crawl.Problem = problem
	// The registry's own outage says nothing of the host, so it does not lengthen the backoff.
	if !seen.outage {
		record.Crawl.Failures++
	}
}

// refuse notes a live card that cannot be listed. Nothing of it is kept but its errors,
// and without validators it is fetched whole, and judged afresh, next time.
func refuse(record *store.Record, seen *observation, problem []card.Finding) {
	seen.check.Outcome = wire.OutcomeRefused
	record.Behind = true
	record.Crawl.Failures++
	record.Crawl.Problem, record.Crawl.Served, record.Crawl.LiveVersion = problem, store.Served{}, 0
}

// judge decides what the live card is to the agent: its accepted version, one that waits, or one that was rejected.
func (r *Registry) judge(record *store.Record, seen *observation) {
	crawl := &record.Crawl
	live := record.Version(crawl.LiveVersion)
	if seen.candidate != nil {
		live = findSame(record, seen.candidate)
	}
	if problem := r.errorsOf(record.Rules, live.Reading); len(problem) > 0 {
		refuse(record, seen, problem)
		return
	}
	if live.Number == 0 {
		record.Add(live)
	}
	seen.check.Outcome = seen.unchangedOutcome()
	if live.Number != crawl.LiveVersion {
		seen.check.Outcome = wire.OutcomeChanged
	}
	record.CardURL = seen.fetched.URL.String()
	crawl.LiveVersion, crawl.Served, crawl.Failures, crawl.Problem = live.Number, seen.served(), 0, nil
	if record.Waiting != nil && record.Waiting != live && record.Waiting.State == store.VersionWaiting {
		record.Waiting.State = store.VersionSuperseded
	}
	record.Waiting, record.Behind = nil, false
	switch {
	case live == record.Accepted:
		record.Gone, crawl.GoodAt = false, seen.check.At
	case live.State == store.VersionRejected && record.Accepted != nil:
		record.Behind = true
	case live.State == store.VersionRejected:
		record.Waiting, record.Status, record.Reason = live, wire.Rejected, live.Decision
	default:
		live.State, record.Waiting, crawl.GoodAt = store.VersionWaiting, live, seen.check.At
		r.review(record)
	}
}

// findSame returns the stored version that a fetched card is, or else a copy of the candidate.
func findSame(record *store.Record, candidate *store.Version) *store.Version {
	rejected := slices.DeleteFunc(slices.Clone(record.Versions), func(v *store.Version) bool { return v.State != store.VersionRejected })
	for _, version := range append(heldVersions(record), rejected...) {
		if !isSame(version, candidate) {
			continue
		}
		if version.IsUnread() {
			version.Derived = candidate.Derived
		}
		return version
	}
	return new(*candidate)
}

// isSame allows for servers that sign afresh on each request.
func isSame(stored, fetched *store.Version) bool {
	if hostOf(stored.URL) != hostOf(fetched.URL) {
		return false // the agent has moved, and other keys are allowed now
	}
	if stored.SHA256 == fetched.SHA256 {
		return true
	}
	was, is := stored.Reading.Signature, fetched.Reading.Signature
	if stored.ContentHash != fetched.ContentHash || is.Status == card.Unsigned {
		return false
	}
	keysAway := stored.KeysLostAt != nil && fetched.KeysLostAt != nil && is.Status == card.Unverifiable
	return keysAway && was.KeyID == is.KeyID || was.Status == is.Status && was.KeySource == is.KeySource && sameKey(was, is)
}

func sameKey(a, b card.Signature) bool {
	return a.KeyID == b.KeyID && a.KeyThumbprint == b.KeyThumbprint
}

// review accepts the waiting version unless there is a reason for it to wait.
func (r *Registry) review(record *store.Record) {
	if record.Waiting.Reasons = r.reviewReasons(record, record.Waiting); len(record.Waiting.Reasons) == 0 {
		accept(record)
	}
}

// accept puts the waiting version in the accepted one's place.
func accept(record *store.Record) {
	next := record.Waiting
	if record.Accepted == nil {
		record.Status, record.Reason = wire.Listed, ""
	} else if !sameEndpoint(record.Accepted.Reading.Card, next.Reading.Card) {
		record.Probe = nil
	}
	next.State, next.AcceptedAt = store.VersionAccepted, new(store.Now())
	record.Accepted, record.Waiting = next, nil
	if record.Crawl.Failures == 0 {
		record.Gone = false
	}
}

func sameEndpoint(a, b card.Card) bool {
	return len(a.Interfaces) > 0 && len(b.Interfaces) > 0 && a.Interfaces[0] == b.Interfaces[0]
}

// schedule sets the next poll, and whether an unchanged card will then leave anything to decide.
func (r *Registry) schedule(record *store.Record, seen *observation, isNew bool) {
	crawl, outcome := &record.Crawl, seen.answer()
	outcome.Failures, outcome.Unlisted, outcome.First = crawl.Failures, !r.onShow(record), isNew
	crawl.NextAt = crawl.CheckedAt.Add(r.config.Poll.NextPoll(outcome))

	crawl.KeySets, crawl.SettledRevision = keySetsOf(record), card.Revision
	failing := crawl.Failures > 0 || !crawl.GoodAt.Equal(crawl.CheckedAt)
	keysAway := slices.ContainsFunc(heldVersions(record), func(v *store.Version) bool { return v.KeysLostAt != nil })
	if failing || keysAway || record.Behind || record.Gone {
		crawl.SettledRevision = 0
	}
}
