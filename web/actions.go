package web

import (
	"github.com/agentdex-project/agentdex/client/wire"
)

// confirmations are named in the address that a form leads to, so no link can make a page say anything else.
var confirmations = map[string]string{
	"approve": "Approved.",
	"reject":  "Rejected. This card will not come back to the queue.",
	"suspend": "Suspended. The agent is unlisted until it is restored.",
	"restore": "Restored.",
	"delete":  "Deleted, with its history.",
	"delist":  "Delisted.",
	"curate":  "Saved.",
	"refresh": "Checked just now.",
	"block":   "Blocked.",
	"unblock": "Unblocked. Its agents have their earlier statuses again.",
}

// confirmation is not for the public, to whom a link could otherwise say that a listed agent is suspended.
func (r *request) confirmation() string {
	if !r.caller.Authenticated() {
		return ""
	}
	return confirmations[r.QueryParam("done")]
}

// finish goes back to the page of a form that worked.
func (r *request) finish(action string, err error) error {
	if err != nil {
		return err
	}
	return r.redirect(withParameter(localPath(r.field("next"), "/curate"), "done", action))
}

// act does what a button on an agent says. The registry decides whether the caller may.
func (s *site) act(r *request) (err error) {
	ctx, id, action, reason := r.ctx(), r.Param("id"), r.field("action"), r.field("reason")
	decision := wire.Decision{Action: wire.Action(action), SHA256: r.field("sha256"), Reason: reason}
	if decision.Action == wire.ActionCurate {
		decision.Curation = wire.Curation{Featured: new(r.field("featured") != ""), Tags: new(r.listField("tags")), Note: new(r.field("note"))}
	}
	_, err = s.Registry.Decide(ctx, r.caller, id, decision)
	return r.finish(action, err)
}

func (s *site) refresh(r *request) error {
	_, err := s.Registry.Refresh(r.ctx(), r.caller, r.Param("id"))
	return r.finish("refresh", err)
}

func (s *site) block(r *request) error {
	return r.finish("block", s.Registry.Block(r.ctx(), r.caller, r.field("domain"), r.field("reason")))
}

func (s *site) unblock(r *request) error {
	return r.finish("unblock", s.Registry.Unblock(r.ctx(), r.caller, r.field("domain")))
}
