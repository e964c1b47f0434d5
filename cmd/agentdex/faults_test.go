//go:build faults && unix

package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/local"
	"github.com/agentdex-project/agentdex/store/pgtest"
	"github.com/agentdex-project/agentdex/verify"
)

const kills = 50

// cluster is two API replicas and two crawlers on one Postgres, under a load of registrations and card changes.
type cluster struct {
	*world
	postgres *local.Server
	dataDir  string
	apis     [2]atomic.Pointer[instance]
	crawlers [2]atomic.Pointer[instance]

	mu sync.Mutex
	// live maps each host to the hash of the card that it serves, and acknowledged to the id that a registration returned.
	live, acknowledged map[string]string
	// writes counts the registrations and changes so far.
	writes atomic.Int64
}

func newCluster(t *testing.T) *cluster {
	// In a short path that Postgres's account can reach, the socket is the same at every start.
	dataDir := must(os.MkdirTemp("", "faults-"))(t)
	t.Cleanup(func() { os.RemoveAll(dataDir) })
	if err := os.Chmod(dataDir, 0o755); err != nil {
		t.Fatal(err)
	}
	c := &cluster{dataDir: dataDir, live: map[string]string{}, acknowledged: map[string]string{}}
	c.startPostgres(t)
	t.Cleanup(func() { _ = c.postgres.Stop() })
	c.world = newWorld(t, "--database-url", c.postgres.URL(), "--admin-token", adminToken, "--rate-limit=0", "--no-probe",
		"--log-level=warn", "--poll-min=1s", "--poll-default=2s", "--poll-max=3s")
	for i := range 2 {
		c.apis[i].Store(c.serve("--roles=api"))
		c.crawlers[i].Store(c.serve("--roles=crawler"))
	}
	return c
}

func (c *cluster) startPostgres(t *testing.T) {
	c.postgres = must(local.Start(t.Context(), local.Options{DataDir: c.dataDir}))(t)
}

func (c *cluster) count(sql string) (n int) {
	c.t.Helper()
	conn := must(pgx.Connect(c.t.Context(), c.postgres.URL()))(c.t)
	defer conn.Close(c.t.Context())
	if err := conn.QueryRow(c.t.Context(), sql).Scan(&n); err != nil {
		c.t.Fatal(err)
	}
	return n
}

// publish serves a card that the host has never served, so a hash that is stored twice is a doubled version.
func (c *cluster) publish(host string) {
	n := c.writes.Add(1)
	body := simhost.Card(host, fmt.Sprint("Agent ", n), fmt.Sprint("tag-", n%7))
	sum := sha256.Sum256(body)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Host(host).SetCard(body)
	c.live[host] = hex.EncodeToString(sum[:])
}

// write registers and changes cards until stop is closed. A request that fails is simply not acknowledged.
func (c *cluster) write(writer int, stop <-chan struct{}) {
	r, pace := rand.New(rand.NewPCG(1, uint64(writer))), time.NewTicker(50*time.Millisecond)
	defer pace.Stop()
	for n := 0; ; n++ {
		select {
		case <-stop:
			return
		case <-pace.C:
		}
		// Writers share hosts, so registrations, refreshes and polls of one agent race.
		host := fmt.Sprintf("agent%d.example", r.IntN(n/4+1))
		c.publish(host)
		if r.IntN(3) == 0 {
			continue // left for a crawler to find
		}
		status, answer, err := c.apis[r.IntN(2)].Load().try(http.MethodPost, "/v1/registrations", adminToken, registration(host))
		var result wire.Registered
		switch {
		case err != nil || status == http.StatusServiceUnavailable:
		case status/100 != 2 || json.Unmarshal(answer, &result) != nil:
			c.t.Errorf("registering %s: %d %s", host, status, answer)
		default:
			c.mu.Lock()
			if id, known := c.acknowledged[host]; known && id != result.Agents[0].ID {
				c.t.Errorf("%s was %s and is now %s", host, id, result.Agents[0].ID)
			}
			c.acknowledged[host] = result.Agents[0].ID
			c.mu.Unlock()
		}
	}
}

func (c *cluster) letWritesPass(n int64) {
	until := c.writes.Load() + n
	registrytest.Eventually(c.t, "more writes have passed", func() bool { return c.writes.Load() >= until })
}

// follow replays the feed into a map of ids to hashes, across replicas, until stop is closed and it has read to the end.
func (c *cluster) follow(stop <-chan struct{}) map[string]string {
	state, cursor := map[string]string{}, ""
	for n := 0; ; n++ {
		var last bool
		select {
		case <-stop:
			last = true
		case <-time.After(10 * time.Millisecond):
		}
		status, answer, err := c.apis[n%2].Load().try(http.MethodGet, "/v1/changes?limit=100&wait=1"+cursor, "", "")
		var page wire.ChangePage
		if err != nil || status != http.StatusOK || json.Unmarshal(answer, &page) != nil {
			if last {
				c.t.Errorf("the feed cannot be read to its end: %d %s %v", status, answer, err)
				return state
			}
			continue
		}
		for _, change := range page.Changes {
			if _, known := state[change.AgentID]; known == (change.Type == wire.Added) {
				c.t.Errorf("the feed has %s for %s, which was known: %t", change.Type, change.AgentID, known)
			}
			state[change.AgentID] = change.SHA256
		}
		if cursor = "&cursor=" + page.NextCursor; last && !page.More {
			return state
		}
	}
}

func everyAgent(i *instance, path string) (agents []wire.Agent) {
	for cursor := ""; ; {
		page := read[agentList](i, path+"?limit=100"+cursor)
		if agents, cursor = append(agents, page.Agents...), "&cursor="+page.NextCursor; page.NextCursor == "" {
			return agents
		}
	}
}

func TestNothingIsLostOrDoubledUnderFaults(t *testing.T) {
	c := newCluster(t)
	var writers sync.WaitGroup
	stopWriting, stopFollowing, followed := make(chan struct{}), make(chan struct{}), make(chan map[string]string, 1)
	endWrites := sync.OnceFunc(func() { close(stopWriting); writers.Wait() })
	endFeed := sync.OnceValue(func() map[string]string { close(stopFollowing); return <-followed })
	defer endFeed()
	defer endWrites()
	for writer := range 3 {
		writers.Go(func() { c.write(writer, stopWriting) })
	}
	go func() { followed <- c.follow(stopFollowing) }()

	r := rand.New(rand.NewPCG(2, 2))
	for kill := range kills {
		c.letWritesPass(int64(5 + r.IntN(20)))
		victim, role := &c.apis[r.IntN(2)], "--roles=api"
		if kill%2 == 1 {
			victim, role = &c.crawlers[r.IntN(2)], "--roles=crawler"
		}
		victim.Load().Kill()
		victim.Store(c.serve(role))
		switch kill {
		case 10, 40:
			c.cutNotifications()
		case 20:
			c.crashPostgres()
		case 30:
			c.stopPostgresAWhile()
		}
	}
	endWrites()

	var stored []wire.Agent
	registrytest.Eventually(t, "every listing follows its live card", func() bool {
		stored = everyAgent(c.apis[0].Load(), "/v1/agents")
		return !slices.ContainsFunc(stored, func(a wire.Agent) bool { return a.SHA256 != c.live[a.Domain] })
	})
	ids, hashes := map[string]string{}, map[string]string{}
	for _, agent := range stored {
		ids[agent.Domain], hashes[agent.ID] = agent.ID, agent.SHA256
	}
	maps.DeleteFunc(ids, func(host, _ string) bool { return c.acknowledged[host] == "" })
	if diff := cmp.Diff(c.acknowledged, ids); diff != "" || len(ids) < kills {
		t.Errorf("of %d acknowledged registrations (-want +stored):\n%s", len(c.acknowledged), diff)
	}
	for i := range c.apis {
		registrytest.Eventually(t, "a replica's search agrees with Postgres", func() bool { return cmp.Equal(stored, everyAgent(c.apis[i].Load(), "/v1/search")) })
	}
	if diff := cmp.Diff(hashes, endFeed()); diff != "" {
		t.Errorf("the feed adds up to something else (-stored +replayed):\n%s", diff)
	}
	for what, sql := range map[string]string{
		"doubled agents":   `SELECT count(*) - count(DISTINCT domain) FROM agents`,
		"doubled versions": `SELECT count(*) - count(DISTINCT (agent, sha256)) FROM versions`,
		"gaps in the feed": `SELECT count(*) FROM (SELECT (terms_before IS NULL) <> lag(terms_after IS NULL, 1, true)
			OVER (PARTITION BY agent ORDER BY position) AS gap FROM changes) c WHERE gap`,
		"wrong term counts": `SELECT count(*) FROM term_counts FULL JOIN (SELECT term, count(*) FROM listing_terms GROUP BY term) recount USING (term)
			WHERE coalesce(listings, 0) <> coalesce(count, 0)`,
	} {
		if n := c.count(sql); n != 0 {
			t.Errorf("%d %s", n, what)
		}
	}
	t.Logf("%d writes, %d agents, %d versions, %d kills", c.writes.Load(), len(stored), c.count(`SELECT count(*) FROM versions`), kills)
}

func (c *cluster) cutNotifications() {
	registrytest.Eventually(c.t, "both NOTIFY connections are cut", func() bool {
		return c.count(`SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE query LIKE 'LISTEN %'`) >= 2
	})
}

func (c *cluster) crashPostgres() {
	crashed := c.postgres.PID()
	if err := syscall.Kill(crashed, syscall.SIGKILL); err != nil {
		c.t.Fatal(err)
	}
	registrytest.Eventually(c.t, "Postgres is started again", func() bool { return c.postgres.PID() != crashed })
	c.waitForWrites()
}

func (c *cluster) stopPostgresAWhile() {
	if err := c.postgres.Stop(); err != nil {
		c.t.Fatal(err)
	}
	c.letWritesPass(30)
	for i := range c.apis {
		api := c.apis[i].Load()
		if read[agentList](api, "/v1/search?q=agent").Total == 0 {
			c.t.Error("search finds nothing while Postgres is down")
		}
		api.expect(http.StatusOK, http.MethodGet, "/", "", "")
		api.expect(http.StatusOK, http.MethodGet, "/readyz", "", "")
		api.expect(http.StatusServiceUnavailable, http.MethodPost, "/v1/registrations", adminToken, registration("agent0.example"))
	}
	c.startPostgres(c.t)
	c.waitForWrites()
}

func (c *cluster) waitForWrites() {
	for i := range c.apis {
		registrytest.Eventually(c.t, "a replica writes again", func() bool {
			status, _, _ := c.apis[i].Load().try(http.MethodPost, "/v1/registrations", adminToken, registration("agent0.example"))
			return status/100 == 2
		})
	}
}

func TestCrawlerPausedPastItsLeaseOverwritesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, append(fastPolls, "--database-url", pgtest.Database(t), "--admin-token", adminToken)...)
	api, host := w.serve("--roles=api"), w.Host("tides.example")
	host.SetCard(simhost.Card("tides.example", "Tides", "first"))
	tides := api.register("tides.example")

	// The card is signed, so the crawler has it in hand when it asks for the key set, and is paused there.
	signer := verify.Signer{Key: must(verify.GenerateKey("ES256"))(t)}
	asked, paused := make(chan struct{}), make(chan struct{})
	ask := sync.OnceFunc(func() { close(asked) })
	host.Handle("/.well-known/jwks.json", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		ask()
		<-paused
		_, _ = w.Write(signer.KeySet())
	}))
	host.SetCard(must(signer.Sign(simhost.Card("tides.example", "Tides", "stale")))(t))
	sleeper := w.serve("--roles=crawler")
	<-asked
	if err := sleeper.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	resume := func() { _ = sleeper.Process.Signal(syscall.SIGCONT) }
	defer resume()
	close(paused)

	host.SetCard(simhost.Card("tides.example", "Tides", "newest"))
	other := w.serve("--roles=crawler")
	registrytest.Eventually(t, "the lease returns and another crawler takes it", func() bool { return api.found("tag=newest") == tides.ID })
	if err := other.Stop(); err != nil {
		t.Fatal(err)
	}
	resumed := time.Now()
	resume()
	registrytest.Eventually(t, "the paused crawler works again", func() bool { return api.agent(tides.ID).Crawl.LastCheckedAt.After(resumed) })
	history := decode[struct{ Versions []wire.Version }](t, api.expect(http.StatusOK, http.MethodGet, "/v1/agents/"+tides.ID+"/versions", adminToken, ""))
	if len(history.Versions) != 2 || api.found("tag=newest") != tides.ID {
		t.Errorf("the stale result was stored: %+v", history.Versions)
	}
}

func TestSlowAndOversizedRequestsAreCutOff(t *testing.T) {
	t.Parallel()
	server := newWorld(t, "--database-url", pgtest.Database(t)).serve()
	const post = "POST /v1/registrations HTTP/1.1\r\nHost: registry\r\n"
	var clients sync.WaitGroup
	for name, test := range map[string]struct{ send, want string }{
		"headers that never end": {post, ""},
		"a body that never ends": {post + "Content-Length: 100\r\n\r\n{", "HTTP/1.1 4"},
		"a huge body":            {post + "Content-Length: 100000000\r\n\r\n" + strings.Repeat(" ", 5<<20), "HTTP/1.1 413"},
		"huge headers":           {post + "X-Padding: " + strings.Repeat("x", 1<<20), "HTTP/1.1 431"},
	} {
		conn := must(net.Dial("tcp", strings.TrimPrefix(server.URL, "http://")))(t)
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(2 * requestTimeout))
		go func() { _, _ = io.WriteString(conn, test.send) }()
		clients.Go(func() {
			answer := bufio.NewReader(conn)
			status, _ := answer.ReadString('\n')
			_, err := io.Copy(io.Discard, answer)
			if errors.Is(err, os.ErrDeadlineExceeded) || !strings.HasPrefix(status, test.want) {
				t.Errorf("%s: got %q, then %v", name, status, err)
			}
		})
	}
	clients.Wait()
}
