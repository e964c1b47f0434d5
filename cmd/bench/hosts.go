package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/internal/synth"
	"github.com/agentdex-project/agentdex/verify"
)

// hosts serves one generated card on each simulated host.
type hosts struct {
	*simhost.Network
	cards  *synth.Generator
	signer verify.Signer

	mu    sync.RWMutex
	index map[string]int
	// bodies holds the cards that differ from their first revision.
	bodies map[int]revision

	// before, where set, runs ahead of each answer.
	before atomic.Pointer[func(agent int, r *http.Request)]
}

type revision struct {
	number int
	body   []byte
}

func startHosts(cards *synth.Generator, agents int) (*hosts, error) {
	key, err := verify.GenerateKey("ES256")
	if err != nil {
		return nil, err
	}
	h := &hosts{cards: cards, signer: verify.Signer{Key: key}, index: make(map[string]int, agents), bodies: map[int]revision{}}
	for i := range agents {
		h.index[cards.Host(i)] = i
	}
	if h.Network, err = simhost.Start(); err != nil {
		return nil, err
	}
	h.SetFallback(h)
	return h, nil
}

func etag(agent, revision int) string { return fmt.Sprintf(`"%d-%d"`, agent, revision) }

// publish serves a body as an agent's card, under an ETag that no earlier run has used.
func (h *hosts) publish(agent int, body []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.index[h.cards.Host(agent)], h.bodies[agent] = agent, revision{rand.Int(), body}
}

func (h *hosts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.RLock()
	agent, known := h.index[r.Host]
	live := h.bodies[agent]
	h.mu.RUnlock()
	if before := h.before.Load(); before != nil {
		(*before)(agent, r)
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case known && r.URL.Path == "/.well-known/jwks.json":
		_, _ = w.Write(h.signer.KeySet())
	case !known || r.URL.Path != card.WellKnownPath:
		http.NotFound(w, r)
	case r.Header.Get("If-None-Match") == etag(agent, live.number):
		w.WriteHeader(http.StatusNotModified)
	default:
		if live.body == nil {
			live.body = h.cards.Card(agent, 0)
		}
		w.Header().Set("ETag", etag(agent, live.number))
		_, _ = w.Write(live.body)
	}
}

// slowDown gives every host a latency, and has one in ten never answer. It reports each healthy host's first request.
func (h *hosts) slowDown(latency time.Duration, reached func(agent int)) (restore func()) {
	before := func(agent int, r *http.Request) {
		if agent%10 == 0 {
			<-r.Context().Done()
			return
		}
		reached(agent)
		time.Sleep(latency)
	}
	h.before.Store(&before)
	return func() { h.before.Store(nil) }
}
