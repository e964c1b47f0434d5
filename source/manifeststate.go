package source

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler"
)

// Entry is one agent that an ARD manifest names.
type Entry struct {
	// URL is the card's, or for an inline card the manifest's.
	URL    string `json:"url"`
	Inline bool   `json:"inline,omitempty"`
	// Identifier finds an inline card in its manifest.
	Identifier string `json:"identifier,omitempty"`
	// Authorized is set where the manifest may give the agent this identifier in ARD's answers.
	Authorized bool     `json:"authorized,omitempty"`
	Queries    []string `json:"queries,omitempty"`

	// PrivateNetwork lets the card be fetched from the private addresses that the operator allows.
	PrivateNetwork bool `json:"-"`
	// Card is an inline card that was just read, and Header came with its manifest. Both are nil after a 304.
	Card   []byte      `json:"-"`
	Header http.Header `json:"-"`
}

// Target is where the entry's URL points.
func (e Entry) Target() card.Target {
	target, err := card.ParseStoredTarget(e.URL)
	if err != nil { // it was checked when its manifest was parsed
		return card.Target{URL: &url.URL{}}
	}
	if e.Inline && target.IsDomain {
		// The card is in the home page, and not at the well-known path that a bare domain stands for.
		target.URL.Path = homePath
		target.IsDomain = false
	}
	return target
}

// PublicIdentifier returns the identifier that the agent keeps in ARD's answers, or "".
func (e Entry) PublicIdentifier() string {
	if !e.Authorized {
		return ""
	}
	return e.Identifier
}

// EntryKey is equal for all spellings of one entry's address.
type EntryKey struct{ identity, inlineIdentifier string }

// Key tells one agent from another.
func (e Entry) Key() EntryKey {
	key := EntryKey{identity: e.Target().Identity()}
	if e.Inline {
		key.inlineIdentifier = e.Identifier
	}
	return key
}

// SaysTheSame reports whether two entries for one agent spell its address and describe it alike, whatever their identifiers.
func (e Entry) SaysTheSame(other Entry) bool {
	return e.URL == other.URL && slices.Equal(e.Queries, other.Queries)
}

const stateFormat = 2

// ManifestState is what is stored of an origin's manifests between readings.
type ManifestState struct {
	Format    int                         `json:"format,omitempty"`
	Documents map[string]ManifestDocument `json:"documents,omitempty"`
	// Registered are the entries that have been taken in. A poll registers only the others,
	// so an agent that a curator deletes stays deleted.
	Registered []Entry `json:"registered,omitempty"`
}

// ManifestDocument is what one document said, kept to answer for it after a 304 or a failure.
type ManifestDocument struct {
	crawler.Validators
	Entries []Entry `json:"entries,omitempty"`
	// Links are the manifests that it points at.
	Links []string `json:"links,omitempty"`
	// Internal is set where it came from one of the private hosts that the operator allows.
	Internal bool `json:"internal,omitempty"`
}

func (d ManifestDocument) isEmpty() bool { return len(d.Entries) == 0 && len(d.Links) == 0 }

// UnmarshalJSON also reads the first stored form, which has "handled" in place of "registered"
// and writes an inline card's identifier as the fragment of its URL.
// That form kept less of each document, so they are all read whole again.
func (s *ManifestState) UnmarshalJSON(data []byte) error {
	type current ManifestState
	var stored struct {
		current
		Handled map[string][]string `json:"handled"`
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*s = ManifestState(stored.current)
	if s.Format == stateFormat {
		return nil
	}
	for _, address := range slices.Sorted(maps.Keys(stored.Handled)) {
		s.Registered = append(s.Registered, respelt(Entry{URL: address, Queries: stored.Handled[address]}))
	}
	for address, document := range s.Documents {
		for i, entry := range document.Entries {
			document.Entries[i] = respelt(entry)
		}
		document.Validators = crawler.Validators{}
		s.Documents[address] = document
	}
	return nil
}

// respelt returns an entry of the first stored form as it is written today.
func respelt(entry Entry) Entry {
	if address, fragment, found := strings.Cut(entry.URL, "#"); found {
		entry.URL = address
		entry.Inline = true
		entry.Identifier, _ = url.PathUnescape(fragment) // net/url escaped it
	}
	entry.URL = entry.Target().URL.String()
	return entry
}

// State returns what to store after a reading: the entries that are registered, and the first limit of the others.
// A document that loses any also loses its validators, so that it is read whole again.
func (r *ManifestReading) State(registered []Entry, limit int) ManifestState {
	kept := map[EntryKey]bool{}
	for _, entry := range slices.Concat(registered, r.Entries[:min(limit, len(r.Entries))]) {
		kept[entry.Key()] = true
	}
	state := ManifestState{Format: stateFormat, Documents: map[string]ManifestDocument{}, Registered: registered}
	for address, document := range r.documents {
		entries := slices.DeleteFunc(slices.Clone(document.Entries), func(entry Entry) bool { return !kept[entry.Key()] })
		if len(entries) < len(document.Entries) {
			document.Validators = crawler.Validators{}
			document.Entries = entries
		}
		state.Documents[address] = document
	}
	return state
}

// Dropped returns the registered entries that the manifests name no more, in any spelling.
func (r *ManifestReading) Dropped() []Entry {
	return slices.DeleteFunc(slices.Clone(r.origin.Last.Registered), func(entry Entry) bool { return r.named[entry.Key()] })
}
