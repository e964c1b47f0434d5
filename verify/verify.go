// Package verify checks and makes the signatures of A2A agent cards, in each of the canonical
// forms that the specification and the official SDKs use. It does no I/O of its own.
package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

// keyFetchTimeout bounds all the key-set fetches for one card together.
const keyFetchTimeout = 15 * time.Second

// Verifier checks the cards of one host.
type Verifier struct {
	// Host is the card's host[:port], as requested.
	Host string
	// FinalHost is the host after redirects, or "". It counts only within Host's registrable domain.
	FinalHost string
	// Trusted holds the operator's keys for this domain. They are tried first, whatever the jku.
	Trusted KeySet
	// Keys supplies the host's key sets. When it is nil, only trusted keys count.
	Keys KeySource
}

// Result is what a card's signatures establish.
type Result struct {
	Signature card.Signature
	Findings  []card.Finding
	// KeySets maps each key-set URL that was consulted to its fingerprint, or to "" when it was unreachable.
	KeySets map[string]string
	// Unreachable is set when a key set could not be reached, and the verdict might be better with it.
	Unreachable bool
}

// Verify judges a card by the best of its signatures.
func (v Verifier) Verify(ctx context.Context, tree jsontree.Tree) Result {
	result := Result{KeySets: map[string]string{}}
	if tree.Root == nil || !slices.ContainsFunc(tree.Root.Members, claimsSignature) {
		result.Signature = card.Signature{Status: card.Unsigned, UnsignedPaths: []string{}}
		return result
	}
	j := judge{Verifier: v, sets: map[string]*lookup{}}
	if problem := documentProblem(tree); problem != nil {
		j.best = &outcome{problem: problem}
	} else {
		j.run(ctx, tree.Root)
	}
	result.Signature, result.Findings = j.best.report()
	for url, l := range j.sets {
		result.KeySets[url] = l.set.Fingerprint
		if l.err != nil && result.Signature.Status != card.Verified {
			result.Unreachable = true
		}
	}
	return result
}

func claimsSignature(m jsontree.Member) bool {
	return m.Name == "signatures" && isSet(m.Value) && !isZero(m.Value)
}

// documentProblem returns what rules out every signature of a card at once.
func documentProblem(tree jsontree.Tree) *problem {
	list := tree.Root.Get("signatures")
	switch {
	case tree.Duplicate != "":
		return ambiguousJSON.at(tree.Duplicate, "a name appears twice in one object, so parsers disagree on what was signed")
	case tree.BadUnicode:
		return ambiguousJSON.at("", "the card has invalid UTF-8 or a lone surrogate, so parsers disagree on what was signed")
	case !list.Is(jsontree.Array):
		return notJWS.at("/signatures", "signatures is not an array")
	case len(list.Items) > card.MaxSignatures:
		return tooMany.at("/signatures", "the card has %d signatures, and the limit is %d", len(list.Items), card.MaxSignatures)
	}
	return nil
}

// judge finds the best signature of one card.
type judge struct {
	Verifier
	checker checker
	sets    map[string]*lookup
	best    *outcome
}

// lookup is what is known of one key set. After a failed refresh it has both a set and an error.
type lookup struct {
	set       KeySet
	err       error
	refreshed bool
}

func (j *judge) run(ctx context.Context, root *jsontree.Value) {
	j.checker = checker{content: withoutSignatures(root)}
	var entries []entry
	for i, item := range root.Get("signatures").Items {
		if e, problem := readEntry(item, jsontree.Item("/signatures", i)); problem != nil {
			j.consider(&outcome{entry: e, problem: problem})
		} else {
			entries = append(entries, e)
		}
	}
	j.tryTrusted(entries)
	if len(entries) > 0 && (j.best == nil || !j.best.holdsTrusted()) {
		ctx, cancel := context.WithTimeout(ctx, keyFetchTimeout)
		defer cancel()
		j.tryHost(ctx, entries)
	}
}

func (j *judge) consider(o *outcome) {
	if o.beats(j.best) {
		j.best = o
	}
}

// complete reports whether a verified signature covers the whole card.
func (j *judge) complete() bool {
	return j.best != nil && j.best.coversAll()
}

func (j *judge) tryTrusted(entries []entry) {
	for _, e := range entries {
		keys := j.Trusted.candidates(e)
		// Without a kid on both sides, the signature may be another key's, so a failure proves nothing.
		isNamed := e.kid != "" && len(keys) > 0
		if e.kid != "" {
			keys = append(keys, j.Trusted.withID("")...)
		}
		if j.complete() || len(keys) == 0 {
			continue
		}
		if o := j.checker.check(e, keys, card.KeyTrusted); o.form != "" || isNamed {
			j.consider(o)
		}
	}
}

func (j *judge) tryHost(ctx context.Context, entries []entry) {
	hosts := j.origins()
	var failed []*outcome
	for _, e := range entries {
		urls, problem := keyURLs(e, hosts)
		if j.Keys == nil && (problem == nil || len(hosts) == 0) {
			urls = nil
			problem = noKeySet.at(e.pointer, "no key set was given or fetched, so it has not been checked")
		}
		if problem != nil {
			j.consider(&outcome{entry: e, problem: problem})
		}
		for _, url := range urls {
			o := j.checkAt(e, url, j.lookUp(ctx, url))
			if o.form != "" {
				j.consider(o)
				break
			}
			failed = append(failed, o)
		}
		if j.complete() && len(j.Trusted.keys) == 0 {
			return
		}
	}
	j.retry(ctx, failed)
}

// retry gives signatures that failed a second chance with fresh keys, since a publisher may have just rotated.
func (j *judge) retry(ctx context.Context, failed []*outcome) {
	before := map[string]string{}
	for url, l := range j.sets {
		before[url] = l.set.Fingerprint
	}
	for _, o := range failed {
		if j.best != nil && j.best.problem == nil {
			return
		}
		l := j.sets[o.keyURL]
		if l.err == nil && !l.refreshed {
			l.refreshed = true
			j.fetch(ctx, o.keyURL, l)
		}
		if l.set.Fingerprint != before[o.keyURL] {
			o = j.checkAt(o.entry, o.keyURL, l)
		}
		j.consider(o)
	}
}

func (j *judge) lookUp(ctx context.Context, url string) *lookup {
	l, ok := j.sets[url]
	if !ok {
		l = &lookup{}
		j.sets[url] = l
		j.fetch(ctx, url, l)
	}
	return l
}

var noKeysFingerprint = NoKeys().Fingerprint

func (j *judge) fetch(ctx context.Context, url string, l *lookup) {
	set, err := j.Keys.KeySet(ctx, url, l.refreshed)
	l.err = err
	if err == nil {
		l.set = set
		l.set.Fingerprint = cmp.Or(set.Fingerprint, noKeysFingerprint)
	}
}

func (j *judge) checkAt(e entry, url string, l *lookup) *outcome {
	if l.err != nil {
		return &outcome{entry: e, keyURL: url, problem: keysUnreachable.at(e.pointer, "its key set could not be fetched: %s", clip(l.err.Error()))}
	}
	if l.set.unreadable != nil {
		return &outcome{entry: e, keyURL: url, problem: unknownKey.at(e.pointer, "its key set cannot be read: %s", clip(l.set.unreadable.Error()))}
	}
	o := j.checker.check(e, l.set.candidates(e), card.KeyFromHost)
	o.keyURL = url
	if j.Trusted.has(o.thumbprint) {
		o.source = card.KeyTrusted
	}
	return o
}
