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
	// Risks are those of a change or, where it had none, the values that it changed.
	Risks []Risk `json:"risks,omitempty"`
	// Card is the Digest of a card that was refused as a whole, as a new agent's is.
	Card string `json:"card,omitempty"`
}

// Risk is one kind of risk about one subject, such as an address on parked.test.
type Risk struct {
	Code    string `json:"code"`
	Subject string `json:"subject,omitempty"`
}

const (
	// riskAddress is a site that clients are sent to, in whichever member of the card.
	riskAddress = "address"
	// riskValue is one field's new value.
	riskValue = "value"
	// maxRejectedValues is the most that one rejection names. A larger change is known by its first ones.
	maxRejectedValues = 100
)

// resembles reports whether two risks are close enough that a curator must judge the second too.
// Only sites and values are told apart: an owner could restate any other subject, as by renaming a skill.
func (r Risk) resembles(other Risk) bool {
	if r.Code == riskAddress || r.Code == riskValue {
		return r == other
	}
	return r.Code == other.Code
}

// risksOf returns a version's risks, whatever the review mode.
func (a Agent) risksOf(version *Version, ownHost string) (risks []Risk) {
	reasons := a.secretRisks(version)
	if a.Accepted != nil {
		reasons = append(reasons, a.risksOfChange(version, ownHost)...)
	}
	for _, reason := range reasons {
		code := reason.Code
		if code == card.RiskEndpointDomain || code == card.RiskAuthDomain || code == card.RiskUnreadAddress {
			code = riskAddress
		}
		for _, subject := range reason.Subjects {
			risks = append(risks, Risk{Code: code, Subject: subject})
		}
	}
	return risks
}

// comparedWithRejections returns all of a version that a rejection can name. No site counts as the agent's own,
// so that moving it to a rejected domain does not get round the rejection.
func (a Agent) comparedWithRejections(version *Version) []Risk {
	if len(a.Rejections) == 0 {
		return nil
	}
	return append(a.risksOf(version, ""), a.changedValues(version, nil)...)
}

// holdsFor returns a test for the rejections that a version repeats in full. Such a version does not wait again.
func (a Agent) holdsFor(version *Version) func(Rejection) bool {
	risks := a.comparedWithRejections(version)
	return func(rejection Rejection) bool {
		if rejection.Card != "" {
			return rejection.Card == Digest(version.Reading)
		}
		return !slices.ContainsFunc(rejection.Risks, func(risk Risk) bool { return !slices.Contains(risks, risk) })
	}
}

// resemblesRejected reports whether a change shares anything with one that a curator has rejected.
func (a Agent) resemblesRejected(version *Version) bool {
	return a.anyResemblesRejected(a.comparedWithRejections(version))
}

func (a Agent) anyResemblesRejected(risks []Risk) bool {
	return slices.ContainsFunc(a.Rejections, func(rejection Rejection) bool {
		return slices.ContainsFunc(rejection.Risks, func(rejected Risk) bool { return slices.ContainsFunc(risks, rejected.resembles) })
	})
}

// isRejectedInPart reports whether a version was rejected for risks or values, which hold in any later card too.
func (a Agent) isRejectedInPart(version *Version) bool {
	isWhole := func(rejection Rejection) bool { return rejection.Card != "" }
	return version.State == VersionRejected && a.Accepted != nil && !slices.ContainsFunc(a.Rejections, isWhole)
}

// RejectionOf returns what a curator refuses in rejecting a version.
func (a Agent) RejectionOf(version *Version, reason string, at time.Time) Rejection {
	rejection := Rejection{Reason: reason, At: at}
	if a.Accepted != nil {
		rejection.Risks = a.risksOf(version, a.Domain)
		// Every card of a gone agent is a return, so that alone does not tell this one from others.
		if slices.ContainsFunc(rejection.Risks, func(risk Risk) bool { return risk.Code != reasonReturned.Code }) {
			return rejection
		}
		if values := a.changedValues(version, a.Crawl.Churn); len(values) > 0 {
			rejection.Risks = append(rejection.Risks, values[:min(len(values), maxRejectedValues)]...)
			return rejection
		}
	}
	rejection.Card = Digest(version.Reading)
	return rejection
}

// rejectIfHeld rejects a candidate that repeats what a curator has rejected, and reports whether it did.
func (c *change) rejectIfHeld() bool {
	held := slices.IndexFunc(c.Rejections, c.holdsFor(c.Candidate))
	if held >= 0 {
		c.markRejected(c.Rejections[held].Reason)
	}
	return held >= 0
}

func (c *change) markRejected(reason string) {
	c.Candidate.State = VersionRejected
	c.Candidate.Decision = reason
	c.RejectedFor = reason
	// An unchanged card now counts towards gone.
	c.Crawl.SettledByReader = 0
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
	approved := c.comparedWithRejections(c.Candidate)
	var kept []Rejection
	for _, rejection := range c.Rejections {
		rejection.Risks = slices.DeleteFunc(slices.Clone(rejection.Risks), func(risk Risk) bool { return slices.Contains(approved, risk) })
		if len(rejection.Risks) > 0 || rejection.Card != "" {
			kept = append(kept, rejection)
		}
	}
	c.Rejections = kept
}
