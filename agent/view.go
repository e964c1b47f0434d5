package agent

import (
	"cmp"
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Describe returns all that is known of an agent, whoever asks.
// An address that an earlier release stored may hold a secret, so each is masked.
func (a Agent) Describe() wire.Agent {
	version := a.Shown()
	described := wire.Agent{
		ID: a.ID, Status: a.Status, StatusReason: a.StatusReason, Revision: a.Revision,
		Domain: a.Domain, CardURL: card.Mask(a.CardURL()), Identifier: a.Identifier, SHA256: version.ServedSHA256(),
		Card: version.Reading.Card, Signature: version.Reading.Signature, Findings: version.Reading.Findings,
		DomainVerified: a.Rules.Proven, Health: wire.HealthUnknown,
		ChangeWaiting: a.Accepted != nil && a.Queued,
		Behind:        a.Crawl.Refused || (a.Accepted != nil && a.candidateIs(VersionRejected)),
		Featured:      a.Featured, CuratorTags: a.CuratorTags, CuratorNote: a.CuratorNote,
		Private: a.Private, Groups: a.Groups, Queries: MaskEach(a.Queries),
		UpdatedAt: *cmp.Or(version.AcceptedAt, &version.SeenAt), CreatedAt: a.CreatedAt,
		Crawl: &wire.Crawl{
			LastCheckedAt: a.Crawl.CheckedAt, LastGoodAt: a.Crawl.GoodAt, NextCheckAt: a.Crawl.NextAt,
			Failures: a.Crawl.Failures, Problem: a.maskedProblem(), Recent: a.Crawl.Recent.Checks(),
		},
	}
	if a.Probe != nil {
		probe := *a.Probe
		probe.Detail = card.MaskAbout(probe.Detail, a.URL)
		described.Health, described.Probe = probe.Health, &probe
	}
	if a.Queued {
		described.Waiting = &wire.Waiting{SHA256: a.Candidate.SHA256, Since: a.Candidate.SeenAt, Reasons: a.Candidate.Reasons}
	}
	return described
}

// View returns the agent as one actor may see it.
func (a Agent) View(who Actor, p Policy) wire.Agent {
	view := a.Describe()
	view.Actions = Allowed(a, who, p)
	if !who.Manages(a) {
		view.Groups = nil
		if view.Waiting != nil {
			view.Waiting.Reasons = withoutValues(view.Waiting.Reasons)
		}
	}
	return view
}

// StatusView returns the agent's status as one actor may see it, and nothing of its card.
func (a Agent) StatusView(who Actor, p Policy) wire.AgentStatus {
	view := a.View(who, p)
	status := wire.AgentStatus{
		ID: view.ID, Domain: view.Domain, CardURL: view.CardURL, Status: view.Status, Reason: view.StatusReason,
		Revision: view.Revision, Actions: view.Actions, Waiting: view.Waiting, Problem: view.Crawl.Problem,
	}
	if a.Status != wire.Rejected {
		status.Rejection = a.RejectedFor
	}
	return status
}

// ReviewView returns the candidate of a queued agent, for an actor who manages it.
func (a Agent) ReviewView(who Actor, p Policy) wire.ReviewItem {
	view := a.View(who, p).Abridged()
	var accepted card.Reading
	if a.Accepted != nil {
		accepted = a.Accepted.Reading
	}
	waiting := a.Candidate.Reading
	item := wire.ReviewItem{
		Agent: view, Waiting: *view.Waiting, New: a.Accepted == nil, Number: a.Candidate.Number,
		Diff: wire.Diff{Changes: card.Diff(accepted, waiting)}.Abridged(), Findings: waiting.Findings, Catalog: a.Manifest,
	}
	_, item.Signature, _ = card.Abridge(card.Card{}, waiting.Signature)
	rejections := a.Rejections[max(len(a.Rejections)-shownRejections, 0):]
	for _, rejection := range slices.Backward(rejections) {
		item.Rejections = append(item.Rejections, wire.Rejection{Reason: rejection.Reason, At: rejection.At})
	}
	if who.IsCurator {
		item.SubmittedBy = cmp.Or(a.RegisteredBy, "anonymous")
		if a.exposesPrivateCard() {
			item.Reasons = append(slices.Clone(item.Reasons), reasonPrivateCopy)
		}
	}
	return item
}

// shownRejections is how many of the latest a review shows. The audit log has them all.
const shownRejections = 10

func (a Agent) maskedProblem() []card.Finding {
	problem := slices.Clone(a.Crawl.Problem)
	for i, finding := range problem {
		problem[i].Message = card.MaskAbout(finding.Message, a.URL)
	}
	return problem
}

// MaskEach returns texts without the secrets in them.
func MaskEach(texts []string) []string {
	masked := slices.Clone(texts)
	for i, text := range masked {
		masked[i] = card.Mask(text)
	}
	return masked
}

// plainReasons says each reason without the values that it quotes from the unreviewed card.
var plainReasons = map[string]string{
	reasonNewAgent.Code:       reasonNewAgent.Message,
	reasonEveryChange.Code:    reasonEveryChange.Message,
	reasonReturned.Code:       reasonReturned.Message,
	reasonRejectedBefore.Code: reasonRejectedBefore.Message,

	card.RiskEndpointDomain:     "An endpoint is on a domain that the agent has not used before.",
	card.RiskAuthDomain:         "An authentication URL is on a domain that the agent has not used before.",
	card.RiskPlaintext:          "An endpoint or an authentication URL is newly without TLS.",
	card.RiskUnreadAddress:      "The card has a new address that the listing would leave out.",
	card.RiskSchemeRemoved:      "A type of security scheme was removed.",
	card.RiskUnreadableAuth:     "A security scheme cannot be read.",
	card.RiskAnonymousAccess:    "Anonymous calls are newly allowed.",
	card.RiskWeakerSignature:    "The signature is weaker.",
	card.RiskWeakerKeySource:    "The signing key is no longer a trusted one.",
	card.RiskProviderChanged:    "The provider has changed.",
	card.RiskPossibleCredential: "The card holds what looks like a secret.",
}

// withoutValues returns reasons as the public may read them.
func withoutValues(reasons []card.Reason) []card.Reason {
	plain := slices.Clone(reasons)
	for i, reason := range plain {
		plain[i].Message = cmp.Or(plainReasons[reason.Code], "The change is risky.")
	}
	return plain
}

// Obstacles returns a finding for each decision that bears on listing a card as this agent.
func (a Agent) Obstacles(who Actor, reading card.Reading) (findings []card.Finding) {
	add := func(code, message, remedy string) {
		findings = append(findings, card.Finding{Level: card.LevelError, Code: code, Message: message, Remedy: remedy})
	}
	if a.isDelisted() && !who.Owns(a) {
		add("agent-delisted", "The domain's owner has delisted the agent at this address.", "Register it with the owner's token to list it again.")
	}
	if a.isBlocked() {
		add("domain-blocked", "A curator has blocked this domain: "+a.Rules.Block, "Ask a curator to unblock it.")
	}
	if a.Suspension != "" {
		add("agent-suspended", "A curator has suspended the agent at this address: "+a.Suspension, "Ask a curator to restore it.")
	}
	checked := &Version{Derived: Derived{Reading: reading}}
	if held := slices.IndexFunc(a.Rejections, a.holdsFor(checked)); held >= 0 {
		add("card-rejected", "A curator has rejected this card, or the same risk: "+a.Rejections[held].Reason, "Change what the curator names, or ask them to restore it.")
	} else if a.RejectedFor != "" {
		findings = append(findings, card.Finding{
			Level: card.LevelWarning, Code: reasonRejectedBefore.Code, Message: "A curator has rejected an earlier card at this address: " + a.RejectedFor,
			Remedy: "Make sure that this card answers that.",
		})
	}
	return findings
}
