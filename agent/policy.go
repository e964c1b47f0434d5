package agent

import (
	"slices"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// ReviewMode says what waits for a curator.
type ReviewMode string

// The review modes.
const (
	// ReviewRisky holds new agents and risky changes.
	ReviewRisky ReviewMode = "risky"
	// ReviewAll holds new agents and every change.
	ReviewAll ReviewMode = "all"
	// ReviewNew holds new agents alone.
	ReviewNew ReviewMode = "new"
	// ReviewNone holds nothing.
	ReviewNone ReviewMode = "none"
)

// ReviewModes holds every mode.
var ReviewModes = []ReviewMode{ReviewRisky, ReviewAll, ReviewNew, ReviewNone}

// Policy is the operator's choices that bear on an agent.
type Policy struct {
	Review ReviewMode
	// ListProven lists the new agents of proven domains without review.
	ListProven bool
	// RequireSignature accepts only cards whose signature is verified.
	RequireSignature bool
	// Private closes the whole registry to callers without a role.
	Private bool
	// LongestWait is the most that lies between two checks while the registry runs.
	LongestWait time.Duration
}

// Demands returns an error finding where a card lacks the signature that this registry demands.
func (p Policy) Demands(rules Rules, signature card.Signature) []card.Finding {
	unmet := func(message, remedy string) []card.Finding {
		return []card.Finding{{Level: card.LevelError, Code: "signature-required", Pointer: "/signatures", Message: message, Remedy: remedy}}
	}
	isTrusted := signature.Status.Holds() && signature.KeySource == card.KeyTrusted
	switch {
	case rules.KeysRequired && !isTrusted:
		return unmet("This registry accepts cards of this domain only when they are signed with a key that its operator trusts.",
			"Sign the card with that key, or ask the operator to trust yours.")
	case p.RequireSignature && signature.Status != card.Verified:
		return unmet("This registry accepts only cards with a verified signature, and this one is "+string(signature.Status)+".",
			"Sign the card with `agentdex sign`, and publish the key set on its host.")
	}
	return nil
}

// errors returns the findings that stop a card from being listed here.
func (p Policy) errors(rules Rules, reading card.Reading) (errors []card.Finding) {
	for _, finding := range reading.Findings {
		if finding.Level == card.LevelError {
			errors = append(errors, finding)
		}
	}
	return append(errors, p.Demands(rules, reading.Signature)...)
}

// Refusal says why a fetch gave no card that can be listed, with all of its findings. It is nil where it gave one.
func (p Policy) Refusal(a Agent, seen Observation) error {
	switch {
	case seen.Failure != nil:
		return Refused(a.Domain, []card.Finding{seen.Failure.Finding})
	case seen.Card == nil || len(p.errors(a.Rules, seen.Card.Reading)) == 0:
		return nil
	}
	return Refused(a.Domain, slices.Concat(seen.Card.Reading.Findings, p.Demands(a.Rules, seen.Card.Reading.Signature)))
}

// Refused explains why a host's card is not taken, by the first of its errors.
func Refused(host string, findings []card.Finding) error {
	cause, _ := card.FirstError(findings)
	message := cause.Message + " " + cause.Remedy
	if !strings.Contains(cause.Message, host) {
		message = host + ": " + message
	}
	return &fault.Error{Kind: fault.Refused, Message: message, Findings: findings}
}

// CheckBlock refuses a host that a curator has blocked.
func (r Rules) CheckBlock(host string) error {
	if r.Block == "" {
		return nil
	}
	return fault.Errorf(fault.Forbidden, "%s is blocked in this registry: %s", host, r.Block)
}
