package egress

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// smallBodyBytes is the largest body that needs no place among the LargeBodies.
const smallBodyBytes = 64 << 10

// LargeBodies limits how many tasks hold a body of more than 64 KiB at once. A request that meets one while there is
// no place hangs up, waits, and is sent again, so the wait is not taken from the host's time. It must be safe to repeat.
type LargeBodies struct{ places *semaphore.Weighted }

// NewLargeBodies returns a limit of n tasks.
func NewLargeBodies(n int) LargeBodies { return LargeBodies{semaphore.NewWeighted(int64(n))} }

// Begin returns the context for one task's requests. A place that they take is kept until end is called.
func (l LargeBodies) Begin(ctx context.Context) (task context.Context, end func()) {
	place := &bodyPlace{places: l.places}
	return context.WithValue(ctx, bodyPlaceKey{}, place), place.leave
}

type bodyPlaceKey struct{}

// bodyPlace is one task's claim to a place.
type bodyPlace struct {
	places *semaphore.Weighted
	mu     sync.Mutex
	taken  bool
}

// errNoPlace makes a request wait for a place. No caller sees it.
var errNoPlace = &Error{}

// takePlace reports whether a request may read a large body. With wait, it fails only when ctx ends.
func takePlace(ctx context.Context, wait bool) bool {
	p, limited := ctx.Value(bodyPlaceKey{}).(*bodyPlace)
	if !limited {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.taken:
	case wait:
		p.taken = p.places.Acquire(ctx, 1) == nil
	default:
		p.taken = p.places.TryAcquire(1)
	}
	return p.taken
}

func (p *bodyPlace) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken {
		p.places.Release(1)
		p.taken = false
	}
}
