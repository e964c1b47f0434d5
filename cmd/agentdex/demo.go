package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/demo"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/store/local"
)

const featuredSamples = 3

// demoDatabase is never the operator's, so that samples cannot mix with real agents.
func demoDatabase(ctx context.Context) (database, error) {
	server, err := local.Temporary(ctx, slog.Default())
	if err != nil {
		return database{}, err
	}
	return database{url: server.URL(), place: "a throwaway database (--demo uses neither --data-dir nor --database-url)", embedded: server}, nil
}

// loadDemo registers the samples as a user would, then changes some so that there is history to read and a queue to review.
func loadDemo(ctx context.Context, r *registry.Registry, samples *demo.Demo) error {
	curator := auth.Caller{Subject: "demo", Role: auth.Curator}
	publisher := auth.Caller{Subject: "demo-publisher", Role: auth.Publisher}
	featured := 0
	for _, step := range []struct {
		caller  auth.Caller
		targets func() []string
	}{{curator, samples.Targets}, {publisher, samples.Unreviewed}, {curator, samples.Evolve}} {
		for _, target := range step.targets() {
			result, err := r.Register(ctx, step.caller, wire.Registration{URL: target})
			if err == nil && featured < featuredSamples && result.Agents[0].Signature.Status == card.Verified {
				featured++
				_, err = r.Decide(ctx, curator, result.Agents[0].ID, wire.Decision{Action: wire.ActionCurate, Curation: wire.Curation{Featured: new(true)}})
			}
			// A refusal is the operator's own rule at work, such as --require-signature.
			if err != nil && explain.Error(err).Kind != fault.Refused {
				return fmt.Errorf("register the sample %s: %w", target, err)
			}
		}
	}
	return nil
}
