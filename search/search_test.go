package search

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/cursor"
)

func TestBadQueryIsRefusedByName(t *testing.T) {
	ix := indexOf(described("A", "ledger"), described("B", "ledger"))
	ranked := mustSearch(t, ix, Query{Text: "ledger", Limit: 1}).NextCursor
	named := mustSearch(t, ix, Query{Sort: wire.SortName, Limit: 1}).NextCursor
	for name, tc := range map[string]struct {
		query Query
		want  string
	}{
		"long text":        {Query{Text: strings.Repeat("é", 4097)}, "4,096 characters"},
		"unknown facet":    {Query{Facets: []wire.Key{wire.KeyAudience}}, `"audience" is not a facet`},
		"unknown sort":     {Query{Sort: "best"}, `"best" is not a sort order`},
		"no cursor at all": {Query{Cursor: "!.!"}, "cursor"},
		"other text":       {Query{Text: "journal", Cursor: ranked}, "cursor"},
		"other sort":       {Query{Text: "ledger", Sort: wire.SortName, Cursor: ranked}, "cursor"},
		"other filter":     {Query{Text: "ledger", Filter: Filter{{"tag:x"}}, Cursor: ranked}, "cursor"},
		"altered name":     {Query{Sort: wire.SortName, Cursor: named + "AA"}, "cursor"},
		"weight too great": {Query{Text: "ledger", Cursor: cursor.Encode(Query{Text: "ledger"}.scope(), 0, 0, 0, 1<<40)}, "cursor"},
	} {
		_, err := ix.Search(tc.query)
		if refusal, ok := errors.AsType[*QueryError](err); !ok || !strings.Contains(refusal.Message, tc.want) {
			t.Errorf("%s: got %v, want %q", name, err, tc.want)
		}
	}
	mustSearch(t, ix, Query{Text: strings.Repeat("é", 4096)})
}

func TestHiddenAgentsLeaveNoTrace(t *testing.T) {
	public := []wire.Agent{described("Payroll", "merges salary data", "hr"), described("Salary", "data", "Pay")}
	secret := hidden(described("Merger", "salary takeover", "HR", "takeover"), "board")
	without, with := indexOf(public...), indexOf(append(public, secret, secret, hidden(secret))...)
	for _, sees := range []Clause{anonymous, {Public, GroupTerm("staff")}} {
		for _, text := range []string{"", "salary", "merger", "merg", "takeover", "takeo", "takeovre", "payroll takeover"} {
			q := Query{Text: text, Audience: sees, Facets: wire.FacetKeys, Limit: 1}
			if diff := cmp.Diff(mustSearch(t, without, q), mustSearch(t, with, q), cmpopts.IgnoreUnexported(Result{})); diff != "" {
				t.Errorf("%q: %s", text, diff)
			}
		}
		want, _ := without.Tags(TagQuery{Audience: sees})
		if got, _ := with.Tags(TagQuery{Audience: sees}); !cmp.Equal(got, want) || got.Total != 2 {
			t.Errorf("tags are %v, want %v", got, want)
		}
	}
	for _, text := range []string{"takeover", "takeo"} {
		for want, sees := range map[int]Clause{0: {}, 2: {Public, GroupTerm("board")}, 3: nil} {
			if got := mustSearch(t, with, Query{Text: text, Audience: sees}).Total; got != want {
				t.Errorf("%v finds %d agents for %q, want %d", sees, got, text, want)
			}
		}
	}
}

func TestTagsAreCountedCompletedAndPaged(t *testing.T) {
	ix := indexOf(described("A", "", "Data Science", "data"), described("B", "", "data_science", "dates"), described("C", "", "data_science", "law"))
	var got []wire.FacetValue
	for q := (TagQuery{Prefix: "DAT", Limit: 2}); ; {
		page, err := ix.Tags(q)
		if err != nil || page.Total != 3 {
			t.Fatalf("got %+v, %v", page, err)
		}
		if got, q.Cursor = append(got, page.Tags...), page.NextCursor; q.Cursor == "" {
			break
		}
		if _, err := ix.Tags(TagQuery{Prefix: "law", Cursor: q.Cursor}); err == nil {
			t.Error("a cursor was accepted for another prefix")
		}
	}
	if diff := cmp.Diff([]wire.FacetValue{{Value: "data-science", Label: "data_science", Count: 3}, {Value: "data", Label: "data", Count: 1}, {Value: "dates", Label: "dates", Count: 1}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestPagesHoldStillWhileOthersChange(t *testing.T) {
	for _, q := range []Query{{}, {Sort: wire.SortName}, {Sort: wire.SortUpdated}, {Text: "ledger journal"}, {Text: "ledger jurnal"}} {
		ix := newIndex()
		for i := range int64(60) {
			put(ix, 2*i, described(fmt.Sprint("Agent ", i%7), []string{"ledger", "journal", "ledger and more"}[i%3]))
		}
		q.Limit = 100
		whole := mustSearch(t, ix, q)
		var got []Hit
		q.Limit = 7
		for newcomer := int64(1); ; {
			page := mustSearch(t, ix, q)
			if page.MaxScore != whole.MaxScore {
				t.Errorf("%+v: the best score moved from %v to %v", q, whole.MaxScore, page.MaxScore)
			}
			if got, q.Cursor = append(got, page.Hits...), page.NextCursor; q.Cursor == "" {
				break
			}
			// Enough newcomers to make the rarer word the commoner.
			for range 5 {
				newcomer += 2
				put(ix, newcomer, described("Agent 3", "newcomer journal"))
			}
			ix.apply(ListingUpdate{Removed: []int64{newcomer - 4}})
		}
		got = slices.DeleteFunc(got, func(h Hit) bool { return strings.Contains(string(h.Summary), "newcomer") })
		if !cmp.Equal(whole.Hits, got) {
			t.Errorf("%+v: got %v, want %v", q, idsOf(t, got), idsOf(t, whole.Hits))
		}
	}
}

func TestResultEncodesAsJSON(t *testing.T) {
	for want, result := range map[string]Result{
		`{"agents":[],"total":0,"facets":{}}`: {},
		`{"agents":[{"id":"a","score":1.5,"matchedSkills":["x\"\n","y"]},{"id":"b","score":0,"matchedSkills":[]}],"total":3,"nextCursor":"c",` +
			`"facets":{"tag":[{"value":"v,","label":"\\�","count":2}],"auth":[]},"corrections":{"a":"b","c":"d"}}`: {
			Hits:  []Hit{{Summary: []byte(`{"id":"a"}`), Score: 1.5, MatchedSkills: []string{"x\"\n", "y"}}, {Summary: []byte("{\"id\":\"b\"}\n")}},
			Total: 3, NextCursor: "c", Corrections: map[string]string{"c": "d", "a": "b"},
			Facets: map[wire.Key][]wire.FacetValue{wire.KeyAuth: nil, wire.KeyTag: {{Value: "v,", Label: "\\\xff", Count: 2}}},
		},
	} {
		if got := result.AppendJSON(nil); string(got) != want || !json.Valid(got) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzAnyTextCanBeIndexedAndSought(f *testing.F) {
	for _, seed := range []string{"getPDFs_now c++", "날씨를 天气 ﷺ", "\xff\u0301", strings.Repeat("é", 90)} {
		f.Add(seed, seed+"x")
	}
	f.Fuzz(func(t *testing.T, text, query string) {
		if got := appendUnpacked(nil, packSummary([]byte(text), query)); string(got) != text {
			t.Errorf("%q was unpacked as %q", text, got)
		}
		ix := indexOf(described(text, text, text))
		if result, err := ix.Search(Query{Text: query, Facets: wire.FacetKeys}); err == nil && !json.Valid(result.AppendJSON(nil)) {
			t.Errorf("not JSON: %s", result.AppendJSON(nil))
		}
		ix.apply(ListingUpdate{Removed: []int64{1}})
		assertEmpty(t, ix)
	})
}
