package cli

import (
	"context"
	"errors"

	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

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

// idArgument names the agent of a decision, and the state of it that was seen.
type idArgument struct {
	ID       agentID `arg:"" help:"The agent's id."`
	Revision *int    `placeholder:"N" help:"The revision that review, show or status printed. If the agent has changed since, nothing is done."`
}

func (a idArgument) id() string { return string(a.ID) }

// decisionArguments are all that a decision with an optional reason takes.
type decisionArguments struct {
	idArgument
	reasonFlag
	registryFlags
}

func (a decisionArguments) body() client.OptionalReason {
	return client.OptionalReason{Reason: a.Reason, Revision: a.Revision}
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
