package ard

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

// The media types that are written.
const (
	AgentType    = manifest.AgentType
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
	Tags        []string `json:"tags,omitempty"`
	// Capabilities are the ids of skills.
	Capabilities []string `json:"capabilities,omitempty"`
	Queries      []string `json:"representativeQueries,omitzero"`
	UpdatedAt    string   `json:"updatedAt,omitzero"`
}

// CardURL returns where a client gets the listed card: from its publisher, unless it lies inside a manifest,
// may need credentials or a secret, or has been replaced there by one that was not accepted.
func CardURL(publicURL *url.URL, a *wire.Agent) string {
	isReplaced := a.ChangeWaiting || a.Behind
	isInline := strings.Contains(a.CardURL, "#")
	needsSecret := a.Private || strings.Contains(a.CardURL, card.MaskedSecret)
	if isReplaced || isInline || needsSecret {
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
		Identifier: IdentifierOf(a), DisplayName: cmp.Or(a.Name, a.Domain), Type: AgentType, URL: CardURL(s.PublicURL, a),
		Description: a.Description, Version: card.Plain(a.Version), Tags: a.Tags, Capabilities: skillIDs, Queries: queries,
		UpdatedAt: a.UpdatedAt.Format(time.RFC3339Nano),
	}
}

// completeEntry describes an agent in full.
func (s *server) completeEntry(a wire.Agent) entry {
	text := search.TextOf(a)
	var skillIDs []string
	for _, skill := range a.Skills {
		skillIDs = append(skillIDs, skill.ID)
	}
	a.Tags = slices.DeleteFunc(text.Tags, isBlank)
	return s.entryOf(&a, slices.DeleteFunc(skillIDs, isBlank), text.SampleQueries())
}

// hitEntry describes an agent from its summary.
func (s *server) hitEntry(hit search.Hit) entry {
	a := hit.Decode(search.Basics)
	a.Version = uncut(a.Version)
	for _, tag := range a.CuratorTags {
		if !slices.Contains(a.Tags, tag) {
			a.Tags = append(a.Tags, tag)
		}
	}
	a.Tags = slices.DeleteFunc(a.Tags, findsNothing)
	return s.entryOf(&a.Agent, slices.DeleteFunc(a.SkillIDs, findsNothing), hit.Queries)
}

// uncut drops a value that the summary shortened, as a filter on it would find nothing.
func uncut(value string) string {
	if strings.HasSuffix(value, "…") {
		return ""
	}
	return value
}

func findsNothing(value string) bool { return isBlank(uncut(value)) }

// isBlank reports whether a tag or skill id has nothing that the index keeps. Most are cleared by their first letter.
func isBlank(value string) bool {
	if value != "" && 'a' <= value[0] && value[0] <= 'z' {
		return false
	}
	return card.NormalizeTag(value) == ""
}
