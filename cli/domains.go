package cli

import (
	"context"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/verify"
)

// domainName is a host in its normal form, which is safe in a request's path.
type domainName string

// UnmarshalText is called by kong. It refuses a card's URL, as what follows applies to the whole host.
func (d *domainName) UnmarshalText(text []byte) error {
	target, err := card.ParseTarget(string(text))
	if err == nil && !target.IsDomain {
		return misusef("this applies to a whole host, not to one card: give %s", target.Host)
	}
	*d = domainName(target.Host)
	return err
}

type domainArgument struct {
	Domain domainName `arg:"" help:"A host, such as acme.com."`
}

func (a domainArgument) domain() string { return string(a.Domain) }

type blockCommand struct {
	domainArgument
	requiredReasonFlag
	registryFlags
}

func (c *blockCommand) Run(ctx context.Context, s *session) error {
	return s.confirm(client.Read(s.BlockDomain(ctx, c.domain(), client.RequiredReason{Reason: c.Reason})), "Blocked %s and its subdomains.", c.Domain)
}

type unblockCommand struct {
	domainArgument
	registryFlags
}

func (c *unblockCommand) Run(ctx context.Context, s *session) error {
	return s.confirm(client.Read(s.UnblockDomain(ctx, c.domain())), "Unblocked %s.", c.Domain)
}

type blocksCommand struct {
	cursorFlag
	registryFlags
}

func (c *blocksCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.ListBlocks(ctx, &client.ListBlocksParams{Cursor: optional(c.Cursor)})), view.Blocks)
}

type trustCommands struct {
	Add    trustAddCommand    `cmd:"" help:"Set the keys that are trusted for a host, in place of any before."`
	Remove trustRemoveCommand `cmd:"" help:"Stop trusting a host's keys."`
	List   trustListCommand   `cmd:"" help:"List the trusted keys."`
}

type trustAddCommand struct {
	domainArgument
	Keys    string `arg:"" help:"A file with a public key set or one public JWK, or - for standard input."`
	Require bool   `env:"AGENTDEX_TRUST_REQUIRE" help:"Accept only the host's cards that one of these keys signed."`
	registryFlags
}

func (c *trustAddCommand) Run(ctx context.Context, s *session) error {
	data, err := s.readSmall(c.Keys)
	if err != nil {
		return err
	}
	// The registry would refuse a private key too, but only after it had left this machine.
	keySet, err := verify.PublicKeySet(data)
	if err != nil {
		return misusef("%s: %w", inputName(c.Keys), err)
	}
	answer := client.Read(s.TrustKeys(ctx, c.domain(), client.TrustRequest{KeySet: keySet, Required: c.Require}))
	return present(s, answer, func(out *terminal.Printer, keys wire.TrustedKeys) {
		view.TrustedKeys(out, wire.TrustedKeysPage{TrustedKeys: []wire.TrustedKeys{keys}})
	})
}

type trustRemoveCommand struct {
	domainArgument
	registryFlags
}

func (c *trustRemoveCommand) Run(ctx context.Context, s *session) error {
	return s.confirm(client.Read(s.DistrustKeys(ctx, c.domain())), "No key is trusted for %s now.", c.Domain)
}

type trustListCommand struct {
	cursorFlag
	registryFlags
}

func (c *trustListCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.ListTrustedKeys(ctx, &client.ListTrustedKeysParams{Cursor: optional(c.Cursor)})), view.TrustedKeys)
}
