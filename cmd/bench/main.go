// Command bench measures a built agentdex over HTTP, beside the floors and baselines that its targets are ratios of.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"time"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/internal/launch"
	"github.com/agentdex-project/agentdex/internal/synth"
	"github.com/agentdex-project/agentdex/store/local"
)

type options struct {
	Agents   int           `default:"100000" help:"How many agents the registry holds."`
	Seed     uint64        `default:"1" help:"Seeds the cards and the queries."`
	Duration time.Duration `default:"4s" help:"How long each row runs. Crawl rows run three times as long."`
	Clients  int           `default:"32" help:"Requests under way at once."`
	Rows     string        `default:"." help:"A regular expression: measure only the rows whose names match."`
	DataDir  string        `help:"Keep the database here, to use it again with the same size and seed. By default it is thrown away."`

	Baseline string `hidden:"" help:"Serve the floor and the full-text baseline on this database."`
}

// bench is one run.
type bench struct {
	options
	rows        *regexp.Regexp
	cards       *synth.Generator
	hosts       *hosts
	folder      string
	binary      string
	databaseURL string
	db          *pgx.Conn
}

func main() {
	var o options
	parser := kong.Parse(&o, kong.Name("bench"))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if o.Baseline != "" {
		parser.FatalIfErrorf(serveBaselines(ctx, o.Baseline))
		return
	}
	parser.FatalIfErrorf(run(ctx, o))
}

func run(ctx context.Context, o options) (err error) {
	b := &bench{options: o, cards: synth.New(o.Seed)}
	if b.rows, err = regexp.Compile(o.Rows); err != nil {
		return err
	}
	if b.folder, err = os.MkdirTemp("", "agentdex-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	if b.DataDir == "" {
		b.DataDir = b.folder
	}
	// The same server and settings as `agentdex serve` runs, with fsync on.
	postgres, err := local.Start(ctx, local.Options{DataDir: b.DataDir})
	if err != nil {
		return err
	}
	defer func() { _ = postgres.Stop() }()
	b.databaseURL = postgres.URL()
	if b.db, err = pgx.Connect(ctx, b.databaseURL); err != nil {
		return err
	}
	defer b.db.Close(ctx)
	if b.hosts, err = startHosts(b.cards, b.Agents); err != nil {
		return err
	}
	defer b.hosts.Close()
	if err := b.seed(ctx); err != nil {
		return fmt.Errorf("seed the database: %w", err)
	}
	if b.binary, err = launch.Build(ctx, b.folder); err != nil {
		return err
	}
	fmt.Printf("%d agents, seed %d, %d clients, %s a row, %d cores, %s\n\n", b.Agents, b.Seed, b.Clients, b.Duration, runtime.NumCPU(), runtime.Version())
	printHeader()
	if err := b.measureReads(ctx); err != nil {
		return err
	}
	return b.measureCrawling(ctx)
}

const adminToken = "the-admin-token-of-this-benchmark"

// serve starts agentdex on the benchmark's database and hosts.
func (b *bench) serve(args ...string) (*launch.Server, error) {
	network, err := launch.NetworkFlags(b.hosts.Network, b.folder)
	if err != nil {
		return nil, err
	}
	args = append(args, "--database-url", b.databaseURL, "--admin-token", adminToken, "--rate-limit=0", "--no-probe", "--log-level=warn")
	return launch.Serve(b.binary, os.Stderr, append(args, network...)...)
}
