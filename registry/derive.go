package registry

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/registry/inspect"
	"github.com/agentdex-project/agentdex/store"
	"github.com/agentdex-project/agentdex/verify"
)

// keyGrace is how long a verdict outlives an unreachable key set.
const keyGrace = 24 * time.Hour

// examine verifies and reads the fetched body, and the versions that the record holds.
func (r *Registry) examine(ctx context.Context, seen *observation, record *store.Record) (err error) {
	defer r.containPanic(seen)
	if seen.failure != nil && seen.failure.Connect && record.Accepted != nil && isOverdue(record.Crawl, seen.check.At) {
		// One silence proves nothing: after a long stop, no other host has been asked yet.
		seen.outage = !record.Crawl.NoAnswer || r.inOutage(ctx)
	}
	// The new body goes first: an unknown key makes it fetch the key set again, which the stored versions then meet too.
	if seen.failure == nil && !seen.isKnownBody() {
		version := &store.Version{
			SHA256: seen.fetched.SHA256, ContentHash: seen.fetched.Document.ContentHash(), Body: seen.fetched.Response.Body,
			URL: seen.fetched.URL.String(), FinalHost: seen.fetched.Response.URL.Host, SeenAt: seen.check.At,
		}
		if version.Derived, err = r.derive(ctx, seen.fetched.Document, version, record.Rules, seen.poll.PrivateNetwork); err != nil {
			return err
		}
		seen.candidate = version
	}
	seen.rederived, err = r.rederive(ctx, record)
	return firstOf(err, ctx.Err())
}

// rederive reads the accepted and the waiting version again, where a key or the reader may have changed.
func (r *Registry) rederive(ctx context.Context, record *store.Record) (map[int]store.Derived, error) {
	rederived := map[int]store.Derived{}
	for _, version := range heldVersions(record) {
		if version.Revision > card.Revision || version.Revision == card.Revision && version.Reading.Signature.Status == card.Unsigned {
			continue
		}
		document, err := card.Parse(version.Body)
		if err != nil {
			continue // a stricter reader leaves an old reading as it is
		}
		if err := r.confirmKeyChanges(ctx, record, version.KeySets); err != nil {
			return nil, err
		}
		if rederived[version.Number], err = r.derive(ctx, document, version, record.Rules, record.PrivateNetwork); err != nil {
			return nil, err
		}
	}
	return rederived, nil
}

func heldVersions(record *store.Record) []*store.Version {
	return slices.DeleteFunc([]*store.Version{record.Accepted, record.Waiting}, func(v *store.Version) bool { return v == nil })
}

// keysUnchanged reports whether each key set is as it was when the verdicts were reached.
func (r *Registry) keysUnchanged(ctx context.Context, keySets map[string]string, private bool) bool {
	for address, fingerprint := range keySets {
		set, err := r.inspector.Keys.Source(private).KeySet(ctx, address, false)
		if err != nil || set.Fingerprint != fingerprint {
			return false
		}
	}
	return true
}

// confirmKeyChanges fetches afresh each key set that differs from the stored state, since this process's
// copy may be the older one. Where the difference is real, the other cards that rely on it become due.
func (r *Registry) confirmKeyChanges(ctx context.Context, record *store.Record, keySets map[string]string) error {
	for address, fingerprint := range keySets {
		if fingerprint == "" || r.keysUnchanged(ctx, map[string]string{address: fingerprint}, record.PrivateNetwork) {
			continue
		}
		set, unreachable := r.inspector.Keys.Source(record.PrivateNetwork).KeySet(ctx, address, true)
		if unreachable == nil && set.Fingerprint != fingerprint {
			if err := r.store.HastenKeyUsers(ctx, record.Site, address, set.Fingerprint); err != nil {
				return err
			}
		}
	}
	return nil
}

// derive verifies and reads a version's document, in the light of what the version held before.
func (r *Registry) derive(ctx context.Context, document *card.Document, version *store.Version, rules store.DomainRules, private bool) (store.Derived, error) {
	cardURL, err := url.Parse(version.URL)
	if err != nil {
		return store.Derived{}, err
	}
	trusted, err := trustedKeys(rules)
	if err != nil {
		return store.Derived{}, err
	}
	place := r.inspector.Place(cardURL, version.FinalHost, trusted, private)
	verdict, before := place.Verify(ctx, document), version.Derived
	derived := store.Derived{Revision: card.Revision, Proven: before.Proven}
	if verdict.Unreachable {
		derived.KeysLostAt = cmp.Or(before.KeysLostAt, new(store.Now()))
		last := before.Reading.Signature
		if last.Status.Holds() && last.KeySource == card.KeyFromHost && store.Now().Sub(*derived.KeysLostAt) < keyGrace {
			verdict = verify.Result{Signature: last, Findings: signatureFindings(before.Reading), KeySets: before.KeySets}
		}
	}
	derived.KeySets = verdict.KeySets
	switch {
	case verdict.Signature.Status.Holds():
		derived.Reading, derived.Proven = place.Read(document, verdict), &verdict.Signature
	case before.Proven != nil:
		derived.Reading = readWithdrawn(place, document, verdict, *before.Proven)
	default:
		derived.Reading = place.Read(document, verdict)
	}
	return derived, nil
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
	reading.Signature = signature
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
