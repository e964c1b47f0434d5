package registry

import (
	"cmp"
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/store"
)

// The grounds for review that the cards themselves do not show.
var (
	reasonNewAgent    = card.Reason{Code: "new-agent", Message: "The agent is new to this registry."}
	reasonEveryChange = card.Reason{Code: "every-change", Message: "This registry reviews every change."}
	reasonReturned    = card.Reason{Code: "returned-changed", Message: "The agent was gone and is back with a different card, so its domain may have changed hands."}
	reasonPrivateTwin = card.Reason{Code: "private-twin", Message: "A private agent has the same card URL. Approving this one makes that card public."}
)

// reviewReasons returns why a version must wait for review, and nothing where it need not.
func (r *Registry) reviewReasons(record *store.Record, next *store.Version) []card.Reason {
	reasons := append(r.reasonsOfMode(record, next), secretReasons(record, next)...)
	for i := range reasons {
		reasons[i].Subjects = nil
	}
	return reasons
}

// secretReasons hold in every review mode and for every registrant, since a secret that is published cannot be taken back.
func secretReasons(record *store.Record, next *store.Version) []card.Reason {
	var accepted card.Reading
	if record.Accepted != nil {
		accepted = record.Accepted.Reading
	}
	return card.SecretRisks(accepted, next.Reading)
}

// waitsForSecret reports whether the waiting version needs an approval of its own, even where a curator registers it.
func waitsForSecret(record *store.Record) bool {
	return record.Waiting != nil && len(secretReasons(record, record.Waiting)) > 0
}

func (r *Registry) reasonsOfMode(record *store.Record, next *store.Version) []card.Reason {
	mode := r.config.Review
	if record.Accepted == nil {
		exempt := mode == ReviewNone || r.config.ListProven && record.Rules.Verified
		if exempt && record.Status == wire.Pending && (record.Private || !record.PrivateTwin) {
			return nil
		}
		return []card.Reason{reasonNewAgent}
	}
	if mode == ReviewNone || mode == ReviewNew {
		return nil
	}
	// Against the signature as it last held: withdrawing a key must not clear the way for an unsigned card.
	baseline := record.Accepted.Reading
	baseline.Signature = *cmp.Or(record.Accepted.Proven, &baseline.Signature)
	reasons := card.Risks(baseline, next.Reading, record.Domain)
	if record.Gone && next.ContentHash != record.Accepted.ContentHash || record.Gone && !sameKey(baseline.Signature, next.Reading.Signature) {
		reasons = append(reasons, reasonReturned)
	}
	if len(reasons) == 0 && mode == ReviewAll {
		return []card.Reason{reasonEveryChange}
	}
	return reasons
}

// plainRisks says each risk without the values that card.Risks quotes from the unreviewed card.
var plainRisks = map[string]string{
	card.RiskEndpointDomain:  "An endpoint is on a domain that the agent has not used before.",
	card.RiskAuthDomain:      "An authentication URL is on a domain that the agent has not used before.",
	card.RiskPlaintext:       "An endpoint or an authentication URL is newly without TLS.",
	card.RiskUnreadAddress:   "The card has a new address that the listing would leave out.",
	card.RiskSchemeRemoved:   "A type of security scheme was removed.",
	card.RiskUnreadableAuth:  "A security scheme cannot be read.",
	card.RiskAnonymousAccess: "Anonymous calls are newly allowed.",
	card.RiskWeakerSignature: "The signature is weaker.",
	card.RiskWeakerKeySource: "The signing key is no longer a trusted one.",
	card.RiskProviderChanged: "The provider has changed.",

	card.RiskPossibleCredential: "The card holds what looks like a secret.",
}

// withoutValues returns reasons as the public may read them.
func withoutValues(reasons []card.Reason) []card.Reason {
	plain := slices.Clone(reasons)
	for i, reason := range plain {
		plain[i].Subjects = nil
		if !slices.Contains([]string{reasonNewAgent.Code, reasonEveryChange.Code, reasonReturned.Code}, reason.Code) {
			plain[i].Message = cmp.Or(plainRisks[reason.Code], "The change is risky.")
		}
	}
	return plain
}

// demands returns an error finding for each demand for a signature that a card does not meet.
func (r *Registry) demands(rules store.DomainRules, signature card.Signature) []card.Finding {
	unmet := func(message, remedy string) []card.Finding {
		return []card.Finding{{Level: card.LevelError, Code: "signature-required", Pointer: "/signatures", Message: message, Remedy: remedy}}
	}
	switch {
	case rules.KeysRequired && (!signature.Status.Holds() || signature.KeySource != card.KeyTrusted):
		return unmet("This registry accepts cards of this domain only when they are signed with a key that its operator trusts.",
			"Sign the card with that key, or ask the operator to trust yours.")
	case r.config.RequireSignature && signature.Status != card.Verified:
		return unmet("This registry accepts only cards with a verified signature, and this one is "+string(signature.Status)+".",
			"Sign the card with `agentdex sign`, and publish the key set on its host.")
	}
	return nil
}

// errorsOf returns the findings that stop a card from being listed here.
func (r *Registry) errorsOf(rules store.DomainRules, reading card.Reading) []card.Finding {
	var errors []card.Finding
	for _, finding := range reading.Findings {
		if finding.Level == card.LevelError {
			errors = append(errors, finding)
		}
	}
	return append(errors, r.demands(rules, reading.Signature)...)
}
