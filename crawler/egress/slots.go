package egress

import (
	"context"
	"sync"
	"time"
)

const requestsPerHost = 2

// hostSlots limits the requests in flight to each host. It forgets a host when its last request ends.
type hostSlots struct {
	mu    sync.Mutex
	hosts map[string]*hostQueue
}

type hostQueue struct {
	slots chan struct{}
	// users counts those who hold a slot and those who wait for one.
	users int
}

// acquire waits for a slot, for as long as patience and ctx allow.
func (s *hostSlots) acquire(ctx context.Context, host string, patience time.Duration) (release func(), ok bool) {
	queue := s.join(host)
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case queue.slots <- struct{}{}:
		return func() {
			<-queue.slots
			s.leave(host, queue)
		}, true
	case <-timer.C:
	case <-ctx.Done():
	}
	s.leave(host, queue)
	return nil, false
}

func (s *hostSlots) join(host string) *hostQueue {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.hosts[host]
	if queue == nil {
		queue = &hostQueue{slots: make(chan struct{}, requestsPerHost)}
		s.hosts[host] = queue
	}
	queue.users++
	return queue
}

func (s *hostSlots) leave(host string, queue *hostQueue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if queue.users--; queue.users == 0 {
		delete(s.hosts, host)
	}
}
