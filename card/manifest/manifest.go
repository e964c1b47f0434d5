// Package manifest reads the documents in which a domain lists its agents:
// ARD's ard.json and its predecessor, ai-catalog.json. It does no I/O.
package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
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

// Manifest is the part of a manifest that concerns A2A agents.
type Manifest struct {
	Agents []Entry
	// Nested are the manifests that this one names by URL.
	Nested []*url.URL
	// Skipped are the agents and manifests that could not be taken. Entries of other types are not among them.
	Skipped []Skip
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
	Identifier, Reason string
}

// Parse reads a manifest that was served at base, which may be nil. One bad entry does not harm the others.
func Parse(body []byte, base *url.URL) (Manifest, error) {
	if len(body) > MaxBytes {
		return Manifest{}, errors.New("the manifest is larger than the limit of 1 MiB: refer to cards by url, or split it into nested manifests")
	}
	entries, err := entriesOf(bytes.TrimPrefix(body, []byte("\ufeff")))
	if err != nil {
		return Manifest{}, err
	}
	r := reader{base: base, seen: map[string]bool{}}
	r.readEntries(entries, 1)
	if r.surplus > 0 {
		r.Skipped = append(r.Skipped, Skip{Reason: fmt.Sprintf("%d more entries are past the limit of %d.", r.surplus, MaxEntries)})
	}
	return r.Manifest, nil
}

// object keeps its members' own bytes, which an inline card's hash and signature depend on.
type object map[string]jsontext.Value

// decode tolerates what only an inline card's own reading should refuse. A value of another type gives the zero T.
func decode[T any](raw []byte) (value T, ok bool) {
	err := json.Unmarshal(raw, &value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return value, err == nil
}

func (o object) text(name string) string {
	text, _ := decode[string](o[name])
	return strings.TrimSpace(text)
}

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

type reader struct {
	Manifest
	base    *url.URL
	seen    map[string]bool
	surplus int
}

func (r *reader) readEntries(entries []jsontext.Value, depth int) {
	for _, raw := range entries {
		fields, _ := decode[object](raw)
		kind := kindOf(fields)
		if kind == otherKind {
			continue
		}
		entry, err := r.entry(fields)
		if err == nil && kind == agentKind {
			err = r.addAgent(entry)
		} else if err == nil {
			err = r.addManifest(entry, depth)
		}
		if err != nil && r.hasRoom(len(r.Skipped)) {
			r.Skipped = append(r.Skipped, Skip{entry.Identifier, "The entry was left out: " + err.Error() + "."})
		}
	}
}

func (r *reader) entry(fields object) (entry Entry, err error) {
	identifier := cmp.Or(fields.text("identifier"), fields.text("@id"))
	if len(identifier) > maxText || identifier != card.Plain(identifier) || card.HoldsSecret(identifier) {
		return entry, fmt.Errorf("its identifier is longer than %d bytes, or holds control characters or a credential", maxText)
	}
	entry.Identifier, entry.Publisher = parseIdentifier(identifier)
	entry.Queries = queriesOf(fields["representativeQueries"])
	switch reference := fields.text("url"); {
	case reference != "":
		entry.URL, err = resolve(r.base, reference)
	case fields["data"].Kind() == '{':
		entry.Data = fields["data"]
	default:
		err = errors.New(`it has neither a "url" nor a "data" object`)
	}
	return entry, err
}

func (r *reader) addAgent(entry Entry) error {
	key := "inline " + entry.Identifier
	switch {
	case entry.URL != nil:
		key = "agent " + entry.URL.String()
	case entry.Identifier == "":
		return errors.New("an inline card needs an identifier")
	}
	if !r.isNew(key) {
		return errors.New("an earlier entry names the same agent")
	}
	if r.hasRoom(len(r.Agents)) {
		r.Agents = append(r.Agents, entry)
	}
	return nil
}

func (r *reader) addManifest(entry Entry, depth int) error {
	if depth == MaxDepth {
		return fmt.Errorf("it is nested deeper than the limit of %d manifests", MaxDepth)
	}
	if entry.URL == nil {
		entries, err := entriesOf(entry.Data)
		r.readEntries(entries, depth+1)
		return err
	}
	if r.isNew("manifest "+entry.URL.String()) && r.hasRoom(len(r.Nested)) {
		r.Nested = append(r.Nested, entry.URL)
	}
	return nil
}

func (r *reader) isNew(key string) bool {
	seen := r.seen[key]
	r.seen[key] = true
	return !seen
}

// hasRoom counts the entries that find a list full.
func (r *reader) hasRoom(length int) bool {
	if length >= MaxEntries {
		r.surplus++
	}
	return length < MaxEntries
}

func parseIdentifier(identifier string) (canonical, publisher string) {
	parts := strings.SplitN(identifier, ":", 4)
	if len(parts) < 3 || !strings.EqualFold(parts[0], "urn") || !slices.Contains([]string{"air", "ai"}, strings.ToLower(parts[1])) {
		return identifier, ""
	}
	publisher, _ = card.NormalizeHost(parts[2])
	return "urn:air:" + strings.Join(parts[2:], ":"), publisher
}

func queriesOf(raw jsontext.Value) (queries []string) {
	items, isList := decode[[]jsontext.Value](raw)
	if !isList {
		items = []jsontext.Value{raw}
	}
	for _, item := range items[:min(len(items), maxQueries)] {
		query, _ := decode[string](item)
		if query = card.Plain(query); query != "" && !card.HoldsSecret(query) {
			queries = append(queries, card.Cut(query, maxText))
		}
	}
	return queries
}

// resolve makes a reference absolute, and holds it to the rules for any address that is fetched.
// One with a secret passes, since only the caller knows whether it is stored already.
func resolve(base *url.URL, reference string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(reference))
	if err == nil && base != nil {
		u = base.ResolveReference(u)
	}
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("its url is not an http or https URL")
	}
	if _, err := card.ParseStoredTarget(u.String()); err != nil {
		return nil, err
	}
	u.Fragment, u.RawFragment = "", ""
	return u, nil
}
