package registry

import (
	"context"
	"sync"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/store"
)

// outageWatch remembers the last answer of inOutage, which takes a scan.
type outageWatch struct {
	mu    sync.Mutex
	until time.Time
	down  bool
}

// inOutage reports whether the registry's own network seems to be down: several hosts, and
// more than four in five of those of listed agents, gave no answer at their latest check. In doubt it says so.
func (r *Registry) inOutage(ctx context.Context) bool {
	watch := &r.outage
	watch.mu.Lock()
	defer watch.mu.Unlock()
	if time.Now().After(watch.until) {
		reach, err := r.store.Reach(ctx)
		watch.down = err != nil || reach.Silent > 1 && reach.Silent > 4*reach.Answering
		watch.until = time.Now().Add(min(r.config.Poll.Min, time.Minute))
	}
	return watch.down
}

// noteFailure adds a failed check to the time for which a key set or a proof has been seen out of reach.
func (r *Registry) noteFailure(ctx context.Context, failing *store.Failing, longestWait time.Duration) {
	now := store.Now()
	if failing.FailedAt != nil && !r.inOutage(ctx) {
		failing.FailingFor += agent.ObservedBetween(*failing.FailedAt, now, longestWait)
	}
	failing.FailedAt = &now
}
