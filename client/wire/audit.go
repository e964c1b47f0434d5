package wire

import "time"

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
