//go:build faults && linux

package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/verify"
)

const crawlerMemoryLimitMB = 400

func peakMemoryMB(t *testing.T, process *os.Process) int {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid)))(t)), "VmHWM:")
	var kB int
	must(fmt.Sscan(rest, &kB))(t)
	return kB >> 10
}

// withMember returns a card with one more member, which may be large, in front.
func withMember(body []byte, member string) []byte {
	return append([]byte("{"+member+","), bytes.TrimPrefix(body, []byte("{"))...)
}

// awaitVersion waits until a number of agents have accepted a version.
func (d *skewedDatabase) awaitVersion(agents, version int) {
	for stored := 0; stored < agents; {
		registrytest.Eventually(d.t, "more changes are stored", func() bool {
			// A poll that was under way when the card changed, or that timed out on a busy machine, is made again.
			must(d.conn.Exec(d.t.Context(), `UPDATE crawls SET next_at = skewed.now() FROM agents
				WHERE seq = agent AND accepted_version < $1 AND next_at > skewed.now() + '2 minutes'`, version))(d.t)
			last := stored
			if err := d.conn.QueryRow(d.t.Context(), `SELECT count(*) FROM agents WHERE accepted_version >= $1`, version).Scan(&stored); err != nil {
				d.t.Fatal(err)
			}
			return stored > last
		})
	}
}

func TestEveryWorkerMeetsALargeDocumentWithinTheMemoryLimit(t *testing.T) {
	signer := verify.Signer{Key: must(verify.GenerateKey("ES256"))(t)}
	var manyKeys strings.Builder
	for i := 0; manyKeys.Len() < card.MaxBytes-1000; i++ {
		fmt.Fprintf(&manyKeys, `{"kty":"OKP","crv":"Ed25519","x":"%042dA"},`, i)
	}
	text := strings.Repeat("lorem ipsum ", (card.MaxBytes-2000)/len("lorem ipsum "))
	for name, test := range map[string]struct {
		hosts int
		// enlarge changes what a host serves.
		enlarge func(host *simhost.Host, name string, round int)
	}{
		"long text": {registry.DefaultCrawlWorkers, func(host *simhost.Host, name string, round int) {
			skill := fmt.Sprintf(`"skills": [{"description":"%d %s","id":"large","name":"Large","tags":["large"]},`, round, text)
			host.SetCard(bytes.Replace(simhost.Card(name, "Large"), []byte(`"skills": [`), []byte(skill), 1))
		}},
		"many values": {registry.DefaultCrawlWorkers, func(host *simhost.Host, name string, round int) {
			host.SetCard(withMember(simhost.Card(name, "Large"), fmt.Sprintf(`"x":[%s%d]`, strings.Repeat("0,", 30_000), round)))
		}},
		"many keys": {128, func(host *simhost.Host, name string, round int) {
			host.SetFile("/.well-known/jwks.json", bytes.Replace(signer.KeySet(), []byte("["), []byte("["+manyKeys.String()), 1))
			host.SetCard(must(signer.Sign(simhost.Card(name, fmt.Sprint("Large ", round))))(t))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			database := newSkewedDatabase(t, 0)
			w := newWorld(t, "--database-url", database.url, "--admin-token", adminToken, "--rate-limit=0", "--review=none", "--log-level=warn")
			api := w.serve("--roles=api")
			hostName := func(i int) string { return fmt.Sprintf("agent%d.example", i) }
			for i := range test.hosts {
				w.Host(hostName(i)).SetCard(simhost.Card(hostName(i), "Small"))
				api.expect(http.StatusCreated, http.MethodPost, "/v1/registrations", adminToken, registration("https://"+hostName(i)+card.WellKnownPath))
			}
			api.Kill()
			crawler := w.serve("--roles=crawler")
			// The second round also loads the large card that the first one stored.
			for round := 1; round <= 2; round++ {
				for i := range test.hosts {
					test.enlarge(w.Host(hostName(i)), hostName(i), round)
				}
				database.pass(2 * time.Hour)
				database.awaitVersion(test.hosts, round+1)
			}
			peak := peakMemoryMB(t, crawler.Process)
			t.Logf("the crawler's peak is %d MB", peak)
			if peak > crawlerMemoryLimitMB {
				t.Errorf("that is past %d MB", crawlerMemoryLimitMB)
			}
		})
	}
}
