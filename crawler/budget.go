package crawler

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/agentdex-project/agentdex/crawler/egress"
)

const (
	// Working on a document takes copies of its text, and a tree whose size is bounded by the limit on values.
	copiesOfText  = 12
	treePerByte   = 100
	largestTree   = 10 << 20
	largestLight  = 4 << 20
	lightFraction = 3
	// Paused work holds only its parsed documents, so several times as much of it fits.
	pausedPerLight = 4
	// largestUncounted is the cost of an ordinary card, which can always pause.
	largestUncounted = 3 << 19
)

// Budget bounds the memory that tasks take for the documents that they download and work on.
// Light and heavy work wait apart, so that large cards hold up no ordinary one.
type Budget struct {
	bodies               egress.LargeBodies
	light, heavy, paused lane
}

type lane struct {
	*semaphore.Weighted
	bytes int64
}

func newLane(bytes int64) lane { return lane{semaphore.NewWeighted(bytes), bytes} }

// NewBudget allows a number of large bodies at once, and about workBytes for working on documents.
func NewBudget(largeBodies int, workBytes int64) *Budget {
	light := workBytes / lightFraction
	return &Budget{
		bodies: egress.NewLargeBodies(largeBodies),
		light:  newLane(light), heavy: newLane(workBytes - light), paused: newLane(pausedPerLight * light),
	}
}

// Begin returns the context for one task, which runs on one goroutine. end gives back all that it took.
func (b *Budget) Begin(ctx context.Context) (task context.Context, end func()) {
	ctx, leave := b.bodies.Begin(ctx)
	held := &reservation{budget: b}
	return context.WithValue(ctx, reservationKey{}, held), func() {
		held.release()
		leave()
	}
}

type reservationKey struct{}

type reservation struct {
	budget *Budget
	lane   lane
	bytes  int64
}

func (r *reservation) release() {
	if r.bytes > 0 {
		r.lane.Release(r.bytes)
		r.bytes = 0
	}
}

// Reserve waits until ctx's task may work on documents of these sizes. It gives back the task's earlier reservation
// first, so that no two tasks wait for each other. Outside a task it does nothing.
func Reserve(ctx context.Context, sizes ...int) error {
	held, inTask := ctx.Value(reservationKey{}).(*reservation)
	if !inTask {
		return nil
	}
	held.release()
	var cost int64
	for _, size := range sizes {
		cost += int64(copiesOfText*size + min(treePerByte*size, largestTree))
	}
	chosen := held.budget.light
	if cost > largestLight {
		chosen = held.budget.heavy
	}
	cost = min(cost, chosen.bytes)
	if err := chosen.Acquire(ctx, cost); err != nil {
		return err
	}
	held.lane = chosen
	held.bytes = cost
	return nil
}

// Release gives back the reservation of ctx's task. Call it before the task makes another request.
func Release(ctx context.Context) {
	if held, inTask := ctx.Value(reservationKey{}).(*reservation); inTask {
		held.release()
	}
}

var errTooManyPaused = errors.New("the registry is waiting for too many other hosts")

// pause lets other light work go ahead while ctx's task waits for a host, so that a silent one holds up no other.
// Heavy work keeps its turn. resume takes the reservation back.
func pause(ctx context.Context) (resume func(), err error) {
	held, inTask := ctx.Value(reservationKey{}).(*reservation)
	if !inTask || held.bytes == 0 || held.lane != held.budget.light {
		return func() {}, nil
	}
	light, paused := held.budget.light, held.budget.paused
	var counted int64
	if held.bytes > largestUncounted {
		counted = held.bytes
	}
	if !paused.TryAcquire(counted) {
		return nil, errTooManyPaused
	}
	light.Release(held.bytes)
	return func() {
		_ = light.Acquire(context.WithoutCancel(ctx), held.bytes) // it fails only when its context ends
		paused.Release(counted)
	}, nil
}
