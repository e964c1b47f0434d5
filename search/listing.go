package search

import (
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Listing is a listed agent, in the form that both indexes hold.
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

// TextOf returns what ranked search reads of an agent.
func TextOf(a wire.Agent) Text {
	text := Text{
		Name: a.Name, Domain: a.Domain, Description: a.Description, Provider: a.Provider.Organization,
		Tags: card.DistinctTags(slices.Concat(a.Tags, a.CuratorTags)), Queries: a.Queries,
	}
	for _, s := range a.Skills {
		text.Skills = append(text.Skills, SkillText{ID: s.ID, Name: s.Name, Description: s.Description, Tags: s.Tags, Examples: s.Examples})
	}
	return text
}

// SkillText is the searchable part of one skill.
type SkillText struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Examples    []string `json:"examples,omitempty"`
}

// The number of sample queries that ARD asks for, and the length of one, in characters.
const (
	MinSampleQueries = 2
	maxSampleQueries = 5
	sampleQueryRunes = 200
)

// SampleQueries returns up to five one-line requests that the agent can serve: the publisher's own, then
// each skill's examples in turn. Where those are fewer than two, descriptions and names fill in.
func (t Text) SampleQueries() []string {
	queries := make([]string, 0, maxSampleQueries)
	fill := func(limit int, texts ...string) {
		for _, text := range texts {
			if len(queries) >= limit {
				return
			}
			if query := card.Cut(card.Plain(text), sampleQueryRunes); query != "" && !slices.Contains(queries, query) {
				queries = append(queries, query)
			}
		}
	}
	fill(maxSampleQueries, t.Queries...)
	for turn := range maxSampleQueries {
		for _, skill := range t.Skills {
			if turn < len(skill.Examples) {
				fill(maxSampleQueries, skill.Examples[turn])
			}
		}
	}
	for _, skill := range t.Skills {
		fill(MinSampleQueries, skill.Description, skill.Name)
	}
	fill(MinSampleQueries, t.Description, t.Name)
	return queries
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
