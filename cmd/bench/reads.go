package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/internal/launch"
)

const (
	distinctRequests = 20_000
	changesPerSecond = 100
	// The limits on memory and on time to ready hold at this size, and grow in proportion past it.
	targetSize = 100_000
)

// reads is the part of a run that needs the API alone.
type reads struct {
	*bench
	server    *launch.Server
	baselines string
}

func (b *bench) measureReads(ctx context.Context) error {
	baselines, stop, err := b.startBaselines()
	if err != nil {
		return err
	}
	defer stop()
	start := time.Now()
	server, err := b.serve("--roles=api")
	if err != nil {
		return err
	}
	defer server.Kill()
	if err := server.WaitReady(ctx); err != nil {
		return err
	}
	scale := max(float64(b.Agents)/targetSize, 1)
	printRow("time to ready", result{}, server.Process.Pid, atMost(time.Since(start).Seconds(), 10*scale, "s"))

	m := &reads{bench: b, server: server, baselines: baselines}
	for _, step := range []func(context.Context) error{m.measureRows, m.measureCommands, m.measureFullText, m.measureChanging} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	printRow("peak memory", result{}, 0, atMost(float64(residentMB(server.Process.Pid, "VmHWM")), 400*scale, "MB"))
	return server.Stop()
}

// draw makes a row's requests ahead, so that making them is not measured.
func (m *reads) draw(base string, one func(*rand.Rand) request) []request {
	r, requests := rand.New(rand.NewPCG(m.Seed, 1)), make([]request, distinctRequests)
	for i := range requests {
		requests[i] = one(r)
		requests[i].url = base + requests[i].url
	}
	return requests
}

func (m *reads) measureRows(ctx context.Context) error {
	for _, row := range m.readRows() {
		if !m.rows.MatchString(row.name) {
			continue
		}
		lists, unit := [][]request{m.draw(m.server.URL, row.draw)}, "the floor"
		if row.name == rowARD {
			lists, unit = append(lists, m.draw(m.server.URL, m.fourWords("/v1/search"))), "/v1/search"
		} else if row.target > 0 {
			lists = append(lists, []request{{url: m.baselines + "/floor"}})
		}
		measured, err := m.replay(ctx, lists...)
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		var note string
		if row.target > 0 {
			note = atLeast(measured[0].perSecond/measured[1].perSecond, row.target, fmt.Sprintf("of %s at %.0f", unit, measured[1].perSecond))
		}
		printRow(row.name, measured[0], m.server.Process.Pid, note)
	}
	return nil
}

// lastPage follows a list's cursors to its end. A page that fails is taken for the last, and fails its row.
func (m *reads) lastPage(path string) string {
	last := path + "&limit=100"
	for {
		var body bytes.Buffer
		var page struct{ NextCursor string }
		err := request{url: m.server.URL + last}.send(&body)
		if err != nil || json.Unmarshal(body.Bytes(), &page) != nil || page.NextCursor == "" {
			return last
		}
		last = path + "&limit=100&cursor=" + page.NextCursor
	}
}

func (m *reads) fourWords(path string) func(*rand.Rand) request {
	return get(path+"?q=%s", func(r *rand.Rand) string { return url.QueryEscape(m.cards.Words(r, 4)) })
}

func (m *reads) measureFullText(ctx context.Context) error {
	if !m.rows.MatchString(rowFullText) {
		return nil
	}
	if err := m.exec(ctx, fullTextSchema...); err != nil {
		return err
	}
	// One query can outlast a turn, so this side runs in one piece.
	requests := m.draw(m.baselines, m.fourWords("/full-text"))
	baseline, err := load(ctx, m.Clients, 3*m.Duration, func(n int) error { return requests[n%len(requests)].send(io.Discard) })
	if err != nil {
		return err
	}
	words, err := m.replay(ctx, m.draw(m.server.URL, m.fourWords("/v1/search")))
	if err == nil {
		printRow(rowFullText, baseline, 0, "/v1/search is "+atLeast(words[0].perSecond/baseline.perSecond, 100, "times as fast"))
	}
	return err
}

// measureChanging searches while cards really change: each is fetched over TLS, judged, stored and indexed.
func (m *reads) measureChanging(ctx context.Context) error {
	if !m.rows.MatchString(rowChanging) {
		return nil
	}
	requests := m.draw(m.server.URL, m.fourWords("/v1/search"))
	idle, err := m.replay(ctx, requests)
	if err != nil {
		return err
	}
	printRow("  idle: four words", idle[0], m.server.Process.Pid, "")
	var (
		changes errgroup.Group
		busy    []result
	)
	searching, done := context.WithCancel(ctx)
	changes.Go(func() (err error) {
		defer done()
		busy, err = m.replay(ctx, requests)
		return err
	})
	start, revision := time.Now(), int(time.Now().Unix())
	for changed := 0; searching.Err() == nil; changed++ {
		agent := m.Agents - 1 - changed%m.Agents
		m.hosts.publish(agent, m.cards.Card(agent, revision+changed))
		changes.Go(func() error {
			return request{url: m.server.URL + "/v1/agents/" + agentID(agent) + "/refresh", body: " ", asAdmin: true}.send(io.Discard)
		})
		time.Sleep(time.Until(start.Add(time.Duration(changed+1) * time.Second / changesPerSecond)))
	}
	if err := changes.Wait(); err != nil {
		return err
	}
	var stored int
	if err := m.db.QueryRow(ctx, `SELECT count(*) FROM changes WHERE at >= $1`, start).Scan(&stored); err != nil {
		return err
	}
	note := atMost(float64(busy[0].p99)/float64(idle[0].p99), 2, "times the idle p99")
	printRow(rowChanging, busy[0], m.server.Process.Pid, fmt.Sprintf("%s; %.0f changes stored a second", note, float64(stored)/time.Since(start).Seconds()))
	return nil
}

// measureCommands times the command line, one process at a time, from its start to its end.
func (m *reads) measureCommands(ctx context.Context) error {
	r, file := rand.New(rand.NewPCG(m.Seed, 2)), filepath.Join(m.folder, "card.json")
	if err := os.WriteFile(file, m.cards.Card(0, 0), 0o600); err != nil {
		return err
	}
	for _, command := range []struct {
		name string
		args func() []string
	}{
		{"command: search", func() []string { return []string{"search", m.cards.Words(r, 4)} }},
		{"command: show", func() []string { return []string{"show", agentID(r.IntN(m.Agents))} }},
		{"command: check a file", func() []string { return []string{"check", file, "--host", m.cards.Host(0)} }},
		{"command: export every card", func() []string { return []string{"export"} }},
	} {
		if !m.rows.MatchString(command.name) {
			continue
		}
		measured, err := load(ctx, 1, m.Duration/4, func(int) error {
			cmd := launch.Command(m.binary, command.args()...)
			cmd.Env = append(cmd.Env, "AGENTDEX_SERVER="+m.server.URL)
			return cmd.Run()
		})
		if err != nil {
			return fmt.Errorf("%s: %w", command.name, err)
		}
		printRow(command.name, result{p50: measured.p50, p99: measured.p99}, 0, "")
	}
	return nil
}
