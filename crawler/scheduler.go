package crawler

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"
)

const (
	workersPerHost = 2
	maxBatch       = 128
	// idleWait is how long a scheduler with nothing due waits before it asks again.
	idleWait = 250 * time.Millisecond
)

// Scheduler runs leased jobs. A slow host takes two workers at most, so it holds up no other.
type Scheduler[Job any] struct {
	// Lease takes up to limit due jobs, passing over the busy hosts.
	Lease func(ctx context.Context, limit int, busy []string) ([]Job, error)
	// LeaseTime is how long a job is ours. One that has not begun by then is left to come round again.
	LeaseTime time.Duration
	Host      func(Job) string
	Work      func(context.Context, Job) error
	Workers   int
	Log       *slog.Logger

	mu      sync.Mutex
	hosts   map[string]*hostQueue[Job]
	working int
	freed   chan struct{}
}

type hostQueue[Job any] struct {
	workers int
	waiting []leased[Job]
}

type leased[Job any] struct {
	job     Job
	expires time.Time
}

// Run leases and works until ctx ends, and returns when every worker has.
func (s *Scheduler[Job]) Run(ctx context.Context) {
	s.hosts = map[string]*hostQueue[Job]{}
	s.freed = make(chan struct{}, 1)
	var workers sync.WaitGroup
	defer workers.Wait()
	tick := time.NewTicker(idleWait)
	defer tick.Stop()
	// Waiting for room for a whole batch spares Postgres a lease for each job.
	// At a tick any room will do, or stalled hosts would leave the last workers unused.
	batch := min(maxBatch, max(s.Workers/4, 1))
	var failing, ticked bool
	for ctx.Err() == nil {
		room, busy := s.load()
		var freed <-chan struct{}
		if room >= batch || ticked && room > 0 {
			jobs, err := s.Lease(ctx, min(room, batch), busy)
			if err != nil && !failing && ctx.Err() == nil {
				s.Log.Warn("cannot lease work; trying again", "error", err)
			}
			failing = err != nil
			for _, job := range jobs {
				if host := s.Host(job); s.enqueue(host, job) {
					workers.Go(func() { s.drain(ctx, host) })
				}
			}
			if ticked = false; len(jobs) == min(room, batch) {
				continue
			}
		} else {
			freed = s.freed
		}
		select {
		case <-ctx.Done():
		case <-freed:
		case <-tick.C:
			ticked = true
		}
	}
}

// load returns the number of free workers, and the hosts that have jobs waiting.
func (s *Scheduler[Job]) load() (room int, busy []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for host, queue := range s.hosts {
		if len(queue.waiting) > 0 && queue.workers == workersPerHost {
			busy = append(busy, host)
		}
	}
	return s.Workers - s.working, busy
}

// enqueue reports whether the host gets another worker.
func (s *Scheduler[Job]) enqueue(host string, job Job) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.hosts[host]
	if queue == nil {
		queue = &hostQueue[Job]{}
		s.hosts[host] = queue
	}
	queue.waiting = append(queue.waiting, leased[Job]{job, time.Now().Add(s.LeaseTime)})
	if queue.workers == workersPerHost {
		return false
	}
	queue.workers++
	s.working++
	return true
}

func (s *Scheduler[Job]) drain(ctx context.Context, host string) {
	for {
		next, ok := s.dequeue(host)
		if !ok {
			return
		}
		if ctx.Err() == nil && time.Now().Before(next.expires) {
			s.work(ctx, host, next.job)
		}
	}
}

// dequeue returns the host's next job, or retires the calling worker.
func (s *Scheduler[Job]) dequeue(host string) (next leased[Job], ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.hosts[host]
	if len(queue.waiting) > 0 {
		next, queue.waiting = queue.waiting[0], queue.waiting[1:]
		return next, true
	}
	if queue.workers--; queue.workers == 0 {
		delete(s.hosts, host)
	}
	s.working--
	select {
	case s.freed <- struct{}{}:
	default:
	}
	return next, false
}

func (s *Scheduler[Job]) work(ctx context.Context, host string, job Job) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("a job panicked", "host", host, "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	if err := s.Work(ctx, job); err != nil && ctx.Err() == nil {
		s.Log.Warn("a job failed, and will come round again", "host", host, "error", err)
	}
}
