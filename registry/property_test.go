package registry_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/search"
)

// modelled is what the test expects of one agent, worked out without the registry's terms.
type modelled struct {
	agent        wire.Agent
	tags, groups []string
	streaming    bool
	suspended    bool
}

type model struct {
	*rig
	random *rand.Rand
	agents []*modelled
	hosts  int
}

var modelTags, modelGroups = []string{"rain", "snow", "c", "c#", "天气"}, []string{"finance", "legal"}

func (m *model) some(of []string, least int) []string {
	picked := each(m.random.Perm(len(of)), func(i int) string { return of[i] })
	return picked[:least+m.random.IntN(min(len(of), 3)+1-least)]
}

func (m *model) card(a *modelled, host string) []byte {
	a.tags, a.streaming = m.some(modelTags, 1), m.random.IntN(2) == 0
	return with(simhost.Card(host, host, a.tags...), fmt.Sprintf(`{"capabilities": {"streaming": %t}}`, a.streaming))
}

func (m *model) step() {
	ctx, choice := m.t.Context(), m.random.IntN(10)
	if choice < 3 || len(m.agents) == 0 {
		m.hosts++
		a, host := &modelled{}, fmt.Sprintf("host%d.test", m.hosts)
		a.agent, m.agents = m.Publish(host, m.card(a, host)), append(m.agents, a)
		return
	}
	i := m.random.IntN(len(m.agents))
	switch a := m.agents[i]; {
	case choice < 6:
		a.agent = m.Change(a.agent, m.card(a, a.agent.Domain))
	case choice < 8:
		a.groups = m.some(modelGroups, 0)
		must(m.Curate(ctx, m.Admin, a.agent.ID, wire.Curation{Private: new(len(a.groups) > 0), Groups: &a.groups}))
	case choice < 9:
		toggle := m.Suspend
		if a.suspended {
			toggle = m.Restore
		}
		must(toggle(ctx, m.Admin, a.agent.ID, "by chance"))
		a.suspended = !a.suspended
	default:
		m.ok(m.Delete(ctx, m.Admin, a.agent.ID, ""))
		m.agents = slices.Delete(m.agents, i, i+1)
	}
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(one string) bool { return slices.Contains(b, one) })
}

// question returns a random query, and the agents that a scan finds for it, as "id hash".
func (m *model) question(caller auth.Caller) (query string, want []string) {
	var (
		parts   []string
		clauses [][]string
	)
	for range m.random.IntN(3) {
		clauses = append(clauses, m.some(modelTags, 1))
		parts = append(parts, "tag="+strings.ReplaceAll(strings.Join(clauses[len(clauses)-1], ","), "#", "%23"))
	}
	streaming := m.random.IntN(3) == 0
	if streaming {
		parts = append(parts, "capability=streaming")
	}
	for _, a := range m.agents {
		visible := !a.suspended && (len(a.groups) == 0 || caller.Role >= auth.Curator || overlap(a.groups, caller.Groups))
		if visible && (a.streaming || !streaming) && !slices.ContainsFunc(clauses, func(c []string) bool { return !overlap(c, a.tags) }) {
			want = append(want, a.agent.ID+" "+a.agent.SHA256)
		}
	}
	return strings.Join(parts, "&"), want
}

// walk follows cursors to the end, and gives the totals instead where any page's total is not the number found.
func walk(page func(cursor string) (summaries [][]byte, total int, next string)) []string {
	found, totals := []string{}, []int{}
	for cursor := ""; len(totals) == 0 || cursor != ""; {
		summaries, total, next := page(cursor)
		found = append(found, each(summaries, func(s []byte) string { return summaryOf(s).ID + " " + summaryOf(s).SHA256 })...)
		totals, cursor = append(totals, total), next
	}
	if slices.Min(totals) != len(found) || slices.Max(totals) != len(found) {
		return []string{fmt.Sprint("totals ", totals, " for ", len(found))}
	}
	return found
}

func searchAll(r *rig, caller auth.Caller, filter search.Filter, limit int) []string {
	return walk(func(cursor string) ([][]byte, int, string) {
		result := must(r.Search(caller, search.Query{Filter: filter, Limit: limit, Cursor: cursor}))
		return each(result.Hits, func(h search.Hit) []byte { return h.Summary }), result.Total, result.NextCursor
	})
}

func replay(r *rig, caller auth.Caller, filter search.Filter, limit int) []string {
	state := map[string]string{}
	for page := (wire.ChangePage{More: true}); page.More; {
		page = must(r.Changes(r.t.Context(), caller, feed.Query{Filter: filter, Page: registry.Page{Limit: limit, Cursor: page.NextCursor}}))
		for _, change := range page.Changes {
			_, known := state[change.AgentID]
			// An agent that has since been hidden shows only as removed.
			if change.Type != wire.Removed {
				same(r.t, "the agent of an "+string(change.Type)+" is known", known, change.Type == wire.Updated)
			}
			if state[change.AgentID] = change.AgentID + " " + change.SHA256; change.Type == wire.Removed {
				delete(state, change.AgentID)
			}
		}
	}
	return slices.Sorted(maps.Values(state))
}

func TestEveryWayToReadAgreesWithAScan(t *testing.T) {
	r := start(t, registry.Config{})
	m, replica := &model{rig: r, random: rand.New(rand.NewPCG(1, 2))}, r.restart(registry.Config{})
	callers := []auth.Caller{anonymous, r.caller(auth.Reader, "legal"), r.caller(auth.Publisher, modelGroups...), r.Admin}
	for range 25 {
		for range 8 {
			m.step()
		}
		for _, caller := range callers {
			query, want := m.question(caller)
			filter, limit, asked := filterOf(query), 1+m.random.IntN(12), query+" as "+caller.Role.String()
			same(t, "search for "+asked, searchAll(r, caller, filter, limit), want)
			same(t, "list for "+asked, walk(func(cursor string) ([][]byte, int, string) {
				list := must(r.List(t.Context(), caller, filter, registry.Page{Limit: limit, Cursor: cursor}))
				return list.Summaries, list.Total, list.NextCursor
			}), want)
			same(t, "feed for "+asked, replay(r, caller, filter, limit*5), slices.Sorted(slices.Values(want)))
			registrytest.Eventually(t, "the replica agrees for "+asked, func() bool {
				return slices.Equal(searchAll(replica, caller, filter, wire.MaxLimit), want)
			})
		}
	}
}
