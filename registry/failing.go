package registry

import (
	"time"

	"github.com/agentdex-project/agentdex/secrets"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// goneAfter is how long an agent stays on show while its checks are seen to fail.
	goneAfter = 7 * 24 * time.Hour
	day       = 24 * time.Hour
)

// observedBetween returns how much of the time between two failed checks in a row counts as failure.
// Past the longest wait between two checks, the registry was not looking.
func observedBetween(last *time.Time, now time.Time, longestWait time.Duration) time.Duration {
	if last == nil {
		return 0
	}
	return min(max(now.Sub(*last), 0), longestWait)
}

// longestWait is the most that lies between two checks of a card or a proof while the registry runs.
func (r *Registry) longestWait() time.Duration { return max(r.config.Poll.Max, day) }

// failingFor returns how long an agent has been seen without a good card, as of a check that has just been judged.
// wasFailing is whether the check before it had none.
func (r *Registry) failingFor(crawl store.Crawl, wasFailing bool, seen *observation) time.Duration {
	switch {
	case !wasFailing, crawl.GoodAt.Equal(seen.check.At):
		return 0
	case seen.outage:
		return crawl.FailingFor
	case seen.failure != nil && seen.failure.Code == secrets.CodeUnreadable:
		return crawl.FailingFor // the host was not asked
	}
	return crawl.FailingFor + observedBetween(&crawl.CheckedAt, seen.check.At, r.longestWait())
}
