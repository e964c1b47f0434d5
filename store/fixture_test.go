package store

import (
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentdex-project/agentdex/agent"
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

// listAs saves an agent with a listing of these terms, and with none where there are none.
func listAs(tx *Tx, record *Record, a agent.Agent, terms ...search.Term) {
	var listing *search.Listing
	if terms != nil {
		a.Private = !slices.Contains(terms, search.Public)
		listing = &search.Listing{Seq: a.Seq, Summary: []byte(a.ID), Terms: slices.Compact(slices.Sorted(slices.Values(terms)))}
	}
	tx.Save(record, a, listing, Now())
}

// add stores a settled agent that is due for a poll. Its id is its host's name.
func add(t *testing.T, s *Store, host string, terms ...search.Term) int64 {
	a := agent.Agent{
		Seq: must(s.NextSeq(t.Context())), ID: host, Source: agent.Source{Identity: host, Kind: agent.AtURL, URL: host, Domain: host, Site: host},
		Status: wire.Listed, Revision: 1, LastVersion: 1, Accepted: &agent.Version{Number: 1, Body: []byte("{}"), State: agent.VersionAccepted},
		Crawl: agent.Crawl{SettledByReader: 1, Recent: agent.Recent{}},
	}
	return must(a.Seq, s.Transact(t.Context(), func(tx *Tx) error {
		listAs(tx, &Record{}, a, terms...)
		return nil
	}))
}
