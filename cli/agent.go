package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

func isAddress(argument string) bool { return strings.ContainsAny(argument, ".:/。") }

// agentID is for the commands that change an agent. A domain will not do there, as it may
// have a listed agent beside the waiting one that was meant.
type agentID string

// Validate is called by kong.
func (id agentID) Validate() error {
	if id == "" || isAddress(string(id)) {
		return errors.New(`give the agent's id, which "agentdex search --domain HOST" or "agentdex review" shows`)
	}
	return nil
}

type idArgument struct {
	ID agentID `arg:"" help:"The agent's id."`
}

func (a idArgument) id() string { return string(a.ID) }

type agentArgument struct {
	Agent segment `arg:"" help:"An agent's id, or the domain or card URL of a listed one."`
}

func (a agentArgument) resolve(ctx context.Context, s *session) (id string, err error) {
	if !isAddress(string(a.Agent)) {
		return string(a.Agent), nil
	}
	target, err := card.ParseTarget(string(a.Agent))
	if err != nil {
		return "", Misuse(err)
	}
	var choices []string
	for page, err := range s.agentPages(ctx, &filterFlags{Domain: []string{target.Host}}) {
		if err != nil {
			return "", err
		}
		for _, agent := range page {
			if listed, err := card.ParseTarget(agent.CardURL); target.IsDomain || err == nil && listed.Identity() == target.Identity() {
				id, choices = agent.ID, append(choices, card.Plain(agent.ID+" "+agent.CardURL+" "+agent.Name))
			}
		}
	}
	switch len(choices) {
	case 0:
		return "", fmt.Errorf("no agent is listed at %s. An unlisted one is found by its id, which registering it again prints", a.Agent)
	case 1:
		return id, nil
	default:
		return "", fmt.Errorf("%s has %d agents; name one by its id or its card's URL:\n%s", target.Host, len(choices), strings.Join(choices, "\n"))
	}
}

// agentPages yields every listed agent that meets a filter, and ends after an error.
func (s *session) agentPages(ctx context.Context, filter *filterFlags) iter.Seq2[[]wire.Agent, error] {
	return func(yield func([]wire.Agent, error) bool) {
		for cursor := ""; ; {
			var page wire.AgentPage
			params := client.ListAgentsParams{Limit: new(wire.MaxLimit), Cursor: optional(cursor)}
			err := client.Read(s.ListAgents(ctx, &params, filter.addFilter)).Decode(&page)
			if cursor = page.NextCursor; !yield(page.Agents, err) || err != nil || cursor == "" {
				return
			}
		}
	}
}

type showCommand struct {
	agentArgument
	Card   bool   `env:"AGENTDEX_SHOW_CARD" help:"Print the card as its host served it."`
	SHA256 string `name:"sha256" env:"AGENTDEX_SHOW_SHA256" placeholder:"HASH" help:"Print the card of this version."`
	registryFlags
}

func (c *showCommand) Run(ctx context.Context, s *session) error {
	id, err := c.resolve(ctx, s)
	if err != nil {
		return err
	}
	if !c.Card && c.SHA256 == "" {
		return present(s, client.Read(s.GetAgent(ctx, id)), view.Agent)
	}
	answer := client.Read(s.GetCard(ctx, id, &client.GetCardParams{SHA256: optional(c.SHA256)}))
	if answer.Err != nil {
		return answer.Err
	}
	return s.out.Document(answer.Body)
}

type versionsCommand struct {
	agentArgument
	Number *int `arg:"" optional:"" help:"Show this version alone, with its changes whole."`
	cursorFlag
	registryFlags
}

func (c *versionsCommand) Run(ctx context.Context, s *session) error {
	id, err := c.resolve(ctx, s)
	if err != nil {
		return err
	}
	if c.Number != nil {
		return present(s, client.Read(s.GetVersion(ctx, id, *c.Number)), view.Version)
	}
	return present(s, client.Read(s.ListVersions(ctx, id, &client.ListVersionsParams{Cursor: optional(c.Cursor)})), view.Versions)
}

type statusCommand struct {
	agentArgument
	registryFlags
}

func (c *statusCommand) Run(ctx context.Context, s *session) error {
	id, err := c.resolve(ctx, s)
	if err != nil {
		return err
	}
	return present(s, client.Read(s.GetStatus(ctx, id)), view.Status)
}

type refreshCommand struct {
	agentArgument
	registryFlags
}

// Run fails where the fetch did, which the registry reports inside a successful answer.
func (c *refreshCommand) Run(ctx context.Context, s *session) error {
	id, err := c.resolve(ctx, s)
	if err != nil {
		return err
	}
	answer := client.Read(s.RefreshAgent(ctx, id))
	var agent wire.Agent
	if err := answer.Decode(&agent); err != nil {
		return err
	}
	err = present(s, answer, func(out *terminal.Printer, agent wire.Agent) {
		view.Outcome(out, agent)
		view.LastCheck(out, agent.Crawl)
	})
	if err == nil && agent.Crawl != nil && len(agent.Crawl.Problem) > 0 {
		return errReported
	}
	return err
}
