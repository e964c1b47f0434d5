package store

import (
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m, Migrate)) }

func open(t *testing.T) *Store {
	t.Helper()
	t.Parallel()
	s := must(Open(t.Context(), pgtest.Database(t)))
	t.Cleanup(s.Close)
	return s
}

// must is for steps that cannot fail unless the test is broken.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func count(t *testing.T, s *Store, from string) int {
	return must(scalar[int](t.Context(), s.queries, `SELECT count(*) FROM `+from))
}

func listingOf(record *Record, terms ...search.Term) *search.Listing {
	record.Private = !slices.Contains(terms, search.Public)
	return &search.Listing{Seq: record.Seq, Summary: []byte(record.ID), Terms: slices.Compact(slices.Sorted(slices.Values(terms)))}
}

// add stores a settled agent that is due for a poll. Its id is its host's name.
func add(t *testing.T, s *Store, host string, terms ...search.Term) int64 {
	record := &Record{
		Seq: must(s.NextSeq(t.Context())), ID: host, Identity: host, Domain: host, Site: host, Status: wire.Listed,
		Accepted: &Version{Body: []byte("{}"), State: VersionAccepted},
		Crawl:    Crawl{Host: host, LiveVersion: 1, SettledRevision: 1, Recent: Recent{}},
	}
	record.Add(record.Accepted)
	return must(record.Seq, s.Transact(t.Context(), func(tx *Tx) error {
		tx.Save(record, listingOf(record, terms...))
		return nil
	}))
}
