package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentdex-project/agentdex/crawler"
)

// jobBoard hands out each job, which is its host's name, once. Its time is synctest's.
type jobBoard struct {
	mu                   sync.Mutex
	due                  []string
	leaseFaults          int
	running, peak, begun map[string]int
}

// run works for a while with jobs that each call work, then stops the scheduler.
func (b *jobBoard) run(t *testing.T, workers int, during time.Duration, work func(ctx context.Context, host string)) {
	b.running, b.peak, b.begun = map[string]int{}, map[string]int{}, map[string]int{}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), during)
		defer cancel()
		scheduler := crawler.Scheduler[string]{
			Lease: b.lease, LeaseTime: time.Minute, Workers: workers, Log: slog.New(slog.DiscardHandler),
			Host: func(host string) string { return host },
			Work: func(ctx context.Context, host string) error {
				b.note(host, +1)
				defer b.note(host, -1)
				work(ctx, host)
				return nil
			},
		}
		scheduler.Run(ctx)
	})
	if b.running[""] != 0 {
		t.Errorf("Run returned with %d jobs under way", b.running[""])
	}
}

func (b *jobBoard) lease(_ context.Context, limit int, busy []string) (jobs []string, err error) {
	if b.leaseFaults--; b.leaseFaults >= 0 {
		return nil, errors.New("the database is down")
	}
	b.due = slices.DeleteFunc(b.due, func(host string) bool {
		taken := len(jobs) < limit && !slices.Contains(busy, host)
		if taken {
			jobs = append(jobs, host)
		}
		return taken
	})
	return jobs, nil
}

// note counts for the host, and under "" for all.
func (b *jobBoard) note(host string, step int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, key := range []string{host, ""} {
		b.running[key] += step
		b.peak[key], b.begun[key] = max(b.peak[key], b.running[key]), b.begun[key]+max(step, 0)
	}
}

func hostsNamed(prefix string, n int) (hosts []string) {
	for i := range n {
		hosts = append(hosts, fmt.Sprint(prefix, i))
	}
	return hosts
}

func stallSlowHosts(ctx context.Context, host string) {
	if host[0] == 's' {
		<-ctx.Done()
	}
	time.Sleep(time.Millisecond)
}

func TestSlowHostTakesTwoWorkersAndHoldsUpNoOther(t *testing.T) {
	board := &jobBoard{due: append(slices.Repeat([]string{"slow"}, 500), hostsNamed("quick", 100)...)}
	board.run(t, 16, time.Second, stallSlowHosts)
	if board.peak["slow"] != 2 || board.begun[""] != 102 || board.peak[""] > 16 || len(board.due) < 490 {
		t.Errorf("%d at once on the slow host, %d at once in all, %d begun, %d left for others", board.peak["slow"], board.peak[""], board.begun[""], len(board.due))
	}
}

func TestLastFreeWorkerIsUsedWhileAllOthersStall(t *testing.T) {
	board := &jobBoard{due: append(hostsNamed("slow", 15), hostsNamed("quick", 10)...)}
	board.run(t, 16, 10*time.Second, stallSlowHosts)
	if board.begun[""] != 25 || board.peak[""] != 16 {
		t.Errorf("%d of 25 begun, %d at once", board.begun[""], board.peak[""])
	}
}

func TestJobIsNotBegunPastItsLease(t *testing.T) {
	board := &jobBoard{due: slices.Repeat([]string{"one"}, 10)}
	board.run(t, 64, time.Hour, func(context.Context, string) { time.Sleep(40 * time.Second) })
	if board.begun["one"] != 4 {
		t.Errorf("%d begun, want the 4 that had a turn within a minute", board.begun["one"])
	}
}

func TestSchedulerOutlivesPanicsAndFailedLeases(t *testing.T) {
	board := &jobBoard{due: append(slices.Repeat([]string{"one"}, 10), hostsNamed("other", 10)...), leaseFaults: 3}
	board.run(t, 4, time.Minute, func(context.Context, string) { panic("a fault") })
	if board.begun[""] != 20 {
		t.Errorf("%d of 20 begun", board.begun[""])
	}
}
