package cli

import (
	"context"

	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/cli/remote"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/cli/view"
)

type proveCommand struct {
	domainArgument
	Secret string `env:"AGENTDEX_PROOF_SECRET" placeholder:"SECRET" help:"Finish the proof that printed this secret."`
	registryFlags
}

func (c *proveCommand) Run(ctx context.Context, s *session) error {
	if c.Secret == "" {
		return present(s, remote.Read(s.StartProof(ctx, rest.ProofRequest{Domain: c.domain()})), view.Challenge)
	}
	answer := remote.Read(s.VerifyProof(ctx, rest.ProofClaim{Domain: c.domain(), Secret: c.Secret}))
	return present(s, answer, func(out *terminal.Printer, owner rest.Ownership) {
		s.notes.Linef("Proved %s by %s. Leave the proof in place: it is checked again.", owner.Domain, owner.Method)
		s.printToken(out, owner.Token)
	})
}

type delistCommand struct {
	idArgument
	reasonFlag
	registryFlags
}

func (c *delistCommand) Run(ctx context.Context, s *session) error {
	return present(s, remote.Read(s.DelistAgent(ctx, c.id(), rest.OptionalReason{Reason: c.Reason})), view.Outcome)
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
	var params rest.MoveAgentParams
	if token != "" {
		params.TargetAuthorization = new("Bearer " + token)
	}
	return present(s, remote.Read(s.MoveAgent(ctx, c.id(), &params, rest.MoveRequest{URL: c.Target})), view.Outcome)
}
