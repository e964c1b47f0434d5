package registry_test

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

// feedScans returns how often the database has looked into the feed. A session reports its count when it ends.
func (r *rig) feedScans() (scans int) {
	r.exec(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	r.ok(r.db.QueryRow(r.t.Context(), `SELECT seq_scan + idx_scan FROM pg_stat_user_tables WHERE relname = 'changes'`).Scan(&scans))
	return scans
}

func TestWaitingReadersShareOneWatcher(t *testing.T) {
	const waiters = 1000
	r := start(t, registry.Config{})
	latest := registry.Page{Cursor: must(r.Changes(t.Context(), anonymous, feed.Query{Page: registry.Page{Cursor: wire.LatestCursor}})).NextCursor}
	// The first waiter starts the watcher, which the second keeps running.
	result := r.await(t.Context(), anonymous, "tag=last")
	must(r.Changes(t.Context(), anonymous, feed.Query{Page: latest, Wait: time.Second}))

	var (
		group errgroup.Group
		heard [waiters][]wire.Change
	)
	for i := range waiters {
		group.Go(func() error {
			query := feed.Query{Filter: filterOf(fmt.Sprintf("tag=own%d,t%d", i, i%2)), Page: latest, Wait: wire.MaxWait}
			page, err := r.Changes(t.Context(), anonymous, query)
			heard[i] = page.Changes
			return err
		})
	}
	must(r.Changes(t.Context(), anonymous, feed.Query{Page: latest, Wait: 2 * time.Second}))
	r.Publish("other.test", simhost.Card("other.test", "Other", "other"))
	ids := []string{r.Publish("even.test", simhost.Card("even.test", "Even", "t0")).ID, r.Publish(acme, simhost.Card(acme, "Odd", "t1", "last")).ID}
	r.ok(group.Wait())
	must(result())
	for i, changes := range heard {
		same(t, "what a waiter heard", each(changes, func(c wire.Change) string { return c.AgentID }), ids[i%2:i%2+1])
	}
	if scans := r.feedScans(); scans == 0 || scans > waiters/2 {
		t.Errorf("%d waiters made %d scans of the feed", waiters, scans)
	}
}

func TestWaitingReaderIsToldOfARestore(t *testing.T) {
	r := start(t, registry.Config{})
	result := r.await(t.Context(), anonymous, "")
	must(r.Changes(t.Context(), anonymous, feed.Query{Wait: time.Second}))
	r.exec(`UPDATE feed SET home = 'elsewhere'`)
	r.fails(errOf(result()), fault.Expired)
}
