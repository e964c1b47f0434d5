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

// ReviewItem is a version that waits: the agent as it stands, and what would change.
type ReviewItem struct {
	Agent Agent `json:"agent"`
	Waiting
	// New is set for an agent that was never listed. Changes then holds its whole card.
	New bool `json:"new"`
	// Number is the waiting version's, in the agent's history.
	Number int `json:"number"`
	Diff
	Findings []card.Finding `json:"findings"`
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
	// Current is set on the accepted version that is on show.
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

// Curation changes what curators say of an agent. A nil field stays as it is.
type Curation struct {
	Featured *bool     `json:"featured,omitempty"`
	Tags     *[]string `json:"curatorTags,omitempty"`
	Note     *string   `json:"curatorNote,omitempty"`
	// Private is true by default where Groups names any.
	Private *bool     `json:"private,omitempty"`
	Groups  *[]string `json:"groups,omitempty"`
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
