package registry

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/store"
	"github.com/agentdex-project/agentdex/verify"
)

// examine verifies and reads the fetched body, and the versions that the record holds.
func (r *Registry) examine(ctx context.Context, seen *observation, record *store.Record) (err error) {
	defer r.containPanic(seen)
	// One silence proves nothing, and is not worth the scan: after a long stop, no other host has been asked yet.
	seen.outage = seen.failure != nil && seen.failure.Connect && record.Crawl.NoAnswer && r.inOutage(ctx)
	// The new body goes first: an unknown key makes it fetch the key set again, which the stored versions then meet too.
	if seen.failure == nil && !seen.isKnownBody() {
		version := &store.Version{
			SHA256: seen.fetched.SHA256, ContentHash: seen.fetched.Document.ContentHash(), Body: seen.fetched.Response.Body,
			URL: seen.fetched.URL.String(), FinalHost: seen.fetched.Response.URL.Host, SeenAt: seen.check.At,
		}
		place, err := r.place(version, record.Rules, seen.poll.PrivateNetwork)
		if err != nil {
			return err
		}
		version.Derived = derive(place, seen.fetched.Document, place.Verify(ctx, seen.fetched.Document), store.Derived{})
		seen.candidate = version
	}
	seen.rederived, err = r.rederive(ctx, record, nil)
	return firstOf(err, ctx.Err())
}

// rederivation is a stored version, verified and read again.
type rederivation struct {
	derived store.Derived
	place   inspect.Place
	verdict verify.Result
	// keySets and trustedKeys are what the version rested on when it was loaded.
	keySets     map[string]string
	trustedKeys []byte
}

// rederive reads the accepted and the waiting version again, where a key or the reader may have changed.
func (r *Registry) rederive(ctx context.Context, record *store.Record, known knownKeys) (map[int]rederivation, error) {
	known = r.confirmKeyChanges(ctx, record, known)
	rederived := map[int]rederivation{}
	for _, version := range heldVersions(record) {
		if version.Revision > card.Revision || version.Revision == card.Revision && version.Reading.Signature.Status == card.Unsigned {
			continue
		}
		document, err := card.ParseStored(version.Body)
		if err != nil {
			continue // a stricter reader leaves an old reading as it is
		}
		place, err := r.place(version, record.Rules, record.PrivateNetwork)
		if err != nil {
			return nil, err
		}
		place.Keys = keySource{known: known, cache: place.Keys}
		verdict := withGrace(place.Verify(ctx, document), version.Derived, known)
		rederived[version.Number] = rederivation{
			derived: derive(place, document, verdict, version.Derived), place: place, verdict: verdict,
			keySets: version.KeySets, trustedKeys: record.Rules.TrustedKeys,
		}
	}
	return rederived, nil
}

// setDerived gives a locked record's versions their new readings. It leaves a version whose keys have changed
// since it was loaded, as that verdict may be the newer one, and then reports false.
func setDerived(record *store.Record, rederived map[int]rederivation) (all bool) {
	all = true
	for _, version := range heldVersions(record) {
		again, ok := rederived[version.Number]
		switch {
		case !ok:
		case maps.Equal(again.keySets, version.KeySets) && bytes.Equal(again.trustedKeys, record.Rules.TrustedKeys):
			version.Derived = again.derived
		default:
			all = false
		}
	}
	return all
}

func heldVersions(record *store.Record) []*store.Version {
	return slices.DeleteFunc([]*store.Version{record.Accepted, record.Waiting}, func(v *store.Version) bool { return v == nil })
}

// place describes where a version was served.
func (r *Registry) place(version *store.Version, rules store.DomainRules, private bool) (inspect.Place, error) {
	cardURL, err := url.Parse(version.URL)
	if err != nil {
		return inspect.Place{}, err
	}
	trusted, err := trustedKeys(rules)
	return r.inspector.Place(cardURL, version.FinalHost, trusted, private), err
}

// withGrace keeps a verdict that held under the host's key while the key set is out of reach.
func withGrace(verdict verify.Result, before store.Derived, known knownKeys) verify.Result {
	last := before.Reading.Signature
	heldByHost := last.Status.Holds() && last.KeySource == card.KeyFromHost
	if !heldByHost || !verdict.Unreachable || !known.onlyOutOfReach(before.KeySets, verdict.KeySets) {
		return verdict
	}
	return verify.Result{Signature: last, Findings: signatureFindings(before.Reading), KeySets: before.KeySets, Unreachable: true}
}

// derive reads a version's document under a verdict, in the light of what the version held before.
func derive(place inspect.Place, document *card.Document, verdict verify.Result, before store.Derived) store.Derived {
	derived := store.Derived{Revision: card.Revision, Proven: before.Proven, KeySets: verdict.KeySets}
	if verdict.Unreachable {
		derived.KeysLostAt = cmp.Or(before.KeysLostAt, new(store.Now()))
	}
	switch {
	case verdict.Signature.Status.Holds():
		derived.Reading, derived.Proven = place.Read(document, verdict), &verdict.Signature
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

func trustedKeys(rules store.DomainRules) (verify.KeySet, error) {
	if rules.TrustedKeys == nil {
		return verify.KeySet{}, nil
	}
	return verify.ParseKeySet(rules.TrustedKeys)
}
