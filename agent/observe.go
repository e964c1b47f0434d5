package agent

import (
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// goneAfter is how long an agent stays listed while its checks are seen to fail.
const goneAfter = 7 * 24 * time.Hour

// Observation is one fetch of an agent's card, with all that was derived from it.
type Observation struct {
	// Fence is the fencing token that the fetch took before it began, and Identity the agent's at that time.
	Fence    int64
	Identity string
	At       time.Time
	Millis   int
	// TriedNewer is set where the newer well-known name had its turn.
	TriedNewer bool

	// Failure is nil where a card was served.
	Failure *Failure
	// URL is the address that served it.
	URL         string
	Served      Served
	NotModified bool
	// Card is nil where the body is the one that was served last time.
	Card *Version

	Rereadings Rereadings
}

// Failure is why a fetch gave no card.
type Failure struct {
	card.Finding
	Kind FailureKind
}

// FailureKind is what a failure says about the agent.
type FailureKind int

// The kinds of failure.
const (
	// BadAnswer is an HTTP error.
	BadAnswer FailureKind = iota
	// NoCard is a document that is no card.
	NoCard
	// Withdrawn is the host's word that the card is gone.
	Withdrawn
	// NoAnswer is silence.
	NoAnswer
	// Outage is silence that may lie with the registry's own network.
	Outage
	// NotAsked is a request that the registry could not make.
	NotAsked
)

// Failed reports whether the fetch failed in one of these ways.
func (o Observation) Failed(kinds ...FailureKind) bool {
	return o.Failure != nil && slices.Contains(kinds, o.Failure.Kind)
}

// IsKnownBody reports whether the host served what it served last time.
func (o Observation) IsKnownBody() bool { return o.Failure == nil && o.Card == nil }

// UnchangedOutcome is how the check ended if the card is as it was.
func (o Observation) UnchangedOutcome() wire.Outcome {
	if o.NotModified {
		return wire.OutcomeNotModified
	}
	return wire.OutcomeUnchanged
}

func (o Observation) applyTo(c *change) error {
	c.observe(o)
	return nil
}

// observe reports false, and changes nothing, where a newer fetch or a move has overtaken this one.
func (c *change) observe(seen Observation) bool {
	crawl := &c.Crawl
	if seen.Fence <= crawl.Fence || seen.Identity != c.Identity {
		return false
	}
	if seen.IsKnownBody() && seen.Served.SHA256 != crawl.SHA256 {
		return false
	}
	wasFailing := crawl.GoodAt.Before(crawl.CheckedAt)
	c.reread(seen.Rereadings)
	var outcome wire.Outcome
	if seen.Failure != nil {
		outcome = c.fail(*seen.Failure)
	} else {
		outcome = c.judge(seen)
	}
	c.countFailingTime(seen, wasFailing)

	crawl.Fence = seen.Fence
	crawl.CheckedAt = seen.At
	crawl.Recent = crawl.Recent.With(wire.Check{At: seen.At, Outcome: outcome, Millis: seen.Millis})
	crawl.NoAnswer = seen.Failed(NoAnswer, Outage)
	crawl.KeySets = c.KeySets()
	if seen.TriedNewer {
		crawl.NewerTriedAt = seen.At
	}
	crawl.SettledByReader = 0
	if c.isSettled() {
		crawl.SettledByReader = card.Revision
	}
	return true
}

func (c *change) fail(failure Failure) wire.Outcome {
	if failure.Kind == NoCard {
		return c.refuse([]card.Finding{failure.Finding})
	}
	c.Crawl.Problem = []card.Finding{failure.Finding}
	// The registry's own outage says nothing of the host, so it does not lengthen the backoff.
	if failure.Kind != Outage {
		c.Crawl.Failures++
	}
	return wire.OutcomeFailed
}

// refuse notes a live card that cannot be listed. Nothing of it is kept but its errors.
func (c *change) refuse(errors []card.Finding) wire.Outcome {
	c.Crawl.Refused = true
	c.Crawl.Failures++
	c.Crawl.Problem = errors
	c.Crawl.Served = Served{}
	return wire.OutcomeRefused
}

// judge decides what the live card is to the agent: its accepted version, its candidate, or a new candidate.
func (c *change) judge(seen Observation) wire.Outcome {
	last := c.live()
	live, churn := last, Churn(nil)
	if seen.Card != nil {
		churn = c.Crawl.Churn.after(last, seen.Card)
		live = c.recognize(seen.Card, churn)
	}
	if errors := c.policy.errors(c.Rules, live.Reading); len(errors) > 0 {
		return c.refuse(errors)
	}
	outcome := seen.UnchangedOutcome()
	if live != last || c.Crawl.Refused {
		outcome = wire.OutcomeChanged
	}
	c.URL = seen.URL
	c.Crawl.Failures = 0
	c.Crawl.Problem = nil
	c.Crawl.Refused = false
	c.Crawl.Served = seen.Served
	c.Crawl.Churn = churn
	if len(churn) > 0 {
		// Once such a member stops changing, its value must be read again to become a version.
		c.Crawl.Served = Served{Lifetime: seen.Served.Lifetime}
	}

	if live == c.Accepted {
		c.Candidate = nil
		c.RejectedFor = ""
		c.Gone = false
		c.takeBytes(seen.Card)
	} else {
		c.propose(live)
		c.Gone = c.Gone && c.Accepted != nil
	}
	if live != last {
		c.cause.Summary = "its host served another card"
	}
	if !c.candidateIs(VersionRejected) {
		c.Crawl.GoodAt = seen.At
	}
	return outcome
}

// propose makes the live card the candidate, and reviews it unless it was rejected.
func (c *change) propose(live *Version) {
	if live.Number == 0 {
		c.LastVersion++
		live.Number = c.LastVersion
		live.State = VersionWaiting
		live.Minor = c.Accepted != nil && c.Accepted.Reading.Substance == live.Reading.Substance && sameSigner(c.Accepted, live)
	}
	wasRejected := c.Accepted == nil && c.candidateIs(VersionRejected)
	c.Candidate = live
	c.review()
	if wasRejected && c.candidateIs(VersionWaiting) {
		c.record("resubmit", live.SHA256, "")
	}
}

// countFailingTime makes the agent gone once it has been seen without a good card for long enough.
func (c *change) countFailingTime(seen Observation, wasFailing bool) {
	switch {
	case !wasFailing || c.Crawl.GoodAt.Equal(seen.At):
		c.Crawl.FailingFor = 0
	case !seen.Failed(Outage, NotAsked):
		c.Crawl.FailingFor += ObservedBetween(c.Crawl.CheckedAt, seen.At, c.policy.LongestWait)
	}
	overdue := c.Crawl.FailingFor >= goneAfter && !seen.Failed(Outage)
	if (overdue && c.Accepted != nil) || seen.Failed(Withdrawn) {
		c.Gone = true
	}
}

// ObservedBetween returns how much of the time between two failed checks in a row counts as failure.
// Past the longest wait between two checks, the registry was not looking.
func ObservedBetween(last, now time.Time, longestWait time.Duration) time.Duration {
	return min(max(now.Sub(last), 0), longestWait)
}

// isSettled reports whether the same body, served again, would leave nothing to decide.
func (c *change) isSettled() bool {
	keysAreAway := slices.ContainsFunc(c.Versions(), func(v *Version) bool { return v.KeysLostAt != nil })
	isGood := c.Crawl.Failures == 0 && c.Crawl.GoodAt.Equal(c.Crawl.CheckedAt)
	return isGood && !keysAreAway && !c.Gone && len(c.Crawl.Churn) == 0
}
