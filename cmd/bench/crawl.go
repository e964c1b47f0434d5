package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/internal/launch"
)

const (
	rowPolling     = "crawl: polling unchanged cards"
	rowRegistering = "crawl: first registration of signed cards"
	rowStalling    = "crawl: lateness, a tenth of hosts stalling"

	crawlClients = 32
	hostLatency  = 100 * time.Millisecond
	// stallRun outlasts the fetch timeout twice, so that stalled workers pile up as far as they ever will.
	stallRun = 25 * time.Second
)

// crawling is the part of a run that fetches from the simulated hosts, with a TLS handshake for each.
type crawling struct {
	*bench
	server   *launch.Server
	window   time.Duration
	pollLoop result
}

func (b *bench) measureCrawling(ctx context.Context) error {
	if !slices.ContainsFunc([]string{rowPolling, rowRegistering, rowStalling}, b.rows.MatchString) {
		return nil
	}
	server, err := b.serve()
	if err != nil {
		return err
	}
	defer server.Kill()
	c := &crawling{bench: b, server: server, window: 3 * b.Duration}
	// A first start has every card checked in full, which these rows are not about.
	if err := c.rest(ctx); err != nil {
		return err
	}
	if err := server.WaitReady(ctx); err != nil {
		return err
	}
	for agent := range min(b.Agents, targetSize) {
		if err := b.hosts.Prepare(b.cards.Host(agent)); err != nil {
			return err
		}
	}
	for _, step := range []struct {
		name    string
		measure func(context.Context) error
	}{{rowPolling, c.measurePolling}, {rowStalling, c.measureStalling}, {rowRegistering, c.measureRegistering}} {
		if !b.rows.MatchString(step.name) {
			continue
		}
		if err := step.measure(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		if err := c.rest(ctx); err != nil {
			return err
		}
	}
	printRow("peak memory, crawling too", result{}, 0, atMost(float64(residentMB(server.Process.Pid, "VmHWM")), 400*max(float64(b.Agents)/targetSize, 1), "MB"))
	return server.Stop()
}

// rest leaves every agent settled and nothing due.
func (c *crawling) rest(ctx context.Context) error {
	return c.exec(ctx,
		fmt.Sprintf(`UPDATE crawls SET next_at = now() + '10 years', settled_revision = %d, failures = 0, problem = NULL, fence = nextval('fences')
			WHERE next_at < now() + '1 year'`, card.Revision),
		`DELETE FROM catalogs`, `VACUUM ANALYZE crawls`, `CHECKPOINT`)
}

// registrationPaths are what registering a domain with a signed card asks for.
var registrationPaths = []string{card.WellKnownPath, "/.well-known/jwks.json", "/.well-known/ard.json", "/.well-known/ai-catalog.json", "/", "/robots.txt"}

// bareLoop asks each host for some paths over one new connection, with net/http alone, and stores nothing.
// The card is answered 304, so the hosts spend no time on making it.
func (c *crawling) bareLoop(ctx context.Context, name string, paths ...string) (result, error) {
	transport := &http.Transport{Proxy: http.ProxyURL(c.hosts.ProxyURL()), TLSClientConfig: &tls.Config{RootCAs: c.hosts.Roots()}}
	measured, err := load(ctx, crawlClients, c.window, func(n int) error {
		agent := n % min(c.Agents, targetSize)
		for i, path := range paths {
			outgoing, err := http.NewRequest(http.MethodGet, "https://"+c.cards.Host(agent)+path, nil)
			if err != nil {
				return err
			}
			outgoing.Header.Set("If-None-Match", etag(agent, 0))
			outgoing.Close = i == len(paths)-1
			response, err := transport.RoundTrip(outgoing)
			if err != nil {
				return err
			}
			_, err = io.Copy(io.Discard, response.Body)
			if err := errors.Join(err, response.Body.Close()); err != nil {
				return err
			}
		}
		return nil
	})
	printRow("  bare loop: "+name, measured, 0, "")
	return measured, err
}

// measurePolling makes every card due, and counts the polls whose results were stored.
func (c *crawling) measurePolling(ctx context.Context) error {
	bare, err := c.bareLoop(ctx, "the request of a poll", card.WellKnownPath)
	if err != nil {
		return err
	}
	c.pollLoop = bare
	if err := c.exec(ctx, fmt.Sprintf(`UPDATE crawls SET next_at = now() - '1 day'::interval + agent * '1 ms'::interval WHERE agent <= %d`, c.Agents)); err != nil {
		return err
	}
	start := time.Now()
	time.Sleep(c.window)
	var (
		polls   int
		elapsed time.Duration
	)
	if err := c.db.QueryRow(ctx, `SELECT count(*), max(checked_at) - $1 FROM crawls WHERE checked_at > $1 AND failures = 0`, start).Scan(&polls, &elapsed); err != nil {
		return err
	}
	rate := float64(polls) / elapsed.Seconds()
	printRow(rowPolling, result{perSecond: rate}, c.server.Process.Pid, atLeast(rate/bare.perSecond, 0.6, "of the bare loop"))
	return nil
}

// measureStalling polls as fast as the shortest interval ever asks of this many agents, and times how late the healthy hosts are reached.
func (c *crawling) measureStalling(ctx context.Context) error {
	gap := crawler.DefaultPolicy.Min / time.Duration(min(c.Agents, targetSize))
	count, start := int(stallRun/gap), time.Now().Add(2*time.Second)
	var (
		mu       sync.Mutex
		lateness []time.Duration
	)
	defer c.hosts.slowDown(hostLatency, func(agent int) {
		mu.Lock()
		defer mu.Unlock()
		lateness = append(lateness, time.Since(start.Add(time.Duration(agent)*gap)))
	})()
	if _, err := c.db.Exec(ctx, `UPDATE crawls SET next_at = $1::timestamptz + (agent - 1) * $2::interval WHERE agent <= $3`, start, gap, count); err != nil {
		return err
	}
	time.Sleep(time.Until(start.Add(stallRun + time.Second)))
	mu.Lock()
	measured, reached := summarise(lateness, stallRun), len(lateness)
	mu.Unlock()
	printRow(rowStalling, measured, c.server.Process.Pid, fmt.Sprintf("%d of %d healthy hosts reached", reached, count-(count+9)/10))
	time.Sleep(10 * time.Second) // the last stalled fetches time out
	return nil
}

// measureRegistering registers new domains through the API.
func (c *crawling) measureRegistering(ctx context.Context) error {
	bare, err := c.bareLoop(ctx, "the requests of a registration", registrationPaths...)
	if err != nil {
		return err
	}
	var first int
	if err := c.db.QueryRow(ctx, `SELECT max(seq) + $1 FROM agents`, crawlClients).Scan(&first); err != nil {
		return err
	}
	count := int(bare.perSecond * c.window.Seconds() / 2)
	for agent := first; agent < first+count; agent++ {
		signed, err := c.hosts.signer.Sign(c.cards.Card(agent, 0))
		if err := errors.Join(err, c.hosts.Prepare(c.cards.Host(agent))); err != nil {
			return err
		}
		c.hosts.publish(agent, signed)
	}
	measured, err := load(ctx, crawlClients, c.window, func(n int) error {
		if n >= count {
			return errExhausted
		}
		return request{url: c.server.URL + "/v1/registrations", body: fmt.Sprintf(`{"url":%q}`, c.cards.Host(first+n)), asAdmin: true}.send(io.Discard)
	})
	if err != nil {
		return err
	}
	var unverified int
	if err := c.db.QueryRow(ctx, `SELECT count(*) FROM listings WHERE agent > $1 AND NOT 'signature:verified' = ANY (terms)`, c.Agents).Scan(&unverified); err != nil {
		return err
	}
	if unverified > 0 {
		return fmt.Errorf("%d of the new agents are not verified", unverified)
	}
	note := atLeast(measured.perSecond/bare.perSecond, 0.2, "of the bare loop")
	if c.pollLoop.perSecond > 0 {
		note += "; " + atLeast(measured.perSecond/c.pollLoop.perSecond, 0, "of that of a poll")
	}
	printRow(rowRegistering, measured, c.server.Process.Pid, note)
	return nil
}
