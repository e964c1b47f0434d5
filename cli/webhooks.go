package cli

import (
	"context"

	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

type webhookCommands struct {
	Add    webhookAddCommand    `cmd:"" help:"Send changes to a URL from now on, and print the signing secret once."`
	List   webhookListCommand   `cmd:"" help:"List the webhooks, and how delivery is going."`
	Adopt  webhookAdoptCommand  `cmd:"" help:"Take over a webhook, so that one that is paused goes on."`
	Remove webhookRemoveCommand `cmd:"" help:"Stop sending changes to a webhook."`
}

type webhookAddCommand struct {
	URL         string   `arg:"" help:"Where to send the changes."`
	Group       []string `env:"AGENTDEX_WEBHOOK_GROUP" help:"The groups whose private agents it also hears of."`
	filterFlags `group:"filters"`
	registryFlags
}

func (c *webhookAddCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.CreateWebhook(ctx, wire.WebhookRequest{URL: c.URL, Filter: c.query(), Groups: c.Group})), view.NewWebhook)
}

type webhookListCommand struct{ registryFlags }

func (*webhookListCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.ListWebhooks(ctx)), view.Webhooks)
}

type webhookAdoptCommand struct {
	ID segment `arg:"" help:"The webhook's id."`
	registryFlags
}

func (c *webhookAdoptCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.AdoptWebhook(ctx, string(c.ID))), view.AdoptedWebhook)
}

type webhookRemoveCommand struct {
	ID segment `arg:"" help:"The webhook's id."`
	registryFlags
}

func (c *webhookRemoveCommand) Run(ctx context.Context, s *session) error {
	return s.confirm(client.Read(s.DeleteWebhook(ctx, string(c.ID))), "Removed the webhook %s.", c.ID)
}
