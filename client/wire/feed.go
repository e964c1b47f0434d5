package wire

import "time"

const (
	// MaxWait is the longest that a reader of the feed can wait for a change.
	MaxWait = time.Minute
	// LatestCursor starts reading at the end of the feed.
	LatestCursor = "latest"
)

// ChangeType says what a change means to one reader.
type ChangeType string

// The types of change. An agent that starts or stops meeting the reader's filter is added or removed.
const (
	Added   ChangeType = "added"
	Updated ChangeType = "updated"
	Removed ChangeType = "removed"
)

// Change is one entry of the feed.
type Change struct {
	Type    ChangeType `json:"type"`
	AgentID string     `json:"agentId"`
	// SHA256 is that of the accepted card, and is left out of a removal.
	SHA256 string    `json:"sha256,omitempty"`
	At     time.Time `json:"at"`
	// Cursor goes on reading after this change.
	Cursor string `json:"cursor"`
}

// ChangePage is the next part of the feed. NextCursor is always set.
type ChangePage struct {
	Changes    []Change `json:"changes"`
	NextCursor string   `json:"nextCursor"`
	// More is set where the feed goes on already.
	More bool `json:"more"`
}

// Webhook is a subscriber to the feed.
type Webhook struct {
	ID  string `json:"id"`
	URL string `json:"url"`
	// Secret is set only when the webhook is created.
	Secret string `json:"secret,omitempty"`
	// Filter is a query string of filter parameters.
	Filter string `json:"filter"`
	// Groups are those whose private agents it also hears of.
	Groups    []string  `json:"groups,omitempty"`
	Failures  int       `json:"failures"`
	LastError string    `json:"lastError,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	// CreatedBy is whoever made it or last adopted it, as the audit log names them.
	CreatedBy string `json:"createdBy"`
	// ExpiresAt is when it pauses unless it is adopted again.
	ExpiresAt    *time.Time `json:"expiresAt,omitempty"`
	Paused       bool       `json:"paused"`
	PausedReason string     `json:"pausedReason,omitempty"`
}

// WebhookRequest asks for the changes from now on to be sent to a URL.
type WebhookRequest struct {
	URL string `json:"url"`
	// Filter is a query string, such as "tag=weather&signature=verified".
	Filter string `json:"filter,omitempty"`
	// Groups are those whose private agents it also hears of.
	Groups []string `json:"groups,omitempty"`
}
