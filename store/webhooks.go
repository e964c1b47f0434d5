package store

import (
	"context"
	"time"
)

// Webhook is a subscriber to the feed.
type Webhook struct {
	ID     string `json:"id"`
	URL    string `json:"url"`
	Secret string `json:"secret,omitempty"`
	// Filter is a query string of filter parameters.
	Filter string `json:"filter"`
	// Groups are those whose private agents it also hears of.
	Groups    []string  `json:"groups,omitempty"`
	Position  int64     `json:"-"`
	Failures  int       `json:"failures"`
	LastError string    `json:"lastError,omitempty"`
	Ticket    int64     `json:"-"`
	CreatedAt time.Time `json:"createdAt"`
}

const webhookColumns = `id, url, secret, filter, groups, position, failures, last_error, ticket, created_at`

// AddWebhook stores a subscriber, which starts at the head of the feed.
func (q queries) AddWebhook(ctx context.Context, w Webhook) (Webhook, error) {
	return one[Webhook](ctx, q, `INSERT INTO webhooks (id, url, secret, filter, groups, position) SELECT $1, $2, $3, $4, $5, head FROM feed
		RETURNING `+webhookColumns, w.ID, w.URL, w.Secret, w.Filter, w.Groups)
}

// Webhooks reads every subscriber, oldest first.
func (q queries) Webhooks(ctx context.Context) ([]Webhook, error) {
	return all[Webhook](ctx, q, `SELECT `+webhookColumns+` FROM webhooks ORDER BY created_at, id`)
}

// DeleteWebhook removes a subscriber, or gives ErrNotFound.
func (q queries) DeleteWebhook(ctx context.Context, id string) error {
	return q.execOne(ctx, `DELETE FROM webhooks WHERE id = $1`, id)
}

// LeaseWebhooks takes the subscribers that are due and behind the feed.
func (s *Store) LeaseWebhooks(ctx context.Context, lease Lease) ([]Webhook, error) {
	const behind = `(SELECT * FROM webhooks WHERE position < (SELECT head FROM feed)) behind`
	return all[Webhook](ctx, s.queries, `UPDATE webhooks SET next_at = now() + $2, ticket = nextval('tickets')
		WHERE id = `+due(behind, "id", "id")+` RETURNING `+webhookColumns, lease.args()...)
}

// AdvanceWebhook records progress under a lease and makes the subscriber due after wait.
// It gives ErrNotFound where the lease has passed to another worker.
func (s *Store) AdvanceWebhook(ctx context.Context, w Webhook, wait time.Duration) error {
	return s.execOne(ctx, `UPDATE webhooks SET position = $3, failures = $4, last_error = $5, next_at = now() + $6 WHERE id = $1 AND ticket = $2`,
		w.ID, w.Ticket, w.Position, w.Failures, w.LastError, wait)
}
