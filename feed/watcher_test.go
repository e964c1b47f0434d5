package feed_test

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

// feedScans returns how often the database has looked into the feed. A session reports its count when it ends.
func feedScans(t *testing.T, r *registrytest.Fixture) (scans int) {
	r.Exec(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	expect.OK(t, r.DB().QueryRow(t.Context(), `SELECT seq_scan + idx_scan FROM pg_stat_user_tables WHERE relname = 'changes'`).Scan(&scans))
	return scans
}

func TestWaitingReadersShareOneWatcher(t *testing.T) {
	const waiters = 1000
	r := start(t, registry.Config{})
	latest := cursor.Page{Cursor: expect.Must(r.Changes(t.Context(), anonymous, feed.Query{Page: cursor.Page{Cursor: wire.LatestCursor}})).NextCursor}
	// The first waiter starts the watcher, which the second keeps running.
	result := await(t.Context(), r, anonymous, "tag=last")
	expect.Must(r.Changes(t.Context(), anonymous, feed.Query{Page: latest, Wait: time.Second}))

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
	expect.Must(r.Changes(t.Context(), anonymous, feed.Query{Page: latest, Wait: 2 * time.Second}))
	r.Publish("other.test", simhost.Card("other.test", "Other", "other"))
	ids := []string{r.Publish("even.test", simhost.Card("even.test", "Even", "t0")).ID, r.Publish(acme, simhost.Card(acme, "Odd", "t1", "last")).ID}
	expect.OK(t, group.Wait())
	expect.Must(result())
	for i, changes := range heard {
		expect.Same(t, "what a waiter heard", agentsOf(changes), ids[i%2:i%2+1])
	}
	if scans := feedScans(t, r); scans == 0 || scans > waiters/2 {
		t.Errorf("%d waiters made %d scans of the feed", waiters, scans)
	}
}

func TestWaitingReaderIsToldOfARestore(t *testing.T) {
	r := start(t, registry.Config{})
	result := await(t.Context(), r, anonymous, "")
	expect.Must(r.Changes(t.Context(), anonymous, feed.Query{Wait: time.Second}))
	r.Exec(`UPDATE feed SET home = 'elsewhere'`)
	expect.Fault(t, expect.ErrOf(result()), fault.Expired)
}
