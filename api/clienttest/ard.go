package clienttest

import (
	"encoding/json"
	"net/url"
	"slices"
	"testing"
)

// Entry is an ARD entry or search result.
type Entry struct {
	Identifier, DisplayName, Type, URL, Description, Version string
	Tags, Capabilities, RepresentativeQueries                []string
	Score                                                    *int
	Source                                                   string
}

// Page is ARD's answer to a search or a list, or a manifest.
type Page struct {
	Results, Referrals, Items, Entries []Entry
	Total                              int
	PageToken                          string
}

// ARD goes from the well-known manifest to the search API, searches, and retrieves the result.
func (target Target) ARD(t *testing.T) {
	entries := Decode[Page](t, target.Get(t, "/.well-known/ard.json")).Entries
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.Type == "application/ai-registry+json" })
	if i < 0 {
		t.Fatalf("no search API is announced: %+v", entries)
	}
	target.BaseURL = entries[i].URL
	request, err := json.Marshal(Arguments{"query": Arguments{"text": target.Query, "filter": Arguments{"tags": target.Tag}}})
	check(t, err)
	results := Decode[Page](t, target.Post(t, "/search", string(request))).Results
	if len(results) == 0 || results[0].DisplayName != target.Name || *results[0].Score != 100 || results[0].Source != target.BaseURL {
		t.Fatalf("want %q first, with a score of 100 and a source: %+v", target.Name, results)
	}
	entry := Decode[Entry](t, target.Get(t, "/agents/"+url.QueryEscape(results[0].Identifier)))
	if entry.Identifier != results[0].Identifier || entry.URL != results[0].URL || entry.Score != nil || entry.Source != "" {
		t.Errorf("%+v was retrieved as %+v", results[0], entry)
	}
}
