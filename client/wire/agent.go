// Package wire holds the types that the REST API sends and takes.
package wire

import (
	"time"

	"github.com/agentdex-project/agentdex/card"
)

// Status says whether an agent is listed, and if not, why.
type Status string

// The statuses.
const (
	Pending   Status = "pending"
	Listed    Status = "listed"
	Rejected  Status = "rejected"
	Suspended Status = "suspended"
	Gone      Status = "gone"
	Delisted  Status = "delisted"
)

// Health is what the last probe of an agent's preferred endpoint showed.
type Health string

// The results of a probe.
const (
	HealthUnknown     Health = "unknown"
	HealthReachable   Health = "reachable"
	HealthProtected   Health = "protected"
	HealthNotA2A      Health = "not-a2a"
	HealthUnreachable Health = "unreachable"
)

// Agent is a card together with what the registry knows about it.
type Agent struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	// StatusReason says why the agent is not listed.
	StatusReason string `json:"statusReason,omitempty"`
	// Domain is the card's host, in lower-case ASCII and without a port.
	Domain  string `json:"domain"`
	CardURL string `json:"cardUrl"`
	// Identifier is the one that its publisher's ARD manifest gives it.
	Identifier string `json:"identifier,omitempty"`
	SHA256     string `json:"sha256"`
	card.Card
	Signature      card.Signature `json:"signature"`
	DomainVerified bool           `json:"domainVerified"`
	Health         Health         `json:"health"`
	// ChangeWaiting is set while a newer card waits for review.
	ChangeWaiting bool `json:"changeWaiting,omitzero"`
	// Behind is set while the live card is one that was refused or rejected.
	Behind      bool     `json:"behind,omitzero"`
	Featured    bool     `json:"featured,omitzero"`
	CuratorTags []string `json:"curatorTags,omitempty"`
	// Private agents exist only for curators and the members of Groups.
	Private   bool      `json:"private,omitzero"`
	UpdatedAt time.Time `json:"updatedAt"`

	// The rest is in the detail alone; Summary drops it.

	// Revision rises with every change that a decision could depend on.
	Revision int `json:"revision,omitzero"`
	// Actions are what the caller can do to it now.
	Actions     []Action `json:"actions,omitzero"`
	Groups      []string `json:"groups,omitempty"`
	CuratorNote string   `json:"curatorNote,omitempty"`
	// Queries are the representative queries from the publisher's catalogue.
	Queries   []string       `json:"representativeQueries,omitempty"`
	Findings  []card.Finding `json:"findings,omitzero"`
	Waiting   *Waiting       `json:"waiting,omitempty"`
	Crawl     *Crawl         `json:"crawl,omitempty"`
	Probe     *Probe         `json:"probe,omitempty"`
	CreatedAt time.Time      `json:"createdAt,omitzero"`
	// Cut is set by Abridged where it left anything out.
	Cut bool `json:"cut,omitzero"`
}

// Waiting names the version that waits for review, and why it waits.
type Waiting struct {
	SHA256  string        `json:"sha256"`
	Since   time.Time     `json:"since"`
	Reasons []card.Reason `json:"reasons"`
}

// Crawl is how fetching an agent's card has gone.
type Crawl struct {
	LastCheckedAt time.Time `json:"lastCheckedAt"`
	LastGoodAt    time.Time `json:"lastGoodAt"`
	NextCheckAt   time.Time `json:"nextCheckAt"`
	// Failures counts the checks in a row that gave no good card.
	Failures int `json:"failures"`
	// Problem holds the errors of the latest check, and is empty after a good one.
	Problem []card.Finding `json:"problem,omitempty"`
	// Recent holds the latest checks, newest first.
	Recent []Check `json:"recent"`
}

// Outcome is how one check of a card ended.
type Outcome string

// The outcomes of a check.
const (
	OutcomeNotModified Outcome = "not-modified"
	OutcomeUnchanged   Outcome = "unchanged"
	OutcomeChanged     Outcome = "changed"
	OutcomeRefused     Outcome = "refused"
	OutcomeFailed      Outcome = "failed"
)

// Check is one fetch of a card.
type Check struct {
	At      time.Time `json:"at"`
	Outcome Outcome   `json:"outcome"`
	Millis  int       `json:"millis"`
}

// Probe is one harmless call to an agent's preferred endpoint.
type Probe struct {
	Health Health    `json:"health"`
	At     time.Time `json:"at"`
	Detail string    `json:"detail"`
	// AuthNotEnforced is set when the card demands authentication and the endpoint answered without any.
	AuthNotEnforced bool `json:"authNotEnforced,omitzero"`
}

// Summary returns the agent as lists show it: without the detail, and bounded in size.
func (a Agent) Summary() Agent {
	return Agent{
		ID: a.ID, Status: a.Status, StatusReason: card.Cut(a.StatusReason, card.SummaryTextLength),
		Domain: a.Domain, CardURL: a.CardURL, Identifier: a.Identifier, SHA256: a.SHA256, Card: a.Card.Summary(), Signature: a.Signature.Summary(),
		DomainVerified: a.DomainVerified, Health: a.Health, ChangeWaiting: a.ChangeWaiting, Behind: a.Behind,
		Featured: a.Featured, CuratorTags: card.SummarizeLabels(a.CuratorTags), Private: a.Private, UpdatedAt: a.UpdatedAt,
	}
}

// Abridged returns the agent with its long texts and lists cut, and Cut set where any was.
func (a Agent) Abridged() Agent {
	var cut bool
	a.Card, a.Signature, cut = card.Abridge(a.Card, a.Signature)
	a.Cut = a.Cut || cut
	return a
}
