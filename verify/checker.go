package verify

import (
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

// Bounds on the cryptographic work for one card. Work is counted in bytes hashed rather than in
// time, so that the same card and keys always get the same verdict.
const (
	maxKeysPerSignature = 32
	maxWork             = 256 << 20
	// minCheckWork stands for the public-key operation, which dominates with a small payload.
	minCheckWork = 512 << 10
	// headerWork is how much more a byte of header costs, since each check parses it again.
	headerWork = 16
)

// checker tries signatures against the payloads of one card.
type checker struct {
	content *jsontree.Value
	// payloads are distinct. Each is built once, and only when it is reached.
	payloads   []*payload
	formsBuilt int
	work       int
}

// buildNext adds a payload, and is false when no form is left that gives a new one.
func (c *checker) buildNext() bool {
	for c.formsBuilt < len(forms) {
		p, err := forms[c.formsBuilt].build(c.content)
		c.formsBuilt++
		if err == nil && !slices.ContainsFunc(c.payloads, p.equal) {
			c.payloads = append(c.payloads, p)
			return true
		}
	}
	return false
}

// check tries e with every one of keys that fits it.
func (c *checker) check(e entry, keys []key, source card.KeySource) *outcome {
	fitting, problem := fittingKeys(e, keys)
	if problem != nil {
		return &outcome{entry: e, problem: problem}
	}
	for i := 0; i < len(c.payloads) || c.buildNext(); i++ {
		p := c.payloads[i]
		for _, k := range fitting[:min(len(fitting), maxKeysPerSignature)] {
			c.work += max(minCheckWork, len(p.bytes)+headerWork*e.headerBytes)
			if c.work > maxWork {
				return &outcome{entry: e, problem: tooCostly.at(e.pointer, "the card's size, signatures and keys need more checks than the limit allows")}
			}
			if e.jws.DetachedVerify(p.bytes, k.jwk.Key) == nil {
				if p.coverage == nil {
					p.coverage = new(cover(c.content, p))
				}
				covered := *p.coverage
				return &outcome{entry: e, problem: covered.problem, source: source, thumbprint: k.thumbprint, form: p.form, coverage: covered}
			}
		}
	}
	if len(fitting) > maxKeysPerSignature {
		return &outcome{entry: e, problem: tooCostly.at(e.pointer, "there is more than one %s, and only %d are tried", e.keyName(), maxKeysPerSignature)}
	}
	return &outcome{entry: e, problem: mismatch.at(e.pointer, "it does not match the card under any %s, in any known form", e.keyName())}
}

func fittingKeys(e entry, keys []key) ([]key, *problem) {
	var fitting []key
	usable := false
	for _, k := range keys {
		if k.flaw == "" {
			usable = true
			if k.fits(e.alg) {
				fitting = append(fitting, k)
			}
		}
	}
	switch {
	case len(keys) == 0:
		return nil, unknownKey.at(e.pointer, "no %s is published", e.keyName())
	case !usable:
		return nil, unusableKey.at(e.pointer, "the key %q %s", clip(keys[0].jwk.KeyID), keys[0].flaw)
	case len(fitting) == 0:
		return nil, wrongAlgorithm.at(e.pointer, "%s does not fit the key %q", e.alg, clip(e.kid))
	}
	return fitting, nil
}

// outcome is how one signature fared against one set of keys.
type outcome struct {
	entry  entry
	keyURL string
	// problem is nil for a verified signature.
	problem *problem
	// The rest is set once a key has verified a payload, even if what is unsigned then spoils it.
	source     card.KeySource
	thumbprint string
	form       string
	coverage   coverage
}

func (o *outcome) verdict() card.Verdict {
	if o.problem == nil {
		return card.Verified
	}
	return o.problem.verdict
}

var verdictRanks = map[card.Verdict]int{card.Unverifiable: 1, card.Invalid: 2, card.Partial: 3, card.Verified: 4}

func (o *outcome) holdsTrusted() bool { return o.verdict().Holds() && o.source == card.KeyTrusted }

func (o *outcome) coversAll() bool { return o.problem == nil && len(o.coverage.paths) == 0 }

// beats reports whether o should count instead of other, which may be nil.
func (o *outcome) beats(other *outcome) bool {
	switch {
	case other == nil:
		return true
	case o.holdsTrusted() != other.holdsTrusted():
		return o.holdsTrusted()
	case o.verdict() != other.verdict():
		return verdictRanks[o.verdict()] > verdictRanks[other.verdict()]
	case o.form == "" || other.form == "":
		return o.form != ""
	case o.coversAll() != other.coversAll():
		return o.coversAll()
	}
	return formIndex(o.form) < formIndex(other.form)
}

func (o *outcome) report() (card.Signature, []card.Finding) {
	signature := card.Signature{
		Status: o.verdict(), KeySource: o.source, Form: o.form, UnsignedPaths: append([]string{}, o.coverage.paths...),
		Algorithm: clip(string(o.entry.alg)), KeyID: clip(o.entry.kid), KeyURL: o.keyURL, KeyThumbprint: o.thumbprint,
	}
	var findings []card.Finding
	if o.problem != nil {
		signature.Reason = o.problem.reason
		findings = append(findings, o.problem.finding())
	}
	if signature.Status.Holds() {
		for _, note := range o.coverage.notes {
			findings = append(findings, note.finding())
		}
	}
	return signature, findings
}
