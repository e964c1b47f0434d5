package store

import (
	"errors"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/search"
)

func TestFeedWaitsForARestoreToFinish(t *testing.T) {
	s := open(t)
	add(t, s, "a", search.Public)
	old := must(s.Feed(t.Context())).Head
	ok(t, s.exec(t.Context(), `UPDATE feed SET home = 'elsewhere'; ALTER TABLE listings DROP CONSTRAINT listings_pkey`))
	_, err := s.EachListing(t.Context(), func(search.Listing) error { return nil })
	same(t, "refused, as an outage", []bool{errors.Is(err, ErrRestoring), IsUnavailable(err)}, []bool{true, true})

	ok(t, s.exec(t.Context(), `ALTER TABLE listings ADD PRIMARY KEY (agent)`))
	same(t, "lost", must(s.ListingsSince(t.Context(), old, 10)).Lost, true)
	started := must(s.Feed(t.Context())).Started
	same(t, "where the feed starts at the next read", must(s.Feed(t.Context())).Started, started)
}

func TestRestoreOutdatesWhatAPausedWorkerHolds(t *testing.T) {
	s := open(t)
	seq := add(t, s, "a", search.Public)
	must(s.Feed(t.Context()))
	ok(t, s.exec(t.Context(), `SELECT setval('fences', 5000), setval('agent_seq', 5000)`))
	held := must(s.LeasePolls(t.Context(), Lease{Limit: 1, For: time.Minute}))[0]

	ok(t, s.exec(t.Context(), `SELECT setval('fences', 1), setval('agent_seq', 1); UPDATE feed SET home = 'elsewhere'`))
	must(s.Feed(t.Context()))
	record := must(s.Record(t.Context(), BySeq(seq), WithoutBytes))
	same(t, "the fencing token is outdated, a new agent's number is new", []bool{held.Fence < record.Crawl.Fence, must(s.NextSeq(t.Context())) > 5000}, []bool{true, true})
}

// A copy of the data folder is the same cluster, so nothing marks it as restored.
func TestPositionOfAnUndoneHistoryIsLostEvenOnceTheFeedHasPassedIt(t *testing.T) {
	s := open(t)
	add(t, s, "a", search.Public)
	add(t, s, "b", search.Public)
	at := positions(t, s)
	ok(t, s.exec(t.Context(), `WITH undone AS (DELETE FROM changes WHERE position > $1) UPDATE feed SET head = $1`, at[0]))
	add(t, s, "c", search.Public)
	add(t, s, "d", search.Public)
	same(t, "lost", must(s.Changes(t.Context(), FeedQuery{After: at[1], Limit: 10, Budget: 1000})).Lost, true)
}

func TestFeedWorksWhereTheClustersIdentityIsClosed(t *testing.T) {
	s := open(t)
	ok(t, s.exec(t.Context(), `CREATE ROLE plain; GRANT ALL ON SCHEMA public TO plain; GRANT ALL ON ALL TABLES IN SCHEMA public TO plain;
		REVOKE EXECUTE ON FUNCTION pg_control_system() FROM PUBLIC`))
	plain := must(Open(t.Context(), s.pool.Config().ConnString()+"&options=-crole%3Dplain"))
	defer plain.Close()
	same(t, "the user", must(scalar[string](t.Context(), plain.queries, `SELECT current_user::text`)), "plain")
	same(t, "the feed", must(plain.Feed(t.Context())), Feed{})
}
