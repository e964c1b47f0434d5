// Package registry holds the use cases. Each loads agents, lets package agent decide, and saves them.
package registry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/secrets"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

// Defaults of Config.
const (
	DefaultQuota         = 25
	DefaultQueueLimit    = 5000
	DefaultPendingExpiry = 30 * 24 * time.Hour
	DefaultCrawlWorkers  = 512
	DefaultFeedRetention = 7 * 24 * time.Hour
)

// Config is an operator's choices. The zero value of each field is its default.
type Config struct {
	Review agent.ReviewMode
	// ListProven lists the new agents of proven domains without review.
	ListProven bool
	// RequireSignature accepts only cards whose signature is verified.
	RequireSignature bool
	// Private closes the whole registry to anonymous callers.
	Private bool
	// Quota is how many agents callers other than curators can register under one registrable domain.
	Quota int
	// QueueLimit is how many new agents of callers without a role can wait for review.
	QueueLimit int
	// PendingExpiry is how long such an agent waits before it is dropped.
	PendingExpiry time.Duration

	// AdminToken is accepted beside the stored tokens.
	AdminToken string
	// Identify reads a bearer JWT of the OIDC issuer; nil where there is none.
	Identify func(ctx context.Context, jwt string) (auth.Caller, error)
	// CredentialsKey is the secret that fetch credentials, webhooks and shared secrets are encrypted with.
	CredentialsKey string
	// OldCredentialsKey is the key that EncryptSecrets moves away from.
	OldCredentialsKey string
	// LostCredentialsKey lets EncryptSecrets leave behind what only an earlier key opens.
	LostCredentialsKey bool

	Poll          crawler.Policy
	CrawlWorkers  int
	NoProbe       bool
	FeedRetention time.Duration

	// OnCheck is told how each check of an agent's card ended.
	OnCheck func(outcome wire.Outcome, private bool)
	Log     *slog.Logger
}

// Registry is safe for concurrent use, and any number of them can share one database.
type Registry struct {
	Auth    *auth.Authenticator
	Feed    *feed.Feed
	Secrets *secrets.Vault

	config    Config
	policy    agent.Policy
	cards     *source.Cards
	store     *store.Store
	egress    *egress.Client
	inspector *inspect.Inspector
	manifests *source.Manifests
	follower  *search.Follower
	outage    outageWatch
	budgets   budgets
	log       *slog.Logger
}

// New returns a registry. Search needs Follow to be running, and polling needs Crawl.
func New(db *store.Store, client *egress.Client, config Config) (*Registry, error) {
	config.Review = cmp.Or(config.Review, agent.ReviewRisky)
	config.Quota = cmp.Or(config.Quota, DefaultQuota)
	config.QueueLimit = cmp.Or(config.QueueLimit, DefaultQueueLimit)
	config.PendingExpiry = cmp.Or(config.PendingExpiry, DefaultPendingExpiry)
	config.Poll = cmp.Or(config.Poll, crawler.DefaultPolicy)
	config.CrawlWorkers = cmp.Or(config.CrawlWorkers, DefaultCrawlWorkers)
	config.FeedRetention = cmp.Or(config.FeedRetention, DefaultFeedRetention)
	config.Log = cmp.Or(config.Log, slog.Default())
	if config.OnCheck == nil {
		config.OnCheck = func(wire.Outcome, bool) {}
	}
	if !slices.Contains(agent.ReviewModes, config.Review) {
		return nil, fmt.Errorf("the review mode %q is unknown: use risky, all, new or none", config.Review)
	}
	vault, err := secrets.New(db, secrets.Config{Key: config.CredentialsKey, OldKey: config.OldCredentialsKey, LostKey: config.LostCredentialsKey, Log: config.Log})
	if err != nil {
		return nil, err
	}
	r := &Registry{
		Auth: auth.New(db, auth.Config{AdminToken: config.AdminToken, Identify: config.Identify}), Secrets: vault,
		config: config, store: db, egress: client, inspector: inspect.New(client),
		manifests: source.NewManifests(crawler.Fetcher{Client: client}),
		budgets:   newBudgets(), follower: search.NewFollower(db, config.Log), log: config.Log,
	}
	r.policy = agent.Policy{
		Review: config.Review, ListProven: config.ListProven, RequireSignature: config.RequireSignature, Private: config.Private,
		LongestWait: max(config.Poll.Max, 24*time.Hour),
	}
	r.cards = &source.Cards{Inspector: r.inspector, OpenCredentials: vault.OpenCredentials, Now: store.Now, Log: config.Log}
	r.Feed = feed.New(db, feed.Config{Private: config.Private, Auth: r.Auth, Secrets: vault, Egress: client, LeaseTime: r.leaseTime(), Log: config.Log})
	return r, nil
}

// IsPrivate reports whether the whole registry is closed to anonymous callers.
func (r *Registry) IsPrivate() bool { return r.config.Private }

// Authorize refuses the callers that a private registry is closed to.
func (r *Registry) Authorize(caller auth.Caller) error { return caller.NeedAccess(r.config.Private) }

func invalid(err error) error { return &fault.Error{Kind: fault.Invalid, Message: err.Error()} }
