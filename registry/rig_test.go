package registry_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

const (
	acme = "acme.test"
	// intranet is on the rig's --allow-private list.
	intranet = "agents.corp.test"
)

var anonymous auth.Caller

type rig struct {
	*registrytest.Fixture
	t *testing.T
}

// start runs the test in parallel with others. It turns probes off.
func start(t *testing.T, config registry.Config) *rig {
	t.Helper()
	config.NoProbe = true
	return startWith(t, config, func(*egress.Options) {})
}

func startWith(t *testing.T, config registry.Config, adjust func(*egress.Options)) *rig {
	t.Helper()
	t.Parallel()
	network := must(simhost.Start())
	t.Cleanup(network.Close)
	options := network.EgressOptions()
	options.AllowPrivate = must(egress.ParseAllowlist([]string{"*.corp.test"}))
	adjust(&options)
	return &rig{Fixture: registrytest.Start(t, pgtest.Database(t), network, options, config), t: t}
}

// restart returns the rig as another process with other settings sees it.
func (r *rig) restart(config registry.Config) *rig {
	config.NoProbe = true
	next := &rig{Fixture: r.Replica(config), t: r.t}
	r.ok(next.Reconcile(r.t.Context()))
	return next
}

// must is for steps that cannot fail unless the test is broken.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	expect.Same(t, what, got, want)
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// fails demands an error of a kind, whose message has each of some phrases.
func (r *rig) fails(err error, kind fault.Kind, phrases ...string) {
	r.t.Helper()
	expect.Fault(r.t, err, kind, phrases...)
}

func (r *rig) exec(sql string, args ...any) { r.t.Helper(); r.Exec(sql, args...) }
func (r *rig) count(from string) int        { r.t.Helper(); return r.Count(from) }
func (r *rig) keptNowhere(text string)      { r.t.Helper(); r.KeptNowhere(text) }
func (r *rig) acts(subject string) []string { return r.Actions(subject) }
func (r *rig) crawl()                       { r.Crawl() }

// work makes every row of a table due, and waits until the background work has scheduled each anew.
func (r *rig) work(table string) {
	r.t.Helper()
	r.crawl()
	r.exec(`UPDATE ` + table + ` SET next_at = now()`)
	due := table + ` WHERE next_at < now() + '2 minutes'`
	registrytest.Eventually(r.t, "the "+table+" are done", func() bool {
		if table == "key_sets" {
			// A poll that meets other keys meanwhile asks for one more check, a minute after this one.
			r.exec(`UPDATE key_sets SET next_at = now() WHERE doubted AND next_at > now()`)
		}
		return r.count(due) == 0
	})
}

func (r *rig) poll() { r.t.Helper(); r.work("crawls") }

// weekPasses makes it as if every agent's checks had been seen to fail for eight days.
func (r *rig) weekPasses() {
	r.exec(`UPDATE crawls SET good_at = good_at - interval '8 days', failing_for = '8 days'`)
}

func (r *rig) caller(role auth.Role, groups ...string) auth.Caller {
	_, caller := r.Token(role, groups...)
	return caller
}

func (r *rig) owner(domain string) auth.Caller {
	_, caller := r.Owner(domain)
	return caller
}

func (r *rig) register(caller auth.Caller, url string) (wire.Registered, error) {
	return r.Register(r.t.Context(), caller, wire.Registration{URL: url})
}

func (r *rig) registered(caller auth.Caller, request wire.Registration) wire.Agent {
	r.t.Helper()
	result, err := r.Register(r.t.Context(), caller, request)
	r.ok(err)
	return result.Agents[0]
}

// now returns an agent as the admin sees it at present.
func (r *rig) now(agent wire.Agent) wire.Agent {
	r.t.Helper()
	agent, err := r.Agent(r.t.Context(), r.Admin, agent.ID)
	r.ok(err)
	return agent
}

func (r *rig) refresh(agent wire.Agent) wire.Agent {
	r.t.Helper()
	agent, err := r.Refresh(r.t.Context(), r.Admin, agent.ID)
	r.ok(err)
	return agent
}

// states returns those of an agent's versions, newest first.
func (r *rig) states(caller auth.Caller, agent wire.Agent) []string {
	return each(must(r.Versions(r.t.Context(), caller, agent.ID, registry.Page{})).Versions, func(v wire.Version) string { return v.State })
}

// shows demands that both indexes give a caller the agents with these names, for a query string.
func (r *rig) shows(caller auth.Caller, query string, names ...string) {
	r.t.Helper()
	filter := filterOf(query)
	sorted := func(summaries [][]byte) []string {
		return slices.Sorted(slices.Values(each(summaries, func(s []byte) string { return summaryOf(s).Name })))
	}
	same(r.t, "the list for "+query, sorted(must(r.List(r.t.Context(), caller, filter, registry.Page{Limit: wire.MaxLimit})).Summaries), names)
	// Background work commits a moment before this process's search shows it.
	registrytest.Eventually(r.t, "search agrees with the list for "+query, func() bool {
		hits := must(r.Search(caller, search.Query{Filter: filter, Limit: wire.MaxLimit})).Hits
		return slices.Equal(sorted(each(hits, func(h search.Hit) []byte { return h.Summary })), names)
	})
}

func (r *rig) worklist(list wire.Worklist) []string {
	return each(must(r.Worklist(r.t.Context(), r.Admin, list, registry.Page{})).Agents, nameOf)
}

// requests returns those that a host got for a path.
func (r *rig) requests(host, path string) []simhost.Request {
	return slices.DeleteFunc(r.Network.Host(host).Requests(), func(request simhost.Request) bool { return request.Path != path })
}

func (r *rig) lastStatus(host, path string) int {
	requests := r.requests(host, path)
	return requests[len(requests)-1].Status
}

func each[T, U any](items []T, pick func(T) U) []U {
	picked := make([]U, len(items))
	for i, item := range items {
		picked[i] = pick(item)
	}
	return picked
}

func nameOf(agent wire.Agent) string { return agent.Name }

func filterOf(query string) search.Filter {
	return must(search.ParseFilter(must(search.ParseQuery(query))))
}

func summaryOf(summary []byte) (agent wire.Agent) {
	must(0, json.Unmarshal(summary, &agent))
	return agent
}

func problems(agent wire.Agent) []string {
	return each(agent.Crawl.Problem, func(f card.Finding) string { return f.Code })
}

func reasons(agent wire.Agent) []string {
	if agent.Waiting == nil {
		return nil
	}
	return each(agent.Waiting.Reasons, func(r card.Reason) string { return r.Code })
}

// with returns a card with the members of a JSON object put in place of its own.
func with(body []byte, members string) []byte {
	fields := map[string]json.RawMessage{}
	must(0, json.Unmarshal(body, &fields))
	must(0, json.Unmarshal([]byte(members), &fields))
	return must(json.Marshal(fields))
}

// risky returns a card whose endpoint is on a domain that its host has not used.
func risky(name string) []byte { return simhost.Card("other-cloud.net", name) }

func status(code int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
}

// hold makes the next request for a path wait, and answer with a body once release is called. arrived closes when it has come.
func hold(host *simhost.Host, path string, body []byte) (arrived chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	host.Handle(path, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		arrive()
		<-released
		_, _ = w.Write(body)
	}))
	return arrived, func() { close(released) }
}
