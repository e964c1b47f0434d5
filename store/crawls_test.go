package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

func TestTakersShareTheDueWorkAndPassOverBusyHosts(t *testing.T) {
	s := open(t)
	var want []int64
	for i := range 120 {
		want = append(want, add(t, s, fmt.Sprint("host", i), search.Public))
	}
	var (
		takers sync.WaitGroup
		taken  [5][]int64
	)
	for i := range taken {
		takers.Go(func() {
			for more := true; more; {
				polls := must(s.LeasePolls(t.Context(), Lease{Limit: 4, For: time.Hour, Busy: []string{"host0"}}))
				for _, poll := range polls {
					taken[i] = append(taken[i], poll.Seq)
				}
				more = len(polls) > 0
			}
		})
	}
	takers.Wait()
	same(t, "the leased agents", slices.Sorted(slices.Values(slices.Concat(taken[:]...))), want[1:])
}

func unchanged(poll Poll, etag string) []Unchanged {
	return []Unchanged{{Seq: poll.Seq, Fence: poll.Fence, Served: agent.Served{ETag: etag}, Check: wire.Check{At: Now(), Outcome: wire.OutcomeNotModified}, NextAt: Now().Add(time.Hour)}}
}

func TestResultOfAnExpiredLeaseNeverOverwritesANewerOne(t *testing.T) {
	s := open(t)
	seq := add(t, s, "a", search.Public)
	expired, current := must(s.LeasePolls(t.Context(), Lease{Limit: 1})), must(s.LeasePolls(t.Context(), Lease{Limit: 1, For: time.Hour}))
	ok(t, s.SaveUnchanged(t.Context(), unchanged(current[0], "newer")))
	ok(t, s.SaveUnchanged(t.Context(), unchanged(expired[0], "older")))
	crawl := must(s.Record(t.Context(), BySeq(seq), WithoutBytes)).Crawl
	same(t, "ETag, checks", []any{crawl.ETag, len(crawl.Recent.Checks())}, []any{"newer", 1})
}

func TestUnchangedResultYieldsToADecisionMadeDuringItsFetch(t *testing.T) {
	s := open(t)
	for _, decision := range []string{`live_sha256 = 'other'`, `settled_revision = 0`} {
		seq := add(t, s, decision, search.Public)
		poll := Poll{Seq: seq, Fence: must(s.NextFence(t.Context()))}
		ok(t, s.exec(t.Context(), `UPDATE crawls SET `+decision+` WHERE agent = $1`, seq))
		ok(t, s.SaveUnchanged(t.Context(), unchanged(poll, "late")))
		same(t, "saved after "+decision, count(t, s, `crawls WHERE etag = 'late'`), 0)
	}
}

func TestOnlyTheLatestChecksAreKept(t *testing.T) {
	s := open(t)
	seq := add(t, s, "a", search.Public)
	for i := range agent.KeptChecks + 3 {
		result := unchanged(Poll{Seq: seq, Fence: must(s.NextFence(t.Context()))}, "")
		result[0].Check.Millis = i
		ok(t, s.SaveUnchanged(t.Context(), result))
	}
	checks := must(s.Record(t.Context(), BySeq(seq), WithoutBytes)).Crawl.Recent.Checks()
	same(t, "checks, newest, oldest", []int{len(checks), checks[0].Millis, checks[len(checks)-1].Millis}, []int{agent.KeptChecks, agent.KeptChecks + 2, 3})
}

func TestExpiredLeaseOfAWebhookOrOriginWritesNothing(t *testing.T) {
	s := open(t)
	ok(t, s.AddWebhook(t.Context(), Webhook{ID: "hook"}))
	same(t, "leased at the head of the feed", len(must(s.LeaseWebhooks(t.Context(), Lease{Limit: 1}))), 0)
	add(t, s, "a", search.Public)
	expiredHook, hook := must(s.LeaseWebhooks(t.Context(), Lease{Limit: 1}))[0], must(s.LeaseWebhooks(t.Context(), Lease{Limit: 1}))[0]
	ok(t, s.AdvanceWebhook(t.Context(), hook, 0))
	same(t, "the webhook's is refused", errors.Is(s.AdvanceWebhook(t.Context(), expiredHook, 0), ErrOvertaken), true)

	ok(t, s.SaveOrigin(t.Context(), Origin{URL: "https://a"}))
	expired, current := must(s.LeaseOrigins(t.Context(), Lease{Limit: 1}))[0], must(s.LeaseOrigins(t.Context(), Lease{Limit: 1}))[0]
	ok(t, s.SaveOrigin(t.Context(), current))
	same(t, "the origin's is refused", errors.Is(s.SaveOrigin(t.Context(), expired), ErrOvertaken), true)
}
