// Package manifest reads the documents in which a domain lists its agents: ARD's ard.json,
// its predecessor ai-catalog.json, and the pages and robots.txt that hold entries or point at them. It does no I/O.
package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card"
)

// Limits on one manifest.
const (
	MaxBytes = card.MaxBytes
	// MaxDepth counts the outermost manifest as the first level.
	MaxDepth = 4
	// MaxEntries bounds the agents, and also the nested manifests and the skips that are reported.
	MaxEntries = 500

	maxQueries = 10
	maxText    = 300
)

var byteOrderMark = []byte("\ufeff")

// Manifest is the part of a manifest that concerns A2A agents.
type Manifest struct {
	Agents []Entry
	// Nested are the manifests that this one names by URL.
	Nested []*url.URL
	// Skipped are the agents and manifests that could not be taken. Entries of other types are not among them.
	Skipped []Skip
	// MoreSkipped counts those past the first MaxEntries.
	MoreSkipped int
}

// Entry is one agent, by reference or inline.
type Entry struct {
	// Identifier is in the urn:air: spelling. An entry with a URL may have none.
	Identifier string
	// Publisher is the normalised domain that the identifier claims, or "". Nothing has checked the claim.
	Publisher string
	// URL is nil for an inline card.
	URL *url.URL
	// Data is an inline card, exactly as it was served.
	Data    []byte
	Queries []string
}

// Skip says why an entry was left out.
type Skip struct {
	// URL is the entry's, where it has a valid one.
	URL *url.URL
	// Reason names the entry by its identifier or its position.
	Reason string
}

// Parse reads a manifest that was served at base, which may be nil. One bad entry does not harm the others.
func Parse(body []byte, base *url.URL) (Manifest, error) {
	if len(body) > MaxBytes {
		return Manifest{}, errors.New("the manifest is larger than the limit of 1 MiB: refer to cards by url, or split it into nested manifests")
	}
	entries, err := entriesOf(bytes.TrimPrefix(body, byteOrderMark))
	if err != nil {
		return Manifest{}, err
	}
	r := newReader(base)
	r.readEntries(entries, 1)
	return r.Manifest, nil
}

// object keeps its members' own bytes, which an inline card's hash and signature depend on.
type object map[string]jsontext.Value

// tolerant lets pass what only an inline card's own reading should refuse.
var tolerant = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decode reads a value. One of another type gives the zero T.
func decode[T any](raw []byte) (value T, ok bool) {
	err := json.Unmarshal(raw, &value, tolerant)
	return value, err == nil
}

func (o object) text(name string) string {
	text, _ := decode[string](o[name])
	return strings.TrimSpace(text)
}

func (o object) identifier() string { return cmp.Or(o.text("identifier"), o.text("@id")) }

func entriesOf(document []byte) ([]jsontext.Value, error) {
	root, ok := decode[object](document)
	if !ok {
		return nil, errors.New("the manifest is not a JSON object: serve an ARD manifest at this address")
	}
	// Manifests from before the specification call the list "services".
	for _, name := range []string{"entries", "services"} {
		if root[name].Kind() == '[' {
			entries, _ := decode[[]jsontext.Value](root[name])
			return entries, nil
		}
	}
	return nil, errors.New(`the manifest has no "entries" array: list the agents there`)
}

// CodeEntryMissing is the finding that stands for ErrNoEntry.
const CodeEntryMissing = "catalog-entry-missing"

// ErrNoEntry says that a document was read, and holds no inline card under the identifier.
var ErrNoEntry = errors.New("the manifest no longer holds this card")

// InlineCard returns the bytes of the card that a document, served at base, holds under an identifier.
// Any error but ErrNoEntry says why the document cannot be read.
func InlineCard(document []byte, base *url.URL, identifier string) ([]byte, error) {
	parsed, err := Parse(document, base)
	if err != nil {
		parsed = ParsePage(nil, document, base)
	}
	// A page without entries may be an error page in the manifest's place, which says nothing of the card.
	switch {
	case err == nil || len(parsed.Agents) > 0:
	case IsPage(document):
		return nil, errors.New("the document is a web page with no ARD entries: put the card back")
	default:
		return nil, err
	}
	for _, entry := range parsed.Agents {
		if entry.URL == nil && entry.Identifier == identifier {
			return entry.Data, nil
		}
	}
	return nil, ErrNoEntry
}
