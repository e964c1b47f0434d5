package ard

import (
	"context"
	"errors"
	"strings"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/search"
)

// escapedSuffix ends a publisher that stands for a host outside ARD's grammar. No real domain ends in it.
const escapedSuffix = ".invalid"

var (
	escapeHost   = strings.NewReplacer("-", "--", ":", "-c", "_", "-u")
	unescapeHost = strings.NewReplacer("--", "-", "-c", ":", "-u", "_")
)

// Identifier returns the URN that the registry issues to the agent with an id on a domain.
func Identifier(domain, id string) string { return "urn:air:" + publisherOf(domain) + ":" + id }

// IdentifierOf returns the identifier that an agent's publisher gave it, or else the registry's.
func IdentifierOf(a *wire.Agent) string {
	if a.Identifier != "" {
		return a.Identifier
	}
	return Identifier(a.Domain, a.ID)
}

// errNoEntry is for an agent that is unknown, unlisted or hidden from the caller.
var errNoEntry = fault.Errorf(fault.NotFound, "there is no entry, and no agent, with this identifier or id; take one from a search")

// Find returns the listed agent that has an id, an identifier that the registry issued, or one from its publisher.
// The registry's come first, so that no publisher can take one over.
func Find(ctx context.Context, r *registry.Registry, caller auth.Caller, name string) (wire.Agent, error) {
	identifier, _ := manifest.ParseIdentifier(name)
	id := identifier[strings.LastIndexByte(identifier, ':')+1:]
	agent, err := listedAgent(ctx, r, caller, id)
	switch {
	case !manifest.IsIdentifier(identifier):
		return agent, err
	case err == nil && Identifier(agent.Domain, agent.ID) == identifier:
		return agent, nil
	case err != nil && !errors.Is(err, errNoEntry):
		return wire.Agent{}, err
	}
	found, err := r.Search(caller, search.Query{Filter: search.Filter{{search.NewTerm(search.KeyIdentifier, identifier)}}, Limit: 1})
	if err != nil {
		return wire.Agent{}, err
	}
	if len(found.Hits) == 0 {
		return wire.Agent{}, errNoEntry
	}
	return listedAgent(ctx, r, caller, found.Hits[0].Decode(search.Basics).ID)
}

func listedAgent(ctx context.Context, r *registry.Registry, caller auth.Caller, id string) (wire.Agent, error) {
	agent, err := r.Agent(ctx, caller, id)
	if err != nil && !explain.Is(err, fault.NotFound) {
		return wire.Agent{}, err
	}
	// A curator can read unlisted agents, but those are no entries.
	if agent.Status != wire.Listed {
		return wire.Agent{}, errNoEntry
	}
	return agent, nil
}

// publisherOf escapes IPv6 addresses and names with underscores.
func publisherOf(domain string) string {
	if strings.ContainsAny(domain, ":_") {
		return escapeHost.Replace(domain) + escapedSuffix
	}
	return domain
}

// domainOf undoes publisherOf.
func domainOf(publisher string) string {
	if escaped, ok := strings.CutSuffix(publisher, escapedSuffix); ok {
		if domain := unescapeHost.Replace(escaped); publisherOf(domain) == publisher {
			return domain
		}
	}
	return publisher
}
