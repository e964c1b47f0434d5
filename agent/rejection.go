package agent

import (
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
)

// Rejection is a curator's refusal. It outlives the version that it was made on, and only a curator lifts it.
type Rejection struct {
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	Risks  []Risk    `json:"risks,omitempty"`
	// Card is the Digest of a card that was refused as a whole: a new agent's, or a change with no risk of its own.
	Card string `json:"card,omitempty"`
}

// Risk is one kind of risk about one subject, such as an address on parked.test. The subject "" stands for any.
type Risk struct {
	Code    string `json:"code"`
	Subject string `json:"subject,omitempty"`
}

// isAmong takes an endpoint and an authentication URL on one domain for the same risk.
func (r Risk) isAmong(risks []Risk) bool {
	kind := func(risk Risk) string {
		if risk.Code == card.RiskAuthDomain {
			return card.RiskEndpointDomain
		}
		return risk.Code
	}
	return slices.ContainsFunc(risks, func(other Risk) bool {
		return kind(other) == kind(r) && (r.Subject == "" || r.Subject == other.Subject)
	})
}

// risksOf returns a version's risks, whatever the review mode.
func (a Agent) risksOf(version *Version, ownHost string) (risks []Risk) {
	reasons := a.secretRisks(version)
	if a.Accepted != nil {
		reasons = append(reasons, a.risksOfChange(version, ownHost)...)
	}
	for _, reason := range reasons {
		for _, subject := range reason.Subjects {
			risks = append(risks, Risk{Code: reason.Code, Subject: subject})
		}
	}
	return risks
}

// anyHost counts no site as the agent's own, so that moving it to a rejected domain does not get round the rejection.
const anyHost = ""

// holdsFor returns a test for the rejections that a version repeats in full. Such a version does not wait again.
func (a Agent) holdsFor(version *Version) func(Rejection) bool {
	if len(a.Rejections) == 0 {
		return func(Rejection) bool { return false }
	}
	digest, risks := Digest(version.Reading), a.risksOf(version, anyHost)
	return func(rejection Rejection) bool {
		if rejection.Card != "" {
			return rejection.Card == digest
		}
		return !slices.ContainsFunc(rejection.Risks, func(risk Risk) bool { return !risk.isAmong(risks) })
	}
}

// rejectionsAbout returns the rejections that share a risk with a version. For a new agent that is all of them.
func (a Agent) rejectionsAbout(version *Version) []Rejection {
	if len(a.Rejections) == 0 || a.Accepted == nil {
		return a.Rejections
	}
	risks := a.risksOf(version, anyHost)
	return slices.DeleteFunc(slices.Clone(a.Rejections), func(rejection Rejection) bool {
		return !slices.ContainsFunc(rejection.Risks, func(risk Risk) bool { return risk.isAmong(risks) })
	})
}

// RejectionOf returns what a curator refuses in rejecting a version.
func (a Agent) RejectionOf(version *Version, reason string, at time.Time) Rejection {
	rejection := Rejection{Reason: reason, At: at}
	wasNew := a.Accepted == nil || slices.ContainsFunc(version.Reasons, func(r card.Reason) bool { return r.Code == reasonNewAgent.Code })
	if !wasNew {
		rejection.Risks = a.risksOf(version, a.Domain)
	}
	if !slices.ContainsFunc(rejection.Risks, func(risk Risk) bool { return risk.Code != reasonReturned.Code }) {
		rejection.Card = Digest(version.Reading)
	}
	return rejection
}

func (c *change) markRejected(reason string) {
	c.Candidate.State = VersionRejected
	c.Candidate.Decision = reason
	c.RejectedFor = reason
	// An unchanged card now counts towards gone.
	c.Crawl.SettledRevision = 0
}

// liftRejections is a curator's word that the candidate may wait again.
func (c *change) liftRejections() {
	c.Rejections = slices.DeleteFunc(slices.Clone(c.Rejections), c.holdsFor(c.Candidate))
	c.Candidate.State = VersionWaiting
	c.Candidate.Decision = ""
	c.RejectedFor = ""
	c.review()
}

// liftRisks takes the risks of a candidate that a curator approves out of the rejections. Their other risks stay.
func (c *change) liftRisks() {
	if len(c.Rejections) == 0 {
		return
	}
	approved := c.risksOf(c.Candidate, anyHost)
	var kept []Rejection
	for _, rejection := range c.Rejections {
		rejection.Risks = slices.DeleteFunc(slices.Clone(rejection.Risks), func(risk Risk) bool { return slices.Contains(approved, risk) })
		if len(rejection.Risks) > 0 || rejection.Card != "" {
			kept = append(kept, rejection)
		}
	}
	c.Rejections = kept
}
