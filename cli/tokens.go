package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

type whoamiCommand struct{ registryFlags }

func (*whoamiCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.WhoAmI(ctx)), view.Identity)
}

type tokenCommands struct {
	Create tokenCreateCommand `cmd:"" help:"Make a named token, and print it once."`
	List   tokenListCommand   `cmd:"" help:"List the named tokens."`
	Revoke tokenRevokeCommand `cmd:"" help:"End a token."`
}

type tokenCreateCommand struct {
	Name    string   `arg:"" help:"The name that the audit log will show."`
	Role    string   `required:"" env:"AGENTDEX_TOKEN_ROLE" placeholder:"ROLE" help:"reader, publisher, curator or admin."`
	Group   []string `env:"AGENTDEX_TOKEN_GROUP" help:"The groups whose private agents it may see."`
	Expires string   `env:"AGENTDEX_TOKEN_EXPIRES" placeholder:"WHEN" help:"When it ends: after 12h or 90d, on a date (UTC), or at an RFC 3339 time. By default, never."`
	registryFlags
}

func (c *tokenCreateCommand) Run(ctx context.Context, s *session) error {
	request := wire.TokenRequest{Name: c.Name, Role: c.Role, Groups: c.Group}
	if c.Expires != "" {
		end, err := parseExpiry(c.Expires, time.Now())
		if err != nil {
			return err
		}
		request.ExpiresAt = &end
	}
	return present(s, client.Read(s.CreateToken(ctx, request)), func(out *terminal.Printer, token wire.NewToken) {
		s.notes.Linef("Made the %s token %s.", token.Role, token.Name)
		s.printToken(out, token.Secret)
	})
}

// printToken leaves the token alone on standard output, where a shell can capture it.
func (s *session) printToken(out *terminal.Printer, token string) {
	s.notes.Linef("The token is shown this once. Use it as AGENTDEX_TOKEN:")
	out.Linef("%s", token)
}

func parseExpiry(text string, now time.Time) (time.Time, error) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, int(days)), nil
		}
	}
	if lifetime, err := time.ParseDuration(text); err == nil {
		return now.Add(lifetime), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if end, err := time.Parse(layout, text); err == nil {
			return end, nil
		}
	}
	return time.Time{}, misusef("--expires %q is neither a lifetime such as 12h or 90d nor a date such as 2030-12-31", text)
}

type tokenListCommand struct{ registryFlags }

func (*tokenListCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.ListTokens(ctx)), view.Tokens)
}

type tokenRevokeCommand struct {
	Name segment `arg:"" help:"The token's name."`
	registryFlags
}

func (c *tokenRevokeCommand) Run(ctx context.Context, s *session) error {
	return s.confirm(client.Read(s.RevokeToken(ctx, string(c.Name))), "Revoked the token %s.", c.Name)
}
