package ard

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

// The media types that are written.
const (
	AgentType    = "application/a2a-agent-card+json"
	registryType = "application/ai-registry+json"
)

// entry is an ARD entry.
type entry struct {
	Identifier  string   `json:"identifier"`
	DisplayName string   `json:"displayName"`
	Type        string   `json:"type"`
	URL         string   `json:"url"`
	Description string   `json:"description,omitzero"`
	Version     string   `json:"version,omitzero"`
	Tags        []string `json:"tags,omitzero"`
	// Capabilities are the ids of skills.
	Capabilities []string `json:"capabilities,omitzero"`
	Queries      []string `json:"representativeQueries,omitzero"`
	UpdatedAt    string   `json:"updatedAt,omitzero"`
}

// CardURL returns where a client gets the card on show: from its publisher, unless it lies inside a catalogue,
// may need credentials or a secret, or has been replaced there by one that was not accepted.
func CardURL(publicURL *url.URL, a *wire.Agent) string {
	if a.Private || a.ChangeWaiting || a.Behind || strings.Contains(a.CardURL, "#") || strings.Contains(a.CardURL, card.MaskedSecret) {
		return CopyURL(publicURL, a.ID)
	}
	return a.CardURL
}

// CopyURL returns the address of the registry's own copy of an agent's card.
func CopyURL(publicURL *url.URL, id string) string {
	return publicURL.JoinPath("v1", "agents", id, "card").String()
}

func (s *server) entryOf(a *wire.Agent, skillIDs, queries []string) entry {
	return entry{
		Identifier: Identifier(a.Domain, a.ID), DisplayName: cmp.Or(a.Name, a.Domain), Type: AgentType, URL: CardURL(s.PublicURL, a),
		Description: a.Description, Version: card.Plain(a.Version), Tags: a.Tags, Capabilities: skillIDs, Queries: queries,
	}
}

// completeEntry describes an agent in full.
func (s *server) completeEntry(a wire.Agent) entry {
	text := search.TextOf(a)
	var skillIDs []string
	for _, skill := range a.Skills {
		skillIDs = appendFilterable(skillIDs, skill.ID)
	}
	a.Tags = slices.DeleteFunc(text.Tags, isBlank)
	e := s.entryOf(&a, skillIDs, text.SampleQueries())
	e.UpdatedAt = a.UpdatedAt.Format(time.RFC3339Nano)
	return e
}

// hitEntry picks an entry's terms out of a summary in one pass, which costs a fraction of decoding it.
func (s *server) hitEntry(hit search.Hit) entry {
	var a wire.Agent
	var skillIDs []string
	var updatedAt string
	for name, value := range gjson.ParseBytes(hit.Summary).ForEach {
		switch name.Str {
		case "id":
			a.ID = value.Str
		case "domain":
			a.Domain = value.Str
		case "cardUrl":
			a.CardURL = value.Str
		case "name":
			a.Name = value.Str
		case "description":
			a.Description = value.Str
		case "version":
			a.Version = uncut(value.Str)
		case "tags", "curatorTags":
			for _, tag := range value.ForEach {
				if !slices.Contains(a.Tags, tag.Str) {
					a.Tags = appendFilterable(a.Tags, uncut(tag.Str))
				}
			}
		case "skills":
			for _, skill := range value.ForEach {
				skillIDs = appendFilterable(skillIDs, uncut(skill.Get("id").Str))
			}
		case "private":
			a.Private = value.Bool()
		case "changeWaiting":
			a.ChangeWaiting = value.Bool()
		case "behind":
			a.Behind = value.Bool()
		case "updatedAt":
			updatedAt = value.Str
		}
	}
	e := s.entryOf(&a, skillIDs, hit.Queries)
	e.UpdatedAt = updatedAt
	return e
}

// uncut drops a value that the summary shortened, as a filter on it would find nothing.
func uncut(value string) string {
	if strings.HasSuffix(value, "…") {
		return ""
	}
	return value
}

func appendFilterable(values []string, value string) []string {
	if isBlank(value) {
		return values
	}
	return append(values, value)
}

// isBlank reports whether a tag or skill id has nothing that the index keeps. Most are cleared by their first letter.
func isBlank(value string) bool {
	return value == "" || (value[0] < 'a' || value[0] > 'z') && card.NormalizeTag(value) == ""
}
