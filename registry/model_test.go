package registry_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

// life takes one agent through random fetches and decisions on a real database. The model test of package agent runs
// far longer; this one shows that what is stored and listed agrees with the model.
type life struct {
	*rig
	random *rand.Rand
	host   string
	id     string
	owner  auth.Caller
	ticks  int
	// parkedRejected is set while a curator's rejection of the endpoint on parked.test stands.
	parkedRejected bool
	steps          []string
	// broken holds the first run of steps that broke each invariant.
	broken map[string]string
}

func (l *life) demand(holds bool, invariant string) {
	if _, seen := l.broken[invariant]; !holds && !seen {
		l.broken[invariant] = strings.Join(l.steps[max(len(l.steps)-6, 0):], ", ")
	}
}

func (l *life) status() wire.AgentStatus { return must(l.Status(l.t.Context(), l.Admin, l.id)) }

func (l *life) publish(endpointHost, name string) {
	l.ticks++
	stamp := fmt.Sprintf(`{"lastUpdated": "2026-01-01T00:%02d:%02dZ"}`, l.ticks/60, l.ticks%60)
	l.Network.Host(l.host).SetCard(with(simhost.Card(endpointHost, name), stamp))
	_, _ = l.Refresh(l.t.Context(), l.Admin, l.id) // refused while the domain is blocked
}

func (l *life) waitingHash() string {
	if waiting := l.status().Waiting; waiting != nil {
		return waiting.SHA256
	}
	return "none"
}

func (l *life) waitsWithParked() bool {
	waiting := l.status().Waiting
	return waiting != nil && slices.ContainsFunc(waiting.Reasons, func(r card.Reason) bool { return strings.Contains(r.Message, "parked.test") })
}

func (l *life) moves() map[string]func() {
	ctx := l.t.Context()
	return map[string]func(){
		"publish":         func() { l.publish(l.host, fmt.Sprint("Agent ", l.random.IntN(3))) },
		"publish parked":  func() { l.publish("parked.test", "Agent") },
		"publish parked2": func() { l.publish("b.parked.test", "Agent") },
		"publish twice": func() {
			l.publish(l.host, "Agent")
			before := len(l.states(l.Admin, wire.Agent{ID: l.id}))
			l.publish(l.host, "Agent")
			l.demand(len(l.states(l.Admin, wire.Agent{ID: l.id})) == before, "a timestamp makes no version")
		},
		"approve": func() {
			parked := l.waitsWithParked()
			if errOf(l.Approve(ctx, l.Admin, l.id, l.waitingHash(), "")) == nil && parked {
				l.parkedRejected = false
			}
		},
		"owner approves": func() {
			parked := l.waitsWithParked()
			approved := errOf(l.Approve(ctx, l.owner, l.id, l.waitingHash(), "")) == nil
			l.demand(!approved || !parked || !l.parkedRejected, "only a curator lifts a rejection")
		},
		"reject": func() {
			hash, parked := l.waitingHash(), l.waitsWithParked()
			if errOf(l.Reject(ctx, l.Admin, l.id, hash, "no")) == nil {
				l.parkedRejected = l.parkedRejected || parked
				l.demand(errOf(l.Reject(ctx, l.Admin, l.id, hash, "again")) != nil, "a card is decided once")
			}
		},
		"restore": func() {
			before := l.status()
			if errOf(l.Restore(ctx, l.Admin, l.id, "")) == nil {
				after := l.status()
				l.demand(before.Status != after.Status || (before.Waiting == nil) != (after.Waiting == nil), "a restore changes something")
				l.parkedRejected = l.parkedRejected && !l.waitsWithParked()
			}
		},
		"suspend":  func() { _, _ = l.Suspend(ctx, l.Admin, l.id, "spam") },
		"block":    func() { _ = l.Block(ctx, l.Admin, l.host, "spam", nil) },
		"unblock":  func() { _ = l.Unblock(ctx, l.Admin, l.host, nil) },
		"unblock2": func() { _ = l.Unblock(ctx, l.Admin, l.host, nil) },
		"delist":   func() { _, _ = l.Delist(ctx, l.owner, l.id, "") },
		"register": func() { _, _ = l.register(l.owner, l.host) },
	}
}

func (l *life) checkLists() {
	status := l.status()
	isOn := func(list wire.Worklist) bool {
		page := must(l.Worklist(l.t.Context(), l.Admin, list, registry.Page{Limit: 100}))
		return slices.ContainsFunc(page.Agents, func(a wire.Agent) bool { return a.ID == l.id })
	}
	l.demand(isOn(wire.WorklistWaiting) == (status.Waiting != nil), "an agent says that it waits exactly when it is in the queue")
	for _, list := range []wire.Worklist{wire.WorklistSuspended, wire.WorklistRejected, wire.WorklistGone, wire.WorklistDelisted} {
		l.demand(isOn(list) == (string(list) == string(status.Status)), "an agent is on the worklist of its status and no other")
	}
	listed := must(l.List(l.t.Context(), anonymous, filterOf("domain="+l.host), registry.Page{})).Total == 1
	l.demand(listed == (status.Status == wire.Listed), "an agent is in the lists exactly when it is listed")
}

func TestStatusQueueAndWorklistsAgreeThroughRandomLives(t *testing.T) {
	r := start(t, registry.Config{})
	broken := map[string]string{}
	for seed := range uint64(10) {
		l := &life{rig: r, random: rand.New(rand.NewPCG(seed, 13)), host: fmt.Sprintf("life%d.test", seed), broken: broken}
		l.owner = r.owner(l.host)
		l.id = r.Submit([]auth.Caller{anonymous, r.Admin}[seed%2], l.host, simhost.Card(l.host, "Agent")).ID
		moves := l.moves()
		names := slices.Sorted(maps.Keys(moves))
		for range 60 {
			name := names[l.random.IntN(len(names))]
			l.steps = append(l.steps, name)
			moves[name]()
			l.checkLists()
		}
	}
	for invariant, steps := range broken {
		t.Errorf("%s: broken after %s", invariant, steps)
	}
}
