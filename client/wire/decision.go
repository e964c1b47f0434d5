package wire

import "time"

// Action is something that a caller can do to an agent.
type Action string

// The actions.
const (
	ActionApprove Action = "approve"
	ActionReject  Action = "reject"
	ActionSuspend Action = "suspend"
	ActionRestore Action = "restore"
	ActionCurate  Action = "curate"
	ActionDelete  Action = "delete"
	ActionDelist  Action = "delist"
	ActionRelist  Action = "relist"
	ActionRefresh Action = "refresh"
	ActionMove    Action = "move"
)

// Actions holds every action. All but the last two are decisions.
var Actions = []Action{
	ActionApprove, ActionReject, ActionSuspend, ActionRestore, ActionCurate, ActionDelete, ActionDelist, ActionRelist, ActionRefresh, ActionMove,
}

// Decision is what a curator or an owner decides about an agent.
type Decision struct {
	Action Action
	// Revision, where it is set, is the one that they saw. At any other the decision is refused.
	Revision *int
	// SHA256 names the version that is approved or rejected.
	SHA256   string
	Reason   string
	Curation Curation
}

// Curation changes what curators say of an agent. A nil field stays as it is.
type Curation struct {
	Featured *bool     `json:"featured,omitempty"`
	Tags     *[]string `json:"curatorTags,omitempty"`
	Note     *string   `json:"curatorNote,omitempty"`
	// Private is true by default where Groups names any.
	Private *bool     `json:"private,omitempty"`
	Groups  *[]string `json:"groups,omitempty"`
	// Revision is the Decision's, as the API takes it.
	Revision *int `json:"revision,omitempty"`
}

// MakesPublic reports whether it asks for the agent to be public.
func (c Curation) MakesPublic() bool { return c.Private != nil && !*c.Private }

// AuditEntry says who did what, when and why.
type AuditEntry struct {
	ID     int64     `json:"-"`
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	// Subject is an agent's id, a domain, a token's name or a webhook's id.
	Subject string `json:"subject"`
	Detail  string `json:"detail,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// AuditPage is one page of the audit log, newest first.
type AuditPage struct {
	Entries    []AuditEntry `json:"entries"`
	NextCursor string       `json:"nextCursor,omitempty"`
}
