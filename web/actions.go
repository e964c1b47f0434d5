package web

import (
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// confirmations are named in the address that a form leads to, so no link can make a page say anything else.
var confirmations = map[string]string{
	"approve": "Approved.",
	"reject":  "Rejected. This card will not come back to the queue.",
	"suspend": "Suspended. The agent is off show until it is restored.",
	"restore": "Restored.",
	"delete":  "Deleted, with its history.",
	"delist":  "Delisted.",
	"curate":  "Saved.",
	"refresh": "Checked just now.",
	"block":   "Blocked.",
	"unblock": "Unblocked. Its agents stand as they did before.",
}

// confirmation is not for the public, to whom a link could otherwise say that a listed agent is suspended.
func (v *visit) confirmation() string {
	if !v.caller.Authenticated() {
		return ""
	}
	return confirmations[v.QueryParam("done")]
}

// finish goes back to the page of a form that worked.
func (v *visit) finish(action string, err error) error {
	if err != nil {
		return err
	}
	return v.redirect(withParameter(localPath(v.field("next"), "/curate"), "done", action))
}

// act does what a button on an agent says. The registry decides whether the caller may.
func (s *site) act(v *visit) (err error) {
	ctx, id, action, reason := v.ctx(), v.Param("id"), v.field("action"), v.field("reason")
	switch action {
	case "approve":
		_, err = s.Registry.Approve(ctx, v.caller, id, v.field("sha256"), reason)
	case "reject":
		_, err = s.Registry.Reject(ctx, v.caller, id, v.field("sha256"), reason)
	case "suspend":
		_, err = s.Registry.Suspend(ctx, v.caller, id, reason)
	case "restore":
		_, err = s.Registry.Restore(ctx, v.caller, id, reason)
	case "delist":
		_, err = s.Registry.Delist(ctx, v.caller, id, reason)
	case "delete":
		err = s.Registry.Delete(ctx, v.caller, id, reason)
	case "curate":
		change := wire.Curation{Featured: new(v.field("featured") != ""), Tags: new(v.listField("tags")), Note: new(v.field("note"))}
		_, err = s.Registry.Curate(ctx, v.caller, id, change)
	default:
		err = fault.Errorf(fault.Invalid, "the form names no action: press one of its buttons")
	}
	return v.finish(action, err)
}

func (s *site) refresh(v *visit) error {
	_, err := s.Registry.Refresh(v.ctx(), v.caller, v.Param("id"))
	return v.finish("refresh", err)
}

func (s *site) block(v *visit) error {
	return v.finish("block", s.Registry.Block(v.ctx(), v.caller, v.field("domain"), v.field("reason")))
}

func (s *site) unblock(v *visit) error {
	return v.finish("unblock", s.Registry.Unblock(v.ctx(), v.caller, v.field("domain")))
}
