package card

import "time"

// Listing is an agent on show, in the form that both indexes hold.
type Listing struct {
	// Seq orders agents by first registration, the same way on every replica.
	Seq int64
	// Summary is the JSON of Agent.Summary, encoded ahead.
	Summary []byte
	// Terms is the result of Terms.
	Terms     []Term
	Text      Text
	UpdatedAt time.Time
}

// Text is the part of an agent that ranked search reads, uncut.
type Text struct {
	Name        string `json:"name"`
	Domain      string `json:"domain"`
	Description string `json:"description,omitempty"`
	// Provider and Tags keep the publisher's spelling, which facets show. Tags has the curator's too.
	Provider string      `json:"provider,omitempty"`
	Tags     []string    `json:"tags,omitempty"`
	Skills   []SkillText `json:"skills,omitempty"`
	Queries  []string    `json:"queries,omitempty"`
}

// SkillText is the searchable part of one skill.
type SkillText struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Examples    []string `json:"examples,omitempty"`
}

// ListingUpdate carries an index from one position of the change feed to a later one.
type ListingUpdate struct {
	Put      []Listing
	Removed  []int64
	Position int64
	// More is set when the feed goes on past Position.
	More bool
	// Lost is set when the feed no longer connects to the position asked for, so the index must be rebuilt.
	Lost bool
}
