package finder

import (
	"cmp"
	"slices"

	"github.com/agentdex-project/agentdex/api/ard"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Agent is an ARD entry, as ARD asks of its wrappers, together with what it takes to choose and call the agent.
type Agent struct {
	ID          string   `json:"id"`
	Identifier  string   `json:"identifier" jsonschema:"The agent's ARD identifier."`
	DisplayName string   `json:"displayName"`
	Type        string   `json:"type"`
	URL         string   `json:"url" jsonschema:"Where to get the agent's card."`
	Description string   `json:"description,omitempty"`
	Version     string   `json:"version,omitempty"`
	Tags        []string `json:"tags,omitempty"`

	Domain         string     `json:"domain" jsonschema:"The host that serves the card."`
	Provider       string     `json:"provider,omitempty" jsonschema:"Who the card claims runs the agent. Nothing checks the claim."`
	Skills         []Skill    `json:"skills,omitempty" jsonschema:"The first few, those that match first. The card has them all."`
	Interfaces     []Endpoint `json:"interfaces,omitempty" jsonschema:"Where to call the agent, preferred first."`
	InputModes     []string   `json:"inputModes,omitempty"`
	OutputModes    []string   `json:"outputModes,omitempty"`
	Streaming      bool       `json:"streaming,omitempty"`
	Auth           []string   `json:"auth,omitempty" jsonschema:"The kinds of authentication that the agent accepts."`
	Signature      string     `json:"signature" jsonschema:"The registry's verdict on the card's signature. It says nothing of the agent's conduct."`
	DomainVerified bool       `json:"domainVerified" jsonschema:"Whether the publisher proved control of the domain."`
	Health         string     `json:"health" jsonschema:"What the registry's last probe of the endpoint showed."`
	RegistryURL    string     `json:"registryCardUrl" jsonschema:"The registry's copy of the card, as it was accepted."`
}

// Skill is one thing that an agent does.
type Skill struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Examples    []string `json:"examples,omitempty"`
}

// Endpoint is one way to reach an agent.
type Endpoint struct {
	URL             string `json:"url"`
	Binding         string `json:"binding"`
	ProtocolVersion string `json:"protocolVersion"`
	Tenant          string `json:"tenant,omitempty"`
}

// Lengths, in characters.
const (
	labelRunes    = 60
	nameRunes     = 100
	sentenceRunes = 200
	addressRunes  = 300
)

// bounds says how much of an agent is shown.
type bounds struct{ descriptionRunes, tags, skills, endpoints int }

var (
	inList   = bounds{descriptionRunes: sentenceRunes, tags: 6, skills: 3, endpoints: 2}
	inDetail = bounds{descriptionRunes: 1000, tags: 20, skills: 15, endpoints: 6}
)

const (
	examplesPerSkill = 2
	maxModes         = 8
)

func (f Finder) describe(a *wire.Agent, most bounds) Agent {
	label := func(text string) string { return clean(text, labelRunes) }
	sentence := func(text string) string { return clean(text, sentenceRunes) }
	// An address that had to be cut or cleared would be another address, so it is left out.
	callable := slices.DeleteFunc(a.Interfaces, func(i card.Interface) bool { return !isClean(i.URL) || !isClean(i.Tenant) })
	copyURL := ard.CopyURL(f.PublicURL, a.ID)
	cardURL := ard.CardURL(f.PublicURL, a)
	if !isClean(cardURL) {
		cardURL = copyURL
	}
	return Agent{
		ID: a.ID, Identifier: ard.IdentifierOf(a), DisplayName: cmp.Or(clean(a.Name, nameRunes), a.Domain), Type: ard.AgentType,
		URL: cardURL, RegistryURL: copyURL, Domain: a.Domain,
		Description: clean(a.Description, most.descriptionRunes), Version: label(a.Version), Provider: label(a.Provider.Organization),
		Tags: showFirst(a.Tags, most.tags, label),
		Skills: showFirst(a.Skills, most.skills, func(s card.Skill) Skill {
			return Skill{label(s.ID), label(s.Name), sentence(s.Description), showFirst(s.Examples, examplesPerSkill, sentence)}
		}),
		Interfaces: showFirst(callable, most.endpoints, func(i card.Interface) Endpoint {
			return Endpoint{i.URL, label(i.Binding), label(i.ProtocolVersion), i.Tenant}
		}),
		InputModes: showFirst(a.InputModes, maxModes, label), OutputModes: showFirst(a.OutputModes, maxModes, label),
		Streaming: a.Capabilities.Streaming, Auth: showFirst(a.Auth.Types, len(a.Auth.Types), func(t card.AuthType) string { return string(t) }),
		Signature: string(a.Signature.Status), DomainVerified: a.DomainVerified, Health: string(a.Health),
	}
}

func clean(text string, runes int) string { return card.Cut(card.Plain(text), runes) }

func isClean(address string) bool { return address == clean(address, addressRunes) }

// showFirst converts the first few items. It never returns nil.
func showFirst[T, Shown any](items []T, most int, show func(T) Shown) []Shown {
	shown := make([]Shown, min(len(items), most))
	for i := range shown {
		shown[i] = show(items[i])
	}
	return shown
}
