package registry

import (
	"context"
	"sync"
	"time"
)

// outageWatch remembers the last answer of inOutage, which takes a scan.
type outageWatch struct {
	mu    sync.Mutex
	until time.Time
	down  bool
}

// inOutage reports whether the registry's own network seems to be down: several hosts, and
// more than four in five of those on show, gave no answer at their latest check. In doubt it says so.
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
