package web

import (
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

type statusView struct {
	frame
	wire.AgentStatus
	// CanOpen is set where the agent's own page answers the caller.
	CanOpen bool
	Badge   badgeSnippet
}

func (s *site) status(r *request) error {
	status, err := s.Registry.Status(r.ctx(), r.caller, r.Param("id"))
	if err != nil {
		return err
	}
	page := &statusView{frame: frame{Title: "Status of the agent on " + status.Domain, Section: "publish"}, AgentStatus: status}
	switch agent, err := s.Registry.Agent(r.ctx(), r.caller, status.ID); {
	case err == nil:
		page.CanOpen = true
		if s.isPublic(agent) {
			page.Badge = s.badgeSnippet(agent.ID)
		}
	case !explain.Is(err, fault.NotFound):
		return err
	}
	return s.show(r, "status", page)
}

// isPublic reports whether anyone at all can see the agent.
func (s *site) isPublic(agent wire.Agent) bool {
	return agent.Status == wire.Listed && !agent.Private && !s.Registry.IsPrivate()
}
