package registry

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/leased"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// A lease that runs out costs a second fetch and no more, so it can be short.
	minLease, maxLease = 15 * time.Second, time.Minute
	// sideWorkers serve each kind of background work other than polls.
	sideWorkers = 64
)

// Follow builds the search index and keeps it current, until ctx ends.
func (r *Registry) Follow(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { r.store.Listen(ctx) })
	r.follower.Run(ctx, r.store.Changed)
	tasks.Wait()
}

// WaitReady returns once Follow has built the search index.
func (r *Registry) WaitReady(ctx context.Context) error { return r.follower.WaitReady(ctx) }

// Ready gives an error while the search index is loading. It does not ask Postgres,
// as a replica that has lost it still answers searches.
func (r *Registry) Ready() error {
	if !r.follower.Ready() {
		return errIndexLoading
	}
	return nil
}

// Crawl does the background work until ctx ends: it polls cards, key sets and ARD manifests,
// probes endpoints, checks proofs again and delivers webhooks.
func (r *Registry) Crawl(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	runner := leased.Runner{Store: r.store, LeaseTime: r.leaseTime(), Log: r.log}
	budget := r.budgets.background
	unchanged := make(chan store.Unchanged, unchangedBatch)
	tasks.Go(func() { r.saveUnchanged(ctx, unchanged) })
	tasks.Go(func() {
		defer close(unchanged)
		leased.Run(ctx, runner, "polls", r.config.CrawlWorkers, r.store.LeasePolls, func(p store.Poll) string { return p.Server },
			within(budget, func(ctx context.Context, p store.Poll) error { return r.poll(ctx, p, unchanged) }))
	})
	tasks.Go(func() {
		leased.Run(ctx, runner, "manifests", sideWorkers, r.store.LeaseOrigins, func(o store.Origin) string { return o.URL }, r.pollManifests)
	})
	tasks.Go(func() {
		leased.Run(ctx, runner, "proofs", sideWorkers, r.store.LeaseProofs, func(p store.Proof) string { return p.Domain }, r.recheckProof)
	})
	tasks.Go(func() { r.Feed.DeliverWebhooks(ctx) })
	tasks.Go(func() {
		leased.Run(ctx, runner, "key sets", sideWorkers, r.store.LeaseKeySets, func(k store.KeySet) string { return k.Host }, within(budget, r.checkKeySet))
	})
	if !r.config.NoProbe {
		tasks.Go(func() {
			leased.Run(ctx, runner, "probes", sideWorkers, r.store.LeaseProbes, func(p store.ProbeJob) string { return p.Host }, within(budget, r.probe))
		})
	}
	r.tidy(ctx)
}

func (r *Registry) leaseTime() time.Duration { return min(max(r.config.Poll.Min, minLease), maxLease) }

// Reconcile has every card judged again where the reader, or a setting that decides what is listed,
// differs from the last start. Call it before Crawl.
func (r *Registry) Reconcile(ctx context.Context) error {
	rules := fmt.Appendf(nil, "revision=%d review=%s listProven=%t requireSignature=%t",
		card.Revision, r.config.Review, r.config.ListProven, r.config.RequireSignature)
	return r.transact(ctx, auth.System, func(tx *txn) error {
		changed, err := tx.PutSetting(ctx, "rules", rules)
		if err != nil || !changed {
			return err
		}
		return tx.UnsettleAll(ctx)
	})
}
