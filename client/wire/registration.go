package wire

import "github.com/agentdex-project/agentdex/card"

// Registration asks for a domain, or one card's URL, to be listed.
type Registration struct {
	URL string `json:"url"`
	// Private is true by default where there are Groups or Credentials.
	Private     *bool        `json:"private,omitempty"`
	Groups      []string     `json:"groups,omitempty"`
	Credentials *Credentials `json:"credentials,omitempty"`
	// Previewed, where it is not nil, holds the digests of the only cards that a curator's registration lists at once.
	Previewed []string `json:"previewed,omitzero"`
}

// Registered is the result of a registration.
type Registered struct {
	Domain string  `json:"domain"`
	Agents []Agent `json:"agents"`
	// Skipped holds the cards of the domain that were not registered, where others were.
	Skipped []Skipped `json:"skipped,omitempty"`
	// MoreSkipped counts those that Skipped has no room for.
	MoreSkipped int    `json:"moreSkipped,omitzero"`
	Notes       []Note `json:"notes,omitempty"`
	// Created is set where any agent is new.
	Created bool `json:"-"`
}

// Note says that a registration did less for an agent than its caller may expect.
type Note struct {
	AgentID string `json:"agentId"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// The codes of notes.
const (
	NoteNotFetched   = "not-fetched"
	NoteNotPreviewed = "not-previewed"
)

// Skipped is a card that was not registered, and why.
type Skipped struct {
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

// AgentStatus is an agent's status and what explains it. It holds nothing of the card.
type AgentStatus struct {
	ID       string   `json:"id"`
	Domain   string   `json:"domain"`
	CardURL  string   `json:"cardUrl"`
	Status   Status   `json:"status"`
	Reason   string   `json:"reason,omitempty"`
	Revision int      `json:"revision"`
	Actions  []Action `json:"actions"`
	Waiting  *Waiting `json:"waiting,omitempty"`
	// Rejection is the reason for which a card was last rejected, until one is accepted. A rejected agent has it in Reason.
	Rejection string         `json:"rejection,omitempty"`
	Problem   []card.Finding `json:"problem,omitempty"`
}
