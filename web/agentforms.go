package web

import (
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// forms is what the forms on one agent hold.
type forms struct {
	ID       string
	Revision int
	actions  []wire.Action
	// Next is the page that they lead back to.
	Next, FormToken string
	// Saved is what curators have said of the agent, and Curation what the form for that holds.
	Saved, Curation curation

	// Refused is the action of a form that has come back. It had TypedReason or TypedURL.
	Refused               wire.Action
	TypedReason, TypedURL string
}

type curation struct {
	Featured   bool
	Tags, Note string
}

func newForms(r *request, agent wire.Agent, next string) forms {
	saved := curation{Featured: agent.Featured, Tags: strings.Join(agent.CuratorTags, ", "), Note: agent.CuratorNote}
	return forms{ID: agent.ID, Revision: agent.Revision, actions: agent.Actions, Next: next, FormToken: r.formToken(), Saved: saved, Curation: saved}
}

// keepTyped fills the refused form in again, without any secret.
func (f *forms) keepTyped(r *request, refused wire.Action) {
	f.Refused = refused
	f.Next = r.next(f.Next)
	f.TypedReason = card.Mask(r.field("reason"))
	if address := r.field("url"); !card.AddressHoldsSecret(address) {
		f.TypedURL = card.Mask(address)
	}
	if refused != wire.ActionCurate {
		return
	}
	// A field that was left as it was shown takes what is saved now, so that sending it again undoes nobody's work.
	wasEdited := func(name string) bool { return r.field(name) != r.field("shown-"+name) }
	if wasEdited("featured") {
		f.Curation.Featured = r.field("featured") != ""
	}
	if wasEdited("tags") {
		f.Curation.Tags = card.Mask(r.field("tags"))
	}
	if wasEdited("note") {
		f.Curation.Note = card.Mask(r.field("note"))
	}
}

// Allows reports whether the caller can take an action now.
func (f forms) Allows(action wire.Action) bool { return slices.Contains(f.actions, action) }

// Manages reports whether the caller can do more than anyone can.
func (f forms) Manages() bool {
	return slices.ContainsFunc(f.actions, func(action wire.Action) bool { return action != wire.ActionRefresh })
}

// ResumesInPanel reports whether the refused form is one of the panel of actions, and can be sent again.
func (f forms) ResumesInPanel() bool {
	return f.Allows(f.Refused) && f.Refused != wire.ActionApprove && f.Refused != wire.ActionReject
}

// Reason returns what was typed as the reason for any of these actions.
func (f forms) Reason(actions ...wire.Action) string {
	if slices.Contains(actions, f.Refused) {
		return f.TypedReason
	}
	return ""
}
