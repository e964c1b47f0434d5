package wire

import (
	"time"

	"github.com/agentdex-project/agentdex/card"
)

// AgentPage is one page of a worklist, with each agent in detail, and abridged where it is large.
type AgentPage struct {
	Agents     []Agent `json:"agents"`
	Total      int     `json:"total"`
	NextCursor string  `json:"nextCursor,omitempty"`
}

// ReviewItem is a version that waits: the agent as it is, and what would change.
type ReviewItem struct {
	Agent Agent `json:"agent"`
	Waiting
	// New is set for an agent that was never listed. Changes then holds its whole card.
	New bool `json:"new"`
	// Number is the waiting version's, in the agent's history.
	Number int `json:"number"`
	Diff
	// Findings and Signature are the waiting card's.
	Findings  []card.Finding `json:"findings"`
	Signature card.Signature `json:"signature"`
	// SubmittedBy is for curators. Catalog is the origin whose ARD manifest named the agent.
	SubmittedBy string `json:"submittedBy,omitempty"`
	Catalog     string `json:"catalog,omitempty"`
	// Rejections are the agent's latest, newest first.
	Rejections []Rejection `json:"rejections,omitempty"`
}

// Rejection is a curator's refusal of an earlier card.
type Rejection struct {
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// ReviewPage is one page of the review queue.
type ReviewPage struct {
	Reviews    []ReviewItem `json:"reviews"`
	Total      int          `json:"total"`
	NextCursor string       `json:"nextCursor,omitempty"`
}

// Version is one entry of an agent's history.
type Version struct {
	Number int    `json:"number"`
	SHA256 string `json:"sha256"`
	// State is accepted, waiting, rejected or superseded.
	State string `json:"state"`
	// Current is set on the accepted version that clients get.
	Current    bool         `json:"current"`
	Version    string       `json:"version"`
	Signature  card.Verdict `json:"signatureStatus"`
	SeenAt     time.Time    `json:"seenAt"`
	AcceptedAt *time.Time   `json:"acceptedAt,omitempty"`
	// Reasons and Decision, which say why it waited and what was said of it, are for those who manage the agent.
	Reasons  []card.Reason `json:"reasons,omitempty"`
	Decision string        `json:"decision,omitempty"`
	Diff
}

// Diff compares a version with the accepted one before it.
type Diff struct {
	Changes []card.Difference `json:"changes"`
	// Cut is set where the changes are too large for a list, and are shown in part.
	Cut bool `json:"cut,omitzero"`
}

// VersionPage is one page of an agent's history.
type VersionPage struct {
	Versions   []Version `json:"versions"`
	Total      int       `json:"total"`
	NextCursor string    `json:"nextCursor,omitempty"`
}

// Abridged returns the diff as a list has it.
func (d Diff) Abridged() Diff {
	d.Changes, d.Cut = card.AbridgeDiff(d.Changes)
	return d
}

// Worklist names a set of agents that curators look after.
type Worklist string

// The worklists.
const (
	WorklistWaiting   Worklist = "waiting"
	WorklistFailing   Worklist = "failing"
	WorklistSuspended Worklist = "suspended"
	WorklistRejected  Worklist = "rejected"
	WorklistGone      Worklist = "gone"
	WorklistDelisted  Worklist = "delisted"
)

// Worklists holds every worklist.
var Worklists = []Worklist{WorklistWaiting, WorklistFailing, WorklistSuspended, WorklistRejected, WorklistGone, WorklistDelisted}
