package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// noRevision is never an agent's, so a form that names none is stale.
const noRevision = -1

var errNoRevision = fault.Errorf(fault.Conflict, "the form does not say what it showed, so nothing was done: check what this page shows now, and send it again")

// revision returns the revision of the agent that the form showed.
func (r *request) revision() *int {
	revision, err := strconv.Atoi(r.field("revision"))
	if err != nil {
		return new(noRevision)
	}
	return &revision
}

// decide does what a button on an agent says. The registry decides whether the caller may.
func (s *site) decide(r *request) error {
	decision := wire.Decision{
		Action:   wire.Action(r.field("action")),
		Revision: r.revision(),
		SHA256:   r.field("sha256"),
		Reason:   r.field("reason"),
	}
	if decision.Action == wire.ActionCurate {
		decision.Curation = wire.Curation{Featured: new(r.field("featured") != ""), Tags: new(r.listField("tags")), Note: new(r.field("note"))}
	}
	_, err := s.Registry.Decide(r.ctx(), r.caller, r.Param("id"), decision)
	if decision.Action == wire.ActionDelete && err != nil && explain.Error(err).Kind == fault.NotFound {
		err = nil // a double click
	}
	return s.finish(r, decision.Action, err)
}

func (s *site) move(r *request) error {
	var targetOwner auth.Caller
	if token := r.field("targetToken"); token != "" {
		var err error
		targetOwner, err = s.Gate.IdentifyToken(r.ctx(), r.Request().RemoteAddr, r.Request().Header, token)
		if err != nil && explain.Error(err).Kind == fault.Unauthenticated {
			err = fault.Errorf(fault.Invalid, "the token for the new domain is wrong, or has ended: prove that domain again")
		}
		if err != nil {
			return s.finish(r, wire.ActionMove, err)
		}
	}
	_, err := s.Registry.Move(r.ctx(), r.caller, targetOwner, r.Param("id"), r.field("url"), r.revision())
	return s.finish(r, wire.ActionMove, err)
}

func (s *site) refresh(r *request) error {
	agent, err := s.Registry.Refresh(r.ctx(), r.caller, r.Param("id"))
	if err != nil {
		return err
	}
	next := r.next(agentURL(agent.ID))
	if len(agent.Actions) == 0 {
		next = statusURL(agent.ID) // the fetch has unlisted it, and the caller can no longer open it
	}
	return s.redirectWithNotice(r, next, fetchNotice(agent))
}

// finish goes back to the page of a form that worked. One that can be put right comes back on the agent's page as it now is.
func (s *site) finish(r *request, action wire.Action, refusal error) error {
	if refusal == nil && action == wire.ActionDelete {
		return s.redirectWithNotice(r, "/curate", string(action))
	}
	if refusal == nil {
		return s.redirectWithNotice(r, r.next(agentURL(r.Param("id"))), string(action))
	}
	kind := explain.Error(refusal).Kind
	if kind != fault.Conflict && kind != fault.Invalid && kind != fault.Refused {
		return refusal
	}
	if kind == fault.Conflict && *r.revision() == noRevision {
		refusal = errNoRevision
	}
	page, err := s.agentView(r, action)
	if err != nil {
		return refusal
	}
	return s.showRefused(r, "agent", page, refusal)
}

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
