package verify

import (
	"github.com/agentdex-project/agentdex/card"
)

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
