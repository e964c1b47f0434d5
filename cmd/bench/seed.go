package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/store"
)

const (
	seedBatch = 250
	never     = 10 * 365 * 24 * time.Hour
)

func agentID(agent int) string { return fmt.Sprintf("bench%015d", agent) }

// seed stores the agents as a registration would, but in batches and with no fetch. None of them is due for a poll.
func (b *bench) seed(ctx context.Context) error {
	db, err := store.Open(ctx, b.databaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	wanted := fmt.Sprintf("%d agents of seed %d", b.Agents, b.Seed)
	held, err := db.SettingOrInit(ctx, "bench", []byte(wanted))
	if err != nil {
		return err
	}
	if string(held) != wanted {
		return fmt.Errorf("%s holds %s: use another folder", b.DataDir, held)
	}
	var stored int
	if err := b.db.QueryRow(ctx, `SELECT count(*) FROM agents WHERE seq <= $1`, b.Agents).Scan(&stored); err != nil || stored == b.Agents {
		return err
	}
	fmt.Fprintln(os.Stderr, "storing", wanted)
	group, storing := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU() + 1)
	for first := 0; first < b.Agents; first += seedBatch {
		group.Go(func() error {
			return db.Transact(storing, func(tx *store.Tx) error { return b.storeAgents(tx, first, min(first+seedBatch, b.Agents)) })
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := db.Prune(ctx, time.Now()); err != nil {
		return err
	}
	return b.exec(ctx, fmt.Sprintf(`SELECT setval('agent_seq', %d), nextval('fences')`, b.Agents), `VACUUM ANALYZE`, `CHECKPOINT`)
}

func (b *bench) storeAgents(tx *store.Tx, first, end int) error {
	for i := first; i < end; i++ {
		target, err := card.ParseTarget(b.cards.Host(i))
		if err != nil {
			return err
		}
		body := b.cards.Card(i, 0)
		document, err := card.Parse(body)
		if err != nil {
			return err
		}
		now, at := store.Now(), agent.SourceAt(target)
		reading := document.Read(card.Origin{CardURL: target.URL}, card.Signature{Status: card.Unsigned})
		seen := agent.Observation{
			Fence: 1, Identity: at.Identity, At: now, TriedNewer: true, URL: at.URL, Served: agent.Served{SHA256: card.Hash(body), ETag: etag(i, 0)},
			Card: &agent.Version{
				SHA256: card.Hash(body), ContentHash: document.ContentHash(), Body: body, URL: at.URL, SeenAt: now,
				Derived: agent.Derived{ReaderRevision: card.Revision, Reading: reading},
			},
		}
		record := &store.Record{Agent: agent.Agent{Seq: int64(i + 1), ID: agentID(i), Source: at}}
		listed, _, err := agent.Apply(record.Agent, agent.Registered{Seen: &seen, Approves: true}, agent.Policy{}, now)
		if err != nil {
			return err
		}
		listed.Crawl.NextAt = now.Add(never)
		listing, err := registry.NewListing(listed)
		if err != nil {
			return err
		}
		tx.Save(record, listed, listing, now)
	}
	return nil
}

func (b *bench) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := b.db.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
