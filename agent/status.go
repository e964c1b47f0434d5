package agent

import (
	"cmp"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
)

// settleStatus is the one place that sets the status and the place in the queue.
func (c *change) settleStatus() {
	c.Status, c.StatusReason = c.status()
	c.Queued = c.candidateIs(VersionWaiting) && !c.isDelisted() && !c.isBlocked() && !c.Dropped
	if c.Accepted == nil && c.candidateIs(VersionWaiting) && len(c.Rejections) == 0 {
		c.PendingSince = cmp.Or(c.PendingSince, new(c.now))
	} else {
		c.PendingSince = nil
	}
}

// status gives the first cause that keeps the agent unlisted. The others outlast it.
func (c *change) status() (wire.Status, string) {
	switch {
	case c.isDelisted():
		return wire.Delisted, "The domain's owner has delisted it."
	case c.isBlocked():
		return wire.Suspended, "Its domain is blocked: " + c.Rules.Block
	case c.Suspension != "":
		return wire.Suspended, c.Suspension
	case c.Accepted == nil && c.candidateIs(VersionRejected):
		return wire.Rejected, c.Candidate.Decision
	case c.Dropped:
		return wire.Gone, "The ARD manifest that it came from no longer names it."
	case c.Accepted == nil:
		return wire.Pending, "It waits for a curator's review."
	case c.Gone:
		return wire.Gone, c.whyGone()
	}
	if cause, unfit := card.FirstError(c.policy.errors(c.Rules, c.Accepted.Reading)); unfit {
		return wire.Suspended, cause.Message
	}
	return wire.Listed, ""
}

func (c *change) whyGone() string {
	problem, failing := card.FirstError(c.Crawl.Problem)
	switch {
	case problem.Code == manifest.CodeEntryMissing:
		return "The ARD manifest that it came from no longer holds its card."
	case problem.Code == "gone":
		return "Its host has withdrawn the card."
	case failing && c.Crawl.Recent.Latest().Outcome == wire.OutcomeRefused:
		return "Its host serves a card with errors, which cannot be listed."
	case failing:
		return "Its card cannot be fetched."
	case c.candidateIs(VersionRejected):
		return "Its host serves a different card, which a curator has rejected."
	}
	return "It has come back with a different card, which waits for review."
}
