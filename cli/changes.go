package cli

import (
	"context"
	"encoding/json"

	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

// followSeconds stays under the idle limit of common proxies.
const followSeconds = 25

type changesCommand struct {
	Cursor      string `env:"AGENTDEX_CHANGES_CURSOR" placeholder:"CURSOR" help:"Start after this cursor, or at \"latest\". By default, at the oldest change that is kept."`
	Follow      bool   `short:"f" help:"Keep waiting for changes, until interrupted."`
	filterFlags `group:"filters"`
	registryFlags
}

func (c *changesCommand) Run(ctx context.Context, s *session) error {
	err := c.read(ctx, s)
	if c.Cursor != "" && c.Cursor != wire.LatestCursor {
		s.notes.Linef("To go on from here, add --cursor=%s", c.Cursor)
	}
	if c.Follow && ctx.Err() != nil {
		return s.out.Err()
	}
	return err
}

// read moves c.Cursor past what it has printed.
func (c *changesCommand) read(ctx context.Context, s *session) error {
	for {
		params := client.ListChangesParams{Limit: new(wire.MaxLimit), Cursor: optional(c.Cursor)}
		// Until "latest" has become a cursor, an interruption would leave nothing to go on from.
		if c.Follow && c.Cursor != wire.LatestCursor {
			params.Wait = new(followSeconds)
		}
		var page wire.ChangePage
		if err := client.Read(s.ListChanges(ctx, &params, c.addFilter)).Decode(&page); err != nil {
			return err
		}
		for _, change := range page.Changes {
			if err := s.printChange(change); err != nil {
				return err
			}
		}
		c.Cursor = page.NextCursor
		if !page.More && !c.Follow {
			return nil
		}
	}
}

func (s *session) printChange(change wire.Change) error {
	if !s.json {
		view.Change(s.out, change)
		return s.out.Err()
	}
	line, err := json.Marshal(change)
	if err != nil {
		return err
	}
	return s.out.JSONLine(line)
}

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
