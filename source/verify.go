package source

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/verify"
)

// Verify completes a fetch: it verifies and reads the fetched card, and the cards that the agent has stored.
func (c *Cards) Verify(ctx context.Context, fetch *Fetch, a agent.Agent) error {
	defer c.containPanic(fetch)
	// The new body goes first: an unknown key makes it fetch the key set again, which the stored versions then meet too.
	if version := fetch.Card; version != nil {
		place, err := c.place(version, a.Rules, fetch.Source.PrivateNetwork)
		if err != nil {
			return err
		}
		version.SeenAt = fetch.At
		version.Derived = c.derive(place, fetch.document, place.Verify(ctx, fetch.document), agent.Derived{})
		fetch.document = nil // it is many times the card's size, and the fetch may wait for its batch
	}
	verdicts, err := c.Reverify(ctx, a, nil)
	fetch.Rereadings = c.Reread(a, verdicts)
	return err
}

// SecretKeyURL returns an error finding where the fetched card names its key set by an address with a secret.
func (f *Fetch) SecretKeyURL() []card.Finding { return inspect.SecretKeyURL(f.document) }

// Verdicts holds new verdicts on an agent's stored versions, by number.
type Verdicts map[int]verdict

type verdict struct {
	result verify.Result
	place  inspect.Place
	// document is nil after Shrink.
	document *card.Document
	// keySets and trustedKeys are what the version rested on when it was loaded.
	keySets     map[string]string
	trustedKeys []byte
}

// Reverify verifies an agent's stored cards again, where a key or the reader may have changed. known may be nil.
func (c *Cards) Reverify(ctx context.Context, a agent.Agent, known KnownKeys) (Verdicts, error) {
	known = c.confirmKeyChanges(ctx, a, known)
	verdicts := Verdicts{}
	for _, version := range a.Versions() {
		isCurrent := version.ReaderRevision == card.Revision && version.Reading.Signature.Status == card.Unsigned
		if isCurrent || version.ReaderRevision > card.Revision {
			continue
		}
		document, err := card.ParseStored(version.Body)
		if err != nil {
			continue // a stricter reader leaves an old reading as it is
		}
		place, err := c.place(version, a.Rules, a.PrivateNetwork)
		if err != nil {
			return nil, err
		}
		place.Keys = keySource{known: known, cache: place.Keys}
		result := withGrace(place.Verify(ctx, document), version.Derived, known)
		verdicts[version.Number] = verdict{result: result, place: place, document: document, keySets: version.KeySets, trustedKeys: a.Rules.TrustedKeys}
	}
	return verdicts, ctx.Err()
}

// Shrink lets go of the cards and the keys, so that the verdicts on all of a host's agents fit in memory.
func (v Verdicts) Shrink() {
	for number, verdict := range v {
		verdict.document = nil
		verdict.place.Trusted = verify.KeySet{}
		verdict.place.Keys = nil
		v[number] = verdict
	}
}

// Reread reads an agent's stored cards under new verdicts. It does no I/O.
func (c *Cards) Reread(a agent.Agent, verdicts Verdicts) agent.Rereadings {
	rereadings := agent.Rereadings{}
	for _, version := range a.Versions() {
		verdict, verified := verdicts[version.Number]
		if !verified {
			continue
		}
		if verdict.document == nil {
			verdict.document, _ = card.ParseStored(version.Body) // Reverify has parsed it
		}
		rereadings[version.Number] = agent.Rereading{
			Derived: c.derive(verdict.place, verdict.document, verdict.result, version.Derived),
			KeySets: verdict.keySets, TrustedKeys: verdict.trustedKeys,
		}
	}
	return rereadings
}

// ReadOffline reads a stored version by today's reader, under the verdict and with the endpoints that it had.
func ReadOffline(version *agent.Version) card.Reading {
	old := version.Reading
	document, parseErr := card.ParseStored(version.Body)
	cardURL, urlErr := url.Parse(version.URL)
	if parseErr != nil || urlErr != nil {
		return old // both were parsed before they were stored
	}
	place := inspect.Place{URL: cardURL, AllowsPrivate: old.Card.HasEndpointOn}
	// What a signature once left out stays out.
	reading := place.Read(document, verify.Result{Signature: *cmp.Or(version.Proven, &old.Signature), Findings: signatureFindings(old)})
	if reading.Signature.Status != old.Signature.Status {
		reading.Signature = old.Signature.Masked()
	}
	return reading
}

// place describes where a version was served.
func (c *Cards) place(version *agent.Version, rules agent.Rules, private bool) (inspect.Place, error) {
	cardURL, err := url.Parse(version.URL)
	if err != nil {
		return inspect.Place{}, err
	}
	trusted, err := TrustedKeys(rules)
	return c.Inspector.Place(cardURL, version.FinalHost, trusted, private), err
}

// withGrace keeps a verdict that held under the host's key while the key set is out of reach.
func withGrace(verdict verify.Result, before agent.Derived, known KnownKeys) verify.Result {
	last := before.Reading.Signature
	heldByHost := last.Status.Holds() && last.KeySource == card.KeyFromHost
	if !heldByHost || !verdict.Unreachable || !known.onlyOutOfReach(before.KeySets, verdict.KeySets) {
		return verdict
	}
	return verify.Result{Signature: last, Findings: signatureFindings(before.Reading), KeySets: before.KeySets, Unreachable: true}
}

// derive reads a version's document under a verdict, in the light of what the version held before.
func (c *Cards) derive(place inspect.Place, document *card.Document, verdict verify.Result, before agent.Derived) agent.Derived {
	derived := agent.Derived{ReaderRevision: card.Revision, Proven: before.Proven, KeySets: verdict.KeySets}
	if verdict.Unreachable {
		derived.KeysLostAt = cmp.Or(before.KeysLostAt, new(c.Now()))
	}
	switch {
	case verdict.Signature.Status.Holds():
		derived.Reading = place.Read(document, verdict)
		derived.Proven = &verdict.Signature
	case before.Proven != nil:
		derived.Reading = readWithdrawn(place, document, verdict, *before.Proven)
	default:
		derived.Reading = place.Read(document, verdict)
	}
	return derived
}

// readWithdrawn reads a card whose signature once held. Its bytes are the same, so it is the key that has gone,
// even where another key has taken its id. What the signature left out stays out.
func readWithdrawn(place inspect.Place, document *card.Document, verdict verify.Result, proven card.Signature) card.Reading {
	signature, findings := verdict.Signature, verdict.Findings
	if signature.Status == card.Invalid {
		const reason = "The key that this card was verified with has been replaced."
		signature = card.Signature{Status: card.Unverifiable, UnsignedPaths: []string{}, Algorithm: proven.Algorithm, KeyID: proven.KeyID, Reason: reason}
		findings = []card.Finding{{
			Level: card.LevelWarning, Code: "signature-key-replaced", Pointer: "/signatures", Message: reason, Remedy: "Sign the card with the new key.",
		}}
	}
	reading := place.Read(document, verify.Result{Signature: proven, Findings: findings})
	reading.Signature = signature.Masked()
	return reading
}

func signatureFindings(reading card.Reading) []card.Finding {
	return slices.DeleteFunc(slices.Clone(reading.Findings), func(f card.Finding) bool { return !strings.HasPrefix(f.Code, "signature-") })
}

// TrustedKeys returns those of a host, which may be none.
func TrustedKeys(rules agent.Rules) (verify.KeySet, error) {
	if rules.TrustedKeys == nil {
		return verify.KeySet{}, nil
	}
	return verify.ParseKeySet(rules.TrustedKeys)
}
