package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card"
)

var errFull = fmt.Errorf("it is past the limit of %d entries", MaxEntries)

// reader gathers the entries of one document.
type reader struct {
	Manifest
	base *url.URL
	seen map[string]bool
}

func newReader(base *url.URL) *reader { return &reader{base: base, seen: map[string]bool{}} }

func (r *reader) readEntries(entries []jsontext.Value, depth int) {
	for i, raw := range entries {
		fields, _ := decode[object](raw)
		r.readEntry(fields, i+1, depth)
	}
}

func (r *reader) readEntry(fields object, position, depth int) {
	kind := kindOf(fields)
	if kind == otherKind {
		return
	}
	entry, err := r.entry(fields)
	switch {
	case fields == nil:
		err = errors.New("it is not a JSON object")
	case kind == noKind:
		err = fmt.Errorf(`it has no "type", which for an agent is %q`, AgentType)
	case err != nil:
	case kind == agentKind:
		err = r.addAgent(entry)
	default:
		err = r.addManifest(entry, depth)
	}
	if err != nil {
		r.skip(entry.URL, "Entry "+cmp.Or(entry.Identifier, strconv.Itoa(position)), err)
	}
}

func (r *reader) skip(address *url.URL, subject string, cause error) {
	if len(r.Skipped) == MaxEntries {
		r.MoreSkipped++
		return
	}
	r.Skipped = append(r.Skipped, Skip{URL: address, Reason: subject + " was left out: " + cause.Error() + "."})
}

// entry returns as much as it could read with an error too, to name the entry by.
func (r *reader) entry(fields object) (entry Entry, err error) {
	identifier := fields.identifier()
	if len(identifier) > maxText || identifier != card.Plain(identifier) || card.HoldsSecret(identifier) {
		return entry, fmt.Errorf("its identifier is longer than %d bytes, or holds control characters or a credential", maxText)
	}
	entry.Identifier, entry.Publisher = ParseIdentifier(identifier)
	entry.Queries = queriesOf(fields["representativeQueries"])
	switch reference := fields.text("url"); {
	case reference != "":
		entry.URL, err = resolve(r.base, reference)
	case fields["data"].Kind() == '{':
		entry.Data = fields["data"]
	default:
		err = errors.New(`it has neither a "url" nor a "data" object`)
	}
	if err != nil {
		return entry, err
	}
	return entry, checkTrustIdentity(fields, entry.Publisher)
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
	if len(r.Agents) == MaxEntries {
		return errFull
	}
	r.Agents = append(r.Agents, entry)
	return nil
}

func (r *reader) addManifest(entry Entry, depth int) error {
	if depth == MaxDepth {
		return fmt.Errorf("it is nested deeper than the limit of %d manifests", MaxDepth)
	}
	if entry.URL != nil {
		return r.addNested(entry.URL)
	}
	entries, err := entriesOf(entry.Data)
	r.readEntries(entries, depth+1)
	return err
}

func (r *reader) addNested(address *url.URL) error {
	if !r.isNew("manifest " + address.String()) {
		return nil
	}
	if len(r.Nested) == MaxEntries {
		return errFull
	}
	r.Nested = append(r.Nested, address)
	return nil
}

// addLink takes the manifest that a link element, a Link header or an Agentmap line points at.
func (r *reader) addLink(base *url.URL, reference string) {
	address, err := resolve(base, reference)
	if err == nil {
		err = r.addNested(address)
	}
	if err != nil {
		r.skip(address, "A link to a manifest", err)
	}
}

func (r *reader) isNew(key string) bool {
	seen := r.seen[key]
	r.seen[key] = true
	return !seen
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

// AgentType is the media type that ARD gives an A2A card.
const AgentType = "application/a2a-agent-card+json"

type kind int

const (
	noKind kind = iota
	otherKind
	manifestKind
	agentKind
)

// Neither media type is registered yet, and each is met in several spellings.
var (
	agentType    = regexp.MustCompile(`^(?:application/(?:vnd\.|x-)?)?(?:a2a(?:[-_.]?agent)?(?:[-_.]?card)?|agent[-_.]?card)(?:\+json)?$`)
	manifestType = regexp.MustCompile(`^(?:application/(?:vnd\.|x-)?)?(?:ai[-_.]?catalog|ard(?:[-_.]?(?:manifest|catalog))?)(?:\+json)?$`)
)

func kindOf(entry object) kind {
	// The predecessor's name for the type is mediaType. Where an entry has both, a known type counts.
	return max(kindOfType(entry.text("type")), kindOfType(entry.text("mediaType")))
}

// IsAgentType reports whether a media type is any known spelling of an A2A card's.
func IsAgentType(mediaType string) bool { return kindOfType(mediaType) == agentKind }

func kindOfType(text string) kind {
	mediaType, parameters, _ := strings.Cut(strings.ToLower(text), ";")
	// In a query string, an unescaped plus arrives as a space.
	switch mediaType = strings.ReplaceAll(strings.TrimSpace(mediaType), " ", "+"); {
	case mediaType == "":
		return noKind
	case agentType.MatchString(mediaType), mediaType == "application/json" && strings.Contains(parameters, "a2a"):
		return agentKind
	case manifestType.MatchString(mediaType):
		return manifestKind
	}
	return otherKind
}
