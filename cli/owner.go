package cli

import (
	"context"

	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

type proveCommand struct {
	domainArgument
	Secret string `env:"AGENTDEX_PROOF_SECRET" placeholder:"SECRET" help:"Finish the proof that printed this secret."`
	registryFlags
}

func (c *proveCommand) Run(ctx context.Context, s *session) error {
	if c.Secret == "" {
		return present(s, client.Read(s.StartProof(ctx, client.ProofRequest{Domain: c.domain()})), view.Challenge)
	}
	answer := client.Read(s.VerifyProof(ctx, client.ProofClaim{Domain: c.domain(), Secret: c.Secret}))
	return present(s, answer, func(out *terminal.Printer, owner wire.Ownership) {
		s.notes.Linef("Proved %s by %s. Leave the proof in place: it is checked again.", owner.Domain, owner.Method)
		s.printToken(out, owner.Token)
	})
}

type delistCommand struct{ decisionArguments }

func (c *delistCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.DelistAgent(ctx, c.id(), c.body())), view.Outcome)
}

type relistCommand struct{ decisionArguments }

func (c *relistCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.RelistAgent(ctx, c.id(), c.body())), view.Outcome)
}

type moveCommand struct {
	idArgument
	Target      string `arg:"" help:"The domain or the card URL that serves it now."`
	TargetToken string `placeholder:"TOKEN" help:"The owner's token for the new domain. A curator needs none."`
	registryFlags
}

func (c *moveCommand) Run(ctx context.Context, s *session) error {
	token, err := bearerToken("--target-token", c.TargetToken)
	if err != nil {
		return err
	}
	var params client.MoveAgentParams
	if token != "" {
		params.TargetAuthorization = new("Bearer " + token)
	}
	return present(s, client.Read(s.MoveAgent(ctx, c.id(), &params, client.MoveRequest{URL: c.Target, Revision: c.Revision})), view.Outcome)
}
