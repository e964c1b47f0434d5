package search

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

var quiet = slog.New(slog.DiscardHandler)

func catchUp(t testing.TB, followers ...*Follower) {
	t.Helper()
	for _, f := range followers {
		if err := f.CatchUp(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func never() <-chan struct{} { return nil }

// expectAfter lets time pass on the test's fake clock.
func expectAfter(t *testing.T, wait time.Duration, f *Follower, agents int) {
	t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	if got := mustSearch(t, f.Index(), Query{}).Total; got != agents {
		t.Fatalf("%d agents are searchable, want %d", got, agents)
	}
}

func TestNotificationWakesTheFollower(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		feed, notifications := newMemoryFeed(), make(chan struct{})
		f := NewFollower(feed, quiet)
		go f.Run(t.Context(), func() <-chan struct{} { return notifications })
		expectAfter(t, 0, f, 0)
		feed.put(1, described("A", ""))
		expectAfter(t, 0, f, 0)
		notifications <- struct{}{}
		expectAfter(t, 0, f, 1)
	})
}

func TestFollowerOutlastsAFailingFeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		feed := newMemoryFeed()
		feed.put(1, described("A", ""))
		feed.down = true
		f := NewFollower(feed, quiet)
		go f.Run(t.Context(), never)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if f.WaitReady(ctx) == nil || f.Ready() {
			t.Fatal("ready without an index")
		}
		feed.with(func() { feed.down = false })
		if err := f.WaitReady(t.Context()); err != nil {
			t.Fatal(err)
		}
		expectAfter(t, 0, f, 1)

		feed.with(func() { feed.down = true })
		feed.put(2, described("B", ""))
		expectAfter(t, time.Minute, f, 1)
		if err := f.CatchUp(t.Context()); !errors.Is(err, errFeedDown) || f.Lag() < time.Minute || !f.Ready() {
			t.Errorf("in an outage CatchUp gives %v, the lag is %v and Ready is %v", err, f.Lag(), f.Ready())
		}
		feed.with(func() { feed.down = false })
		expectAfter(t, pollInterval, f, 2)
		if f.Lag() > pollInterval {
			t.Errorf("the lag is still %v", f.Lag())
		}
	})
}

func TestLostFollowerAnswersWhileItRebuilds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		feed := newMemoryFeed()
		feed.put(1, described("A", ""))
		f := NewFollower(feed, quiet)
		catchUp(t, f)
		feed.remove(1)
		feed.put(2, described("B", ""))
		feed.put(3, described("C", ""))
		proceed := make(chan struct{})
		feed.forgotten, feed.afterRead = 3, func() { <-proceed }
		go f.Run(t.Context(), never)
		proceed <- struct{}{}
		expectAfter(t, time.Second, f, 1)
		close(proceed)
		expectAfter(t, 0, f, 2)
		feed.remove(2)
		expectAfter(t, pollInterval, f, 1)
	})
}

func TestCallersShareAReadThatBeganAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		feed, proceed := newMemoryFeed(), make(chan struct{})
		f := NewFollower(feed, quiet)
		catchUp(t, f)
		feed.reads, feed.afterRead = 0, func() { <-proceed }
		var callers sync.WaitGroup
		for seq := range int64(20) {
			feed.put(seq, described("A", ""))
			callers.Go(func() {
				if err := f.CatchUp(t.Context()); err != nil || f.Index().Len() <= int(seq) {
					t.Errorf("caller %d got %v and %d agents", seq, err, f.Index().Len())
				}
			})
			synctest.Wait()
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := f.CatchUp(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a caller that gave up got %v", err)
		}
		close(proceed)
		if callers.Wait(); feed.reads != 2 {
			t.Errorf("the feed was read %d times, want 2", feed.reads)
		}
	})
}

// silentFeed is a connection that has died without a word.
type silentFeed struct{ Feed }

func (silentFeed) EachListing(ctx context.Context, _ func(Listing) error) (int64, error) {
	<-ctx.Done()
	return 0, ctx.Err()
}

func TestStalledBuildIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if err := NewFollower(silentFeed{}, quiet).CatchUp(t.Context()); !errors.Is(err, errStalled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestSearchesRunBesideUpdates(t *testing.T) {
	ix := newIndex()
	var all sync.WaitGroup
	for seed := range uint64(3) {
		all.Go(func() {
			w := world{rand.New(rand.NewPCG(seed, 2))}
			for range 300 {
				put(ix, w.Int64N(200), w.agent())
				q := w.query()
				if got, err := ix.Search(q); err != nil || len(got.Hits) != min(got.Total, q.Limit) {
					t.Errorf("%d hits of %d, %v", len(got.Hits), got.Total, err)
				}
			}
		})
	}
	all.Wait()
}
