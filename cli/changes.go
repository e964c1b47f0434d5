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
