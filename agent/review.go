package agent

import (
	"cmp"

	"github.com/agentdex-project/agentdex/card"
)

// The grounds for review that the cards themselves do not show.
var (
	reasonNewAgent       = card.Reason{Code: "new-agent", Message: "The agent is new to this registry."}
	reasonEveryChange    = card.Reason{Code: "every-change", Message: "This registry reviews every change."}
	reasonRejectedBefore = card.Reason{Code: "rejected-before", Message: "A curator has rejected a change with the same risk or value."}
	reasonPrivateCopy    = card.Reason{Code: "private-twin", Message: "A private agent has the same card URL. Approving this one makes that card public."}
	reasonReturned       = card.Reason{
		Code: "returned-changed", Message: "The agent was gone and is back with a different card, so its domain may have changed hands.",
		Subjects: []string{""},
	}
)

// review accepts a waiting candidate that has no reason to wait, and rejects one that a rejection holds for.
func (c *change) review() {
	if !c.candidateIs(VersionWaiting) {
		return
	}
	c.Candidate.Reasons = c.reasonsToWait(c.Candidate)
	if !c.rejectIfHeld() && len(c.Candidate.Reasons) == 0 {
		c.accept()
	}
}

// accept puts the candidate in the accepted version's place.
func (c *change) accept() {
	next := c.Candidate
	if c.Accepted != nil && !samePreferredEndpoint(c.Accepted.Reading.Card, next.Reading.Card) {
		c.Probe = nil
	}
	next.State = VersionAccepted
	next.AcceptedAt = new(c.now)
	c.Accepted, c.Candidate = next, nil
	c.RejectedFor = ""
	if len(c.Crawl.Problem) == 0 {
		c.Gone = false
	}
	if c.Crawl.SHA256 != next.SHA256 {
		// The host has served newer bytes of it meanwhile, which the next poll must bring.
		c.Crawl.Served = Served{Lifetime: c.Crawl.Lifetime}
	}
}

func samePreferredEndpoint(a, b card.Card) bool {
	return len(a.Interfaces) > 0 && len(b.Interfaces) > 0 && a.Interfaces[0] == b.Interfaces[0]
}

func (c *change) reasonsToWait(next *Version) []card.Reason {
	var reasons []card.Reason
	switch {
	case c.Accepted == nil:
		if !c.skipsFirstReview() {
			reasons = append(reasons, reasonNewAgent)
		}
	case c.policy.Review == ReviewRisky || c.policy.Review == ReviewAll:
		reasons = c.risksOfChange(next, c.Domain)
		if len(reasons) == 0 && c.policy.Review == ReviewAll {
			reasons = append(reasons, reasonEveryChange)
		}
	}
	// A card can lose its key, or the registry come to demand one, while it waits.
	if cause, unfit := card.FirstError(c.policy.errors(c.Rules, next.Reading)); unfit {
		reasons = append(reasons, card.Reason{Code: cause.Code, Message: cause.Message})
	}
	// These hold in every mode: a secret cannot be taken back, and only a curator lifts a curator's refusal.
	reasons = append(reasons, c.secretRisks(next)...)
	if c.Accepted != nil && c.resemblesRejected(next) {
		reasons = append(reasons, reasonRejectedBefore)
	}
	return reasons
}

func (c *change) skipsFirstReview() bool {
	if len(c.Rejections) > 0 || c.exposesPrivateCard() {
		return false
	}
	return c.policy.Review == ReviewNone || (c.policy.ListProven && c.Rules.Proven && !c.HostWasRefused)
}

// exposesPrivateCard reports whether listing the agent would publish the card of a private one at the same URL.
func (a Agent) exposesPrivateCard() bool { return a.Accepted == nil && !a.Private && a.HasPrivate }

// risksOfChange compares a version with the accepted one. Addresses on the site of ownHost are no risk.
func (a Agent) risksOfChange(next *Version, ownHost string) []card.Reason {
	// Against the signature as it last held: withdrawing a key must not clear the way for an unsigned card.
	baseline := a.Accepted.Reading
	baseline.Signature = *cmp.Or(a.Accepted.Proven, &baseline.Signature)
	risks := card.Risks(baseline, next.Reading, ownHost)
	differs := next.ContentHash != a.Accepted.ContentHash || !sameKey(baseline.Signature, next.Reading.Signature)
	if a.Gone && differs {
		risks = append(risks, reasonReturned)
	}
	return risks
}

func (a Agent) secretRisks(next *Version) []card.Reason {
	var accepted card.Reading
	if a.Accepted != nil {
		accepted = a.Accepted.Reading
	}
	return card.SecretRisks(accepted, next.Reading)
}
