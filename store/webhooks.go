package store

import (
	"context"
	"time"
)

// Webhook is a subscriber to the feed.
type Webhook struct {
	ID     string
	URL    string
	Secret string
	// Sealed is the URL and the secret, encrypted. Where it is set, the stored URL is only the origin.
	Sealed []byte
	// Filter is a query string of filter parameters.
	Filter string
	// Groups are those whose private agents it also hears of.
	Groups    []string
	Position  int64
	Failures  int
	LastError string
	// Fence is the fencing token of the latest lease.
	Fence     int64
	CreatedAt time.Time
	// CreatedBy is whoever made it or last adopted it, as the audit log names them.
	CreatedBy string
	// ExpiresAt is when it pauses unless it is adopted again.
	ExpiresAt *time.Time
	Pause     Pause
}

const webhookColumns = `id, url, coalesce(secret, ''), sealed, filter, groups, position, failures, last_error, fence, created_at,
	created_by, expires_at, ` + webhookPause

// LockSecrets makes the transaction the only one that adds a webhook, stores a shared secret or changes their key.
func (tx *Tx) LockSecrets(ctx context.Context) error {
	return tx.lockClass(ctx, lockSecrets)
}

// AddWebhook stores a subscriber, which starts at the head of the feed.
func (q queries) AddWebhook(ctx context.Context, w Webhook) error {
	return q.execOne(ctx, `INSERT INTO webhooks (id, url, secret, sealed, filter, groups, created_by, position)
		SELECT $1, $2, nullif($3, ''), $4, $5, $6, $7, head FROM feed`,
		w.ID, w.URL, w.Secret, w.Sealed, w.Filter, w.Groups, w.CreatedBy)
}

// SaveWebhookSecrets replaces a subscriber's URL and secret, in whichever form they are stored.
func (q queries) SaveWebhookSecrets(ctx context.Context, w Webhook) error {
	return q.exec(ctx, `UPDATE webhooks SET url = $2, secret = nullif($3, ''), sealed = $4 WHERE id = $1`, w.ID, w.URL, w.Secret, w.Sealed)
}

// Webhook reads a subscriber, or gives ErrNotFound.
func (q queries) Webhook(ctx context.Context, id string) (Webhook, error) {
	return one[Webhook](ctx, q, `SELECT `+webhookColumns+` FROM webhooks w WHERE id = $1`, id)
}

// Webhooks reads every subscriber, oldest first.
func (q queries) Webhooks(ctx context.Context) ([]Webhook, error) {
	return all[Webhook](ctx, q, `SELECT `+webhookColumns+` FROM webhooks w ORDER BY created_at, id`)
}

// CountWebhooks counts the subscribers, paused ones included.
func (q queries) CountWebhooks(ctx context.Context) (int, error) {
	return scalar[int](ctx, q, `SELECT count(*) FROM webhooks`)
}

// DeleteWebhook removes a subscriber, or gives ErrNotFound.
func (q queries) DeleteWebhook(ctx context.Context, id string) error {
	return q.execOne(ctx, `DELETE FROM webhooks WHERE id = $1`, id)
}

// LeaseWebhooks takes the subscribers that are due, behind the feed and not paused.
func (s *Store) LeaseWebhooks(ctx context.Context, lease Lease) ([]Webhook, error) {
	const behind = `(SELECT * FROM webhooks w WHERE position < (SELECT head FROM feed) AND ` + webhookPause + ` = '') behind`
	return all[Webhook](ctx, s.queries, `UPDATE webhooks w SET next_at = now() + $2, fence = nextval('fences')
		WHERE id = `+due(behind, "id", "id")+` RETURNING `+webhookColumns, lease.args()...)
}

// MayDeliver reports whether a leased subscriber is still this worker's, and has not been paused since.
func (s *Store) MayDeliver(ctx context.Context, w Webhook) (bool, error) {
	return scalar[bool](ctx, s.queries, `SELECT EXISTS (SELECT FROM webhooks w WHERE id = $1 AND fence = $2 AND `+webhookPause+` = '')`, w.ID, w.Fence)
}

// AdvanceWebhook records progress under a lease and makes the subscriber due after wait.
// It gives ErrOvertaken where the lease has passed to another worker.
func (s *Store) AdvanceWebhook(ctx context.Context, w Webhook, wait time.Duration) error {
	err := s.execOne(ctx, `UPDATE webhooks SET position = $3, failures = $4, last_error = $5, next_at = now() + $6 WHERE id = $1 AND fence = $2`,
		w.ID, w.Fence, w.Position, w.Failures, w.LastError, wait)
	return OrNotFound(err, ErrOvertaken)
}
