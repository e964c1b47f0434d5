package cli

import (
	"context"

	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

type reviewCommand struct {
	pageFlags
	registryFlags
}

func (c *reviewCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.ListReviews(ctx, &client.ListReviewsParams{Limit: &c.Limit, Cursor: optional(c.Cursor)})), view.Reviews)
}

type versionArguments struct {
	idArgument
	SHA256 string `arg:"" name:"sha256" help:"The hash of the version that you saw, as \"agentdex review\" prints it."`
}

type approveCommand struct {
	versionArguments
	reasonFlag
	registryFlags
}

func (c *approveCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.ApproveAgent(ctx, c.id(), client.Approval{SHA256: c.SHA256, Reason: c.Reason, Revision: c.Revision})), view.Outcome)
}

type rejectCommand struct {
	versionArguments
	requiredReasonFlag
	registryFlags
}

func (c *rejectCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.RejectAgent(ctx, c.id(), client.Rejection{SHA256: c.SHA256, Reason: c.Reason, Revision: c.Revision})), view.Outcome)
}

type suspendCommand struct {
	idArgument
	requiredReasonFlag
	registryFlags
}

func (c *suspendCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.SuspendAgent(ctx, c.id(), client.Suspension{Reason: c.Reason, Revision: c.Revision})), view.Outcome)
}

type reinstateCommand struct{ decisionArguments }

func (c *reinstateCommand) Run(ctx context.Context, s *session) error {
	return present(s, client.Read(s.RestoreAgent(ctx, c.id(), c.body())), view.Outcome)
}

type deleteCommand struct{ decisionArguments }

func (c *deleteCommand) Run(ctx context.Context, s *session) error {
	answer := client.Read(s.DeleteAgent(ctx, c.id(), &client.DeleteAgentParams{Reason: optional(c.Reason), Revision: c.Revision}))
	return s.confirm(answer, "Deleted %s and its history.", c.ID)
}

type curateCommand struct {
	idArgument
	Featured *bool   `negatable:"" env:"AGENTDEX_CURATE_FEATURED" help:"Feature it in the catalogue."`
	Tags     *string `env:"AGENTDEX_CURATE_TAGS" placeholder:"TAG,..." help:"Replace the curator's tags; \"\" removes them."`
	Note     *string `env:"AGENTDEX_CURATE_NOTE" placeholder:"TEXT" help:"Replace the curator's note; \"\" removes it."`
	Private  *bool   `negatable:"" env:"AGENTDEX_CURATE_PRIVATE" help:"Hide it from the public."`
	Groups   *string `env:"AGENTDEX_CURATE_GROUPS" placeholder:"GROUP,..." help:"Replace the groups that may see it, which makes it private."`
	registryFlags
}

func (c *curateCommand) Run(ctx context.Context, s *session) error {
	change := wire.Curation{Featured: c.Featured, Tags: splitNames(c.Tags), Note: c.Note, Private: c.Private, Groups: splitNames(c.Groups)}
	if change == (wire.Curation{}) {
		return misusef("name what to change: --featured, --tags, --note, --private or --groups")
	}
	change.Revision = c.Revision
	return present(s, client.Read(s.CurateAgent(ctx, c.id(), change)), view.Outcome)
}

// splitNames keeps a flag that was not given apart from one that empties a list.
func splitNames(flag *string) *[]string {
	if flag == nil {
		return nil
	}
	names := append([]string{}, wording.SplitList(*flag)...)
	return &names
}

type worklistCommand struct {
	List segment `arg:"" help:"waiting, failing, suspended, rejected, gone or delisted."`
	pageFlags
	registryFlags
}

func (c *worklistCommand) Run(ctx context.Context, s *session) error {
	params := client.GetWorklistParams{Limit: &c.Limit, Cursor: optional(c.Cursor)}
	return present(s, client.Read(s.GetWorklist(ctx, wire.Worklist(c.List), &params)), view.Worklist)
}

type auditCommand struct {
	Subject string `arg:"" optional:"" help:"Only what was done to this agent's id, domain, token's name or webhook's id."`
	pageFlags
	registryFlags
}

func (c *auditCommand) Run(ctx context.Context, s *session) error {
	params := client.ListAuditParams{Subject: optional(c.Subject), Limit: &c.Limit, Cursor: optional(c.Cursor)}
	return present(s, client.Read(s.ListAudit(ctx, &params)), view.Audit)
}
