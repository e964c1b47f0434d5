package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/cli"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/demo"
	"github.com/agentdex-project/agentdex/internal/logging"
	"github.com/agentdex-project/agentdex/internal/metrics"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/store"
)

// indexHeadStart is how long the first request waits for the search index, so that a small registry never answers "loading".
const indexHeadStart = time.Second

// process is the parts of one running agentdex.
type process struct {
	*serveCommand
	out       io.Writer
	listeners listeners
	origin    *url.URL
	issuer    *oidc.Issuer
	metrics   *metrics.Metrics
	samples   *demo.Demo
	database  database
	registry  *registry.Registry
}

func (s *serveCommand) Run(ctx context.Context, streams *cli.Streams) (err error) {
	tuneCollector()
	slog.SetDefault(logging.New(streams.Err, s.logFormat(streams.Err), s.LogLevel))
	p := &process{serveCommand: s, out: streams.Out, metrics: metrics.New()}
	// A port that is taken is the commonest fault, so it shows before any slow step.
	if p.listeners, err = s.listen(); err != nil {
		return err
	}
	defer p.listeners.close()
	network, err := p.configure()
	if err != nil {
		return cli.Misuse(err)
	}
	start := s.start
	if s.Demo {
		if p.samples, err = demo.Start(); err != nil {
			return err
		}
		defer p.samples.Close()
		network = p.samples.Egress(network)
		start = demoDatabase
	}
	if p.database, err = start(ctx); err != nil {
		return err
	}
	defer p.database.close()
	db, err := store.Open(ctx, p.database.url)
	if err != nil {
		return err
	}
	defer db.Close()
	if p.registry, err = registry.New(db, egress.New(network), p.registryConfig()); err != nil {
		return cli.Misuse(err)
	}
	p.metrics.Watch(p.registry)
	return p.run(ctx, db)
}

func (s *serveCommand) logFormat(w io.Writer) string {
	if s.LogFormat != "auto" {
		return s.LogFormat
	}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return "text"
	}
	return "json"
}

// configure settles what follows from the flags and the listening address.
func (p *process) configure() (network egress.Options, err error) {
	if p.origin, err = p.publicURL(p.listeners.http.Addr()); err != nil {
		return network, err
	}
	userAgent := fmt.Sprintf("agentdex/%s (A2A agent card registry; +%s)", version, p.origin)
	if p.issuer, err = p.OIDC.issuer(p.EgressFlags, userAgent); err != nil {
		return network, err
	}
	return p.Options(userAgent)
}

// run does the process's roles until ctx ends. Background work goes on while requests drain.
func (p *process) run(ctx context.Context, db *store.Store) error {
	var background sync.WaitGroup
	defer background.Wait()
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	// After a restore, this starts the new feed before anything is written.
	feed, err := db.Feed(ctx)
	if err != nil {
		return err
	}
	if err := p.prepareData(ctx); err != nil {
		return err
	}
	background.Go(func() { p.prepareAfterRestores(working, db, feed.Started) })
	if p.has("crawler") {
		background.Go(func() { p.registry.Crawl(working) })
	}
	if p.has("api") {
		background.Go(func() { p.registry.Follow(working) })
		if err := p.prepareAPI(ctx); err != nil {
			return err
		}
	}
	servers, err := p.servers(ctx)
	if err != nil {
		return err
	}
	if err := p.announce(ctx); err != nil {
		return err
	}
	return servers.serve(ctx, p.listeners)
}

// prepareData brings what is stored into line with this version and these flags.
func (p *process) prepareData(ctx context.Context) error {
	if err := p.registry.Upgrade(ctx); err != nil {
		return err
	}
	if err := p.registry.Secrets.EncryptSecrets(ctx); err != nil {
		return fmt.Errorf("encrypt the stored secrets: %w", err)
	}
	if p.has("api") {
		if err := p.registry.Feed.RecordSignIns(ctx); err != nil {
			return fmt.Errorf("record how admins sign in: %w", err)
		}
	}
	if p.has("crawler") {
		if err := p.registry.Reconcile(ctx); err != nil {
			return fmt.Errorf("apply the settings to the stored agents: %w", err)
		}
	}
	return nil
}

func (p *process) prepareAPI(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, indexHeadStart)
	defer cancel()
	_ = p.registry.WaitReady(waiting) // a large index goes on loading, and /readyz says so
	if p.Demo {
		return loadDemo(ctx, p.registry, p.samples)
	}
	return nil
}

func (p *process) announce(ctx context.Context) error {
	line := func(label string, value any) { fmt.Fprintf(p.out, "  %-12s %v\n", label+":", value) }
	fmt.Fprintf(p.out, "agentdex %s is running.\n", version)
	if p.has("api") {
		line("Catalogue", p.origin)
		err := p.registry.Auth.EnsureAdminToken(ctx, func(secret string) {
			line("Admin token", secret)
			fmt.Fprintf(p.out, "  %-12s Keep it: it is shown this once.\n", "")
		})
		if err != nil {
			return fmt.Errorf("make the first admin token: %w", err)
		}
	}
	line("Data", p.database.place)
	if p.listeners.grpc != nil {
		line("gRPC", p.listeners.grpc.Addr())
	}
	line("Listening", p.listeners.http.Addr())
	return nil
}

const restoreCheckInterval = 2 * time.Second

// prepareAfterRestores does the work of a start again whenever the database is restored under the running process,
// since a backup can be older than this version, these flags or this key. started is where the feed last began.
func (p *process) prepareAfterRestores(ctx context.Context, db *store.Store, started int64) {
	ticker := time.NewTicker(restoreCheckInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		feed, err := db.Feed(ctx)
		if err != nil || feed.Started == started {
			continue // the other readers of the database report an outage
		}
		if err := p.prepareData(ctx); err != nil {
			slog.Warn("cannot prepare the restored database; trying again", "error", err)
			continue
		}
		started = feed.Started
	}
}
