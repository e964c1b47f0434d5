// Package feed tells readers and webhooks what has changed in the registry, in commit order.
package feed

import (
	"log/slog"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/secrets"
	"github.com/agentdex-project/agentdex/store"
)

// Config is what a Feed works with.
type Config struct {
	// Private closes the feed to anonymous callers.
	Private bool
	Auth    *auth.Authenticator
	Secrets *secrets.Vault
	Egress  *egress.Client
	// LeaseTime is how long a worker has for one delivery before another takes over.
	LeaseTime time.Duration
	Log       *slog.Logger
}

// Feed serves the changes that the store records. It is safe for concurrent use.
type Feed struct {
	store   *store.Store
	config  Config
	watcher watcher
}

// New returns a feed. Webhooks need DeliverWebhooks to be running.
func New(db *store.Store, config Config) *Feed { return &Feed{store: db, config: config} }
