package registry_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

// daysPass makes every agent's checks so far older, as if no check had been made since.
func (r *rig) daysPass(days int) {
	r.exec(`UPDATE crawls SET good_at = good_at - $1::interval, checked_at = checked_at - $1::interval`, time.Duration(days)*24*time.Hour)
}

func TestOnlyObservedFailureCountsTowardsGone(t *testing.T) {
	for name, test := range map[string]struct {
		// gaps holds the days before each failed check.
		gaps []int
		want wire.Status
	}{
		"one failure after downtime":  {[]int{8}, wire.Listed},
		"downtime between failures":   {[]int{0, 30, 0, 30}, wire.Listed},
		"six days of daily failures":  {[]int{8, 1, 1, 1, 1, 1, 1}, wire.Listed},
		"a week of daily failures":    {[]int{0, 1, 1, 1, 1, 1, 1, 1}, wire.Gone},
		"a week, with downtime in it": {[]int{0, 1, 1, 1, 30, 1, 1, 1}, wire.Gone},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, registry.Config{})
			agent := r.Publish(acme, simhost.Card(acme, "A"))
			r.Network.Host(acme).Handle(card.WellKnownPath, status(http.StatusServiceUnavailable))
			for _, days := range test.gaps {
				r.daysPass(days)
				agent = r.refresh(agent)
			}
			same(t, "status", agent.Status, test.want)
			if wait := agent.Crawl.NextCheckAt.Sub(agent.Crawl.LastCheckedAt); len(test.gaps) == 1 && wait > 6*time.Minute {
				t.Errorf("the check after one failure is in %v", wait)
			}
		})
	}
}

func TestGoodCardStartsTheCountAfresh(t *testing.T) {
	r := start(t, registry.Config{})
	body := simhost.Card(acme, "A")
	agent := r.Publish(acme, body)
	for range 2 {
		for range 7 {
			r.daysPass(1)
			same(t, "status", r.Change(agent, []byte(`{}`)).Status, wire.Listed)
		}
		r.Change(agent, body)
	}
}

func TestTimeWithoutTheCredentialsKeyDoesNotCountTowardsGone(t *testing.T) {
	r := start(t, registry.Config{})
	r.protect(acme, "A", hasKey)
	agent := r.registered(r.Admin, wire.Registration{URL: acme, Credentials: keyHeader})
	mistyped := r.restart(registry.Config{CredentialsKey: strings.Repeat("k", 32)})
	for range 9 {
		r.daysPass(1)
		agent = mistyped.refresh(agent)
	}
	same(t, "status and problems", []any{agent.Status, problems(agent)}, []any{wire.Listed, []string{"credentials-unreadable"}})
}
