package store

import (
	"io/fs"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/migrations"
	"github.com/agentdex-project/agentdex/search"
)

// migrateSchedulesAgain leaves the rows as the migration that added key sets and failing_for makes them of older ones.
func migrateSchedulesAgain(t *testing.T, s *Store) {
	for _, step := range []string{"one_status.down", "schedules.down", "schedules.up", "one_status.up"} {
		name := must(fs.Glob(migrations.Files, "*_"+step+".sql"))[0]
		ok(t, s.exec(t.Context(), string(must(migrations.Files.ReadFile(name)))))
	}
}

func TestOlderRowsGetTheFailureThatTheirChecksShow(t *testing.T) {
	s := open(t)
	good := Now().Add(-1000 * time.Hour)
	for name, test := range map[string]struct {
		failedAfterHours []time.Duration
		wantHours        time.Duration
	}{
		"healthy":                    {nil, 0},
		"one failure after downtime": {[]time.Duration{200}, 0},
		"steady failures":            {[]time.Duration{1, 3, 23, 46}, 45},
		"downtime between failures":  {[]time.Duration{1, 2, 300}, 25},
	} {
		seq, last := add(t, s, name, search.Public), good
		recent := agent.Recent(nil).With(wire.Check{At: good.Add(-time.Hour), Outcome: wire.OutcomeFailed}).With(wire.Check{At: good, Outcome: wire.OutcomeUnchanged})
		for _, hours := range test.failedAfterHours {
			last = good.Add(hours * time.Hour)
			recent = recent.With(wire.Check{At: last, Outcome: wire.OutcomeFailed})
		}
		ok(t, s.exec(t.Context(), `UPDATE crawls SET good_at = $2, checked_at = $3, recent = $4 WHERE agent = $1`, seq, good, last, []byte(recent)))
		migrateSchedulesAgain(t, s)
		same(t, name, must(s.Record(t.Context(), BySeq(seq), WithoutBytes)).Crawl.FailingFor, test.wantHours*time.Hour)
	}
}

func TestKeySetsOfOlderRowsAreFollowedOnceEach(t *testing.T) {
	s := open(t)
	const url = "https://keys.test:8443/jwks?for=all"
	var seqs []int64
	for _, host := range []string{"a.test", "b.test", "in.blocked.test"} {
		seqs = append(seqs, add(t, s, host, search.Public))
	}
	ok(t, s.exec(t.Context(), `UPDATE crawls SET key_sets = $1`, map[string]string{url: "old"}))
	add(t, s, "unsigned.test", search.Public)
	ok(t, s.PutBlock(t.Context(), "blocked.test", "abuse"))
	migrateSchedulesAgain(t, s)
	ok(t, s.Transact(t.Context(), func(tx *Tx) error {
		record := must(tx.Lock(t.Context(), BySeq(seqs[0])))
		listAs(tx, record, record.Agent, search.Public)
		return nil
	}))

	sets := must(s.LeaseKeySets(t.Context(), Lease{Limit: 10, For: time.Hour}))
	same(t, "sets, URL, host", []any{len(sets), sets[0].URL, sets[0].Host}, []any{1, url, "keys.test:8443"})
	same(t, "outdated by the same keys", must(s.OutdatedKeyUsers(t.Context(), sets[0], 0, 10)), nil)
	sets[0].Fingerprint = "new"
	same(t, "outdated by new keys", must(s.OutdatedKeyUsers(t.Context(), sets[0], 0, 10)), seqs[:2])
}
