package search

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Parts selects the members of a hit that cost most to decode.
type Parts uint8

const (
	// Basics are the members that are always decoded: all that are plain values, the tags and SkillIDs.
	Basics Parts = 0
	// Labels are the skills with their names, the provider's name, and the signature's status and key source.
	Labels Parts = 1 << iota
	// Access is how to call the agent: its interfaces, whether it streams, and its types of authentication.
	Access
)

// Decoded is a hit with some of its members.
type Decoded struct {
	wire.Hit
	// SkillIDs spare ARD the Skills, which would cost its search a tenth.
	SkillIDs []string
}

// Decode reads a hit in one pass over its summary, at a fraction of the cost of unmarshalling it.
// The result shares no memory with the summary.
func (h Hit) Decode(parts Parts) (hit Decoded) {
	hit.Score = h.Score
	hit.MatchedSkills = h.MatchedSkills
	for name, value := range gjson.ParseBytes(h.Summary).ForEach {
		decodeBasic(&hit, name.Str, value)
		if parts&Labels != 0 {
			decodeLabel(&hit.Agent, name.Str, value)
		}
		if parts&Access != 0 {
			decodeAccess(&hit.Agent, name.Str, value)
		}
	}
	return hit
}

func decodeBasic(a *Decoded, name string, value gjson.Result) {
	switch name {
	case "id":
		a.ID = value.Str
	case "status":
		a.Status = wire.Status(value.Str)
	case "domain":
		a.Domain = value.Str
	case "cardUrl":
		a.CardURL = value.Str
	case "identifier":
		a.Identifier = value.Str
	case "sha256":
		a.SHA256 = value.Str
	case "name":
		a.Name = value.Str
	case "description":
		a.Description = value.Str
	case "version":
		a.Version = value.Str
	case "tags":
		a.Tags = decodeStrings[string](value)
	case "curatorTags":
		a.CuratorTags = decodeStrings[string](value)
	case "skills":
		a.SkillIDs = make([]string, 0, strings.Count(value.Raw, `{"id":`))
		for _, skill := range value.ForEach {
			a.SkillIDs = append(a.SkillIDs, skill.Get("id").Str)
		}
	case "domainVerified":
		a.DomainVerified = value.Bool()
	case "health":
		a.Health = wire.Health(value.Str)
	case "changeWaiting":
		a.ChangeWaiting = value.Bool()
	case "behind":
		a.Behind = value.Bool()
	case "featured":
		a.Featured = value.Bool()
	case "private":
		a.Private = value.Bool()
	case "updatedAt":
		a.UpdatedAt = value.Time()
	}
}

func decodeLabel(a *wire.Agent, name string, value gjson.Result) {
	switch name {
	case "skills":
		a.Skills = make([]card.Skill, 0, strings.Count(value.Raw, `{"id":`))
		for _, skill := range value.ForEach {
			a.Skills = append(a.Skills, card.Skill{ID: skill.Get("id").Str, Name: skill.Get("name").Str})
		}
	case "provider":
		a.Provider.Organization = value.Get("organization").Str
	case "signature":
		a.Signature.Status = card.Verdict(value.Get("status").Str)
		a.Signature.KeySource = card.KeySource(value.Get("keySource").Str)
	}
}

func decodeAccess(a *wire.Agent, name string, value gjson.Result) {
	switch name {
	case "interfaces":
		for _, i := range value.ForEach {
			a.Interfaces = append(a.Interfaces, card.Interface{
				URL: i.Get("url").Str, Binding: i.Get("binding").Str, ProtocolVersion: i.Get("protocolVersion").Str, Tenant: i.Get("tenant").Str,
			})
		}
	case "capabilities":
		a.Capabilities.Streaming = value.Get("streaming").Bool()
	case "auth":
		a.Auth.Types = decodeStrings[card.AuthType](value.Get("types"))
	}
}

func decodeStrings[T ~string](list gjson.Result) []T {
	texts := make([]T, 0, strings.Count(list.Raw, `"`)/2)
	for _, value := range list.ForEach {
		texts = append(texts, T(value.Str))
	}
	return texts
}
