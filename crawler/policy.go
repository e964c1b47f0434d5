package crawler

import (
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/agentdex-project/agentdex/internal/httptime"
)

const (
	unlistedInterval = 24 * time.Hour
	// jitterShare is the part of an interval, one in this many, over which polls are spread.
	jitterShare = 10
)

// Policy bounds the time between two polls of a card.
type Policy struct{ Min, Default, Max time.Duration }

// DefaultPolicy is that of a registry whose operator sets none.
var DefaultPolicy = Policy{Min: 5 * time.Minute, Default: time.Hour, Max: 24 * time.Hour}

// Outcome is how the last poll of a card went.
type Outcome struct {
	// Header is that of the last answer, and may be nil.
	Header http.Header
	Status int
	// Failures counts those in a row, this one included.
	Failures int
	// Unlisted is set for an agent that is polled daily.
	Unlisted bool
	// First is set for an agent that was just registered.
	First bool
}

// NextPoll returns how long to wait before fetching a card again. It lies within Min and Max.
func (p Policy) NextPoll(last Outcome) time.Duration {
	now := time.Now()
	earliest, latest := p.window(p.interval(last, now))
	if last.First {
		earliest = p.Min
	}
	if last.Status == http.StatusTooManyRequests || last.Status == http.StatusServiceUnavailable {
		wait, _ := httptime.RetryAfter(last.Header, now)
		earliest = max(earliest, min(wait, p.Max))
	}
	return p.within(earliest, latest)
}

// NextKeyCheck returns how long to wait before fetching a key set again: its lifetime where one is stated,
// within the bounds for polls, and never more than MaxKeyLifetime.
func (p Policy) NextKeyCheck(lifetime time.Duration, stated bool) time.Duration {
	p.Min = min(p.Min, MaxKeyLifetime)
	p.Max = min(p.Max, MaxKeyLifetime)
	if !stated {
		lifetime = p.Default
	}
	return p.within(p.window(lifetime))
}

// window returns the span that a wait is drawn from. Jitter shortens the wait, so nothing is left stale by it.
func (p Policy) window(interval time.Duration) (earliest, latest time.Duration) {
	interval = p.clamp(interval)
	return max(interval-interval/jitterShare, p.Min), interval
}

func (p Policy) within(earliest, latest time.Duration) time.Duration {
	// Where Min or Retry-After leaves no room before, the polls spread after instead.
	if latest <= earliest {
		latest = p.clamp(earliest + earliest/jitterShare)
	}
	return earliest + rand.N(max(latest-earliest, 0)+1)
}

func (p Policy) interval(last Outcome, now time.Time) time.Duration {
	switch {
	case last.Unlisted:
		return unlistedInterval
	case last.Failures > 0:
		return p.backoff(last.Failures)
	}
	if fresh, ok := Freshness(last.Header, now); ok {
		return fresh
	}
	return p.Default
}

// backoff doubles from Min with each failure after the first.
func (p Policy) backoff(failures int) time.Duration {
	if doublings := failures - 1; p.Min <= p.Max>>doublings {
		return p.Min << doublings
	}
	return p.Max
}

func (p Policy) clamp(d time.Duration) time.Duration { return max(min(d, p.Max), p.Min) }
