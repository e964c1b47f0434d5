package cli

import (
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

func isAddress(argument string) bool { return strings.ContainsAny(argument, ".:/。") }

type agentArgument struct {
	Agent segment `arg:"" help:"An agent's id, or the domain or card URL of a listed one."`
}

// resolve returns the id of the one agent that the argument names.
func (a agentArgument) resolve(ctx context.Context, s *session) (string, error) {
	typed := string(a.Agent)
	if !isAddress(typed) {
		return typed, nil
	}
	target, err := card.ParseTarget(typed)
	if err != nil {
		return "", Misuse(err)
	}
	for _, host := range withWWWSibling(target.Host) {
		agents, err := s.agentsOn(ctx, host)
		if err != nil {
			return "", err
		}
		switch found := bestMatches(agents, typed, target); len(found) {
		case 0:
		case 1:
			return found[0].ID, nil
		default:
			return "", ambiguous(host, found)
		}
	}
	return "", fmt.Errorf("no agent is listed at %s. An unlisted one is found by its id, which registering it again prints", typed)
}

func ambiguous(host string, agents []wire.Agent) error {
	var choices strings.Builder
	for _, agent := range agents {
		choices.WriteString("\n" + card.Plain(agent.ID+" "+agent.CardURL+" "+agent.Name))
	}
	return fmt.Errorf("%s has %d agents; name one by its id or its card's URL:%s", host, len(agents), &choices)
}

// withWWWSibling adds the name with "www." put in or taken out, as an agent that both serve is listed under one.
func withWWWSibling(host string) []string {
	if _, err := netip.ParseAddr(host); err == nil {
		return []string{host}
	}
	if apex, ok := strings.CutPrefix(host, "www."); ok {
		return []string{host, apex}
	}
	return []string{host, "www." + host}
}

// agentsOn returns every listed agent of a host.
func (s *session) agentsOn(ctx context.Context, host string) (agents []wire.Agent, err error) {
	filter := filterFlags{Domain: []string{host}}
	params := client.ListAgentsParams{Limit: new(wire.MaxLimit)}
	for {
		var page wire.AgentPage
		if err := client.Read(s.ListAgents(ctx, &params, filter.addFilter)).Decode(&page); err != nil {
			return nil, err
		}
		agents = append(agents, page.Agents...)
		if page.NextCursor == "" {
			return agents, nil
		}
		params.Cursor = &page.NextCursor
	}
}

var namesPort = regexp.MustCompile(`[^:]:\d+\b`)

// bestMatches returns those agents of one host that pass the strictest test that any passes.
func bestMatches(agents []wire.Agent, typed string, target card.Target) []wire.Agent {
	if exact := slices.IndexFunc(agents, func(agent wire.Agent) bool { return agent.CardURL == typed }); exact >= 0 {
		return agents[exact : exact+1]
	}
	want := placeOf(typed, target)
	tests := []func(place) bool{
		func(p place) bool { return p == want },
		func(p place) bool { return p.port == want.port && p.path == want.path && p.entry == want.entry },
		func(p place) bool {
			return p.port == want.port && p.path == want.path && (p.entry == "" || want.entry == "")
		},
		// An endpoint registers the card that is served beneath it.
		func(p place) bool { return p.port == want.port && p.path == want.path+card.WellKnownPath },
	}
	if target.IsDomain {
		tests = []func(place) bool{
			func(p place) bool { return p.port == want.port },
			func(place) bool { return !namesPort.MatchString(typed) },
		}
	}
	for _, test := range tests {
		found := slices.DeleteFunc(slices.Clone(agents), func(agent wire.Agent) bool {
			listed, err := card.ParseStoredTarget(agent.CardURL)
			return err != nil || !test(placeOf(agent.CardURL, listed))
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// place is where on its host a card is, the same for every spelling.
type place struct {
	scheme, port string
	// path includes the query, and entry is an inline agent's identifier in its manifest.
	path, entry string
}

func placeOf(address string, target card.Target) place {
	return place{
		scheme: target.URL.Scheme,
		port:   target.URL.Port(),
		path:   strings.TrimPrefix(target.Identity(), target.URL.Scheme+"://"+target.URL.Host),
		entry:  card.EntryOf(address),
	}
}
