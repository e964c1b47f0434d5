package wire

import "github.com/agentdex-project/agentdex/card"

// Registration asks for a domain, or one card's URL, to be listed.
type Registration struct {
	URL string `json:"url"`
	// Private is true by default where there are Groups or Credentials.
	Private     *bool        `json:"private,omitempty"`
	Groups      []string     `json:"groups,omitempty"`
	Credentials *Credentials `json:"credentials,omitempty"`
}

// Registered is the result of a registration.
type Registered struct {
	Domain string  `json:"domain"`
	Agents []Agent `json:"agents"`
	// Skipped holds the cards of the domain that were not registered, where others were.
	Skipped []Skipped `json:"skipped,omitempty"`
	// Created is set where any agent is new.
	Created bool `json:"-"`
}

// Skipped is a card that was not registered, and why.
type Skipped struct {
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

// AgentStatus is an agent's status and what explains it. It holds nothing of the card.
type AgentStatus struct {
	ID      string   `json:"id"`
	Domain  string   `json:"domain"`
	CardURL string   `json:"cardUrl"`
	Status  Status   `json:"status"`
	Reason  string   `json:"reason,omitempty"`
	Waiting *Waiting `json:"waiting,omitempty"`
	// Rejection is the reason for which the live card was rejected as a change.
	Rejection string         `json:"rejection,omitempty"`
	Problem   []card.Finding `json:"problem,omitempty"`
}
