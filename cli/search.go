package cli

import (
	"context"
	"strings"

	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

type searchCommand struct {
	Words []string  `arg:"" optional:"" help:"What the agent should do, in plain words."`
	Facet []string  `placeholder:"KEY" help:"Also count the results by these filters, such as tag or auth."`
	Sort  wire.Sort `default:"relevance" enum:"relevance,name,updated" help:"One of ${enum}."`
	pageFlags
	filterFlags `group:"filters"`
	registryFlags
}

func (c *searchCommand) Run(ctx context.Context, s *session) error {
	words := strings.Join(strings.Fields(strings.Join(c.Words, " ")), " ")
	params := client.SearchParams{Q: optional(words), Facet: c.Facet, Sort: &c.Sort, Limit: &c.Limit, Cursor: optional(c.Cursor)}
	return present(s, client.Read(s.Search(ctx, &params, c.addFilter)), view.SearchResult)
}

type tagsCommand struct {
	Prefix string `arg:"" optional:"" help:"Only the tags that start with this."`
	pageFlags
	registryFlags
}

func (c *tagsCommand) Run(ctx context.Context, s *session) error {
	params := client.ListTagsParams{Prefix: optional(c.Prefix), Limit: &c.Limit, Cursor: optional(c.Cursor)}
	return present(s, client.Read(s.ListTags(ctx, &params)), view.Tags)
}
