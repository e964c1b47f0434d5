package card

import (
	"slices"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// Verdict is what a card's signatures establish.
type Verdict string

// The verdicts.
const (
	Unsigned     Verdict = "unsigned"
	Verified     Verdict = "verified"
	Partial      Verdict = "partial"
	Invalid      Verdict = "invalid"
	Unverifiable Verdict = "unverifiable"
)

// Holds reports whether a signature is good under an allowed key.
func (v Verdict) Holds() bool { return v == Verified || v == Partial }

// KeySource says why a key is allowed.
type KeySource string

// The sources of keys.
const (
	// KeyFromHost shows control of the card's host, and no more.
	KeyFromHost KeySource = "host"
	// KeyTrusted is a key that the operator trusts for the card's domain.
	KeyTrusted KeySource = "trusted"
)

// Signature describes the best of a card's signatures.
type Signature struct {
	Status    Verdict   `json:"status"`
	KeySource KeySource `json:"keySource"`
	// Form names the canonical form of the payload that was signed.
	Form string `json:"form"`
	// UnsignedPaths are JSON pointers to the outermost members outside the payload. Never nil.
	UnsignedPaths []string `json:"unsignedPaths"`
	Algorithm     string   `json:"algorithm,omitempty"`
	KeyID         string   `json:"keyId,omitempty"`
	KeyURL        string   `json:"keyUrl,omitempty"`
	// KeyThumbprint is the key's RFC 7638 SHA-256 thumbprint.
	KeyThumbprint string `json:"keyThumbprint,omitempty"`
	// Reason says why the status is not verified.
	Reason string `json:"reason,omitempty"`
}

// NamesKeysWithSecret reports whether the URL of a key set in one of the card's signatures holds a secret.
func (d *Document) NamesKeysWithSecret() bool {
	signatures := valueOf(d.Root, "signatures")
	return signatures != nil && slices.ContainsFunc(signatures.Items, func(signature *jsontree.Value) bool {
		keyURL := jsontree.ParseSegment(signature.Get("protected").Str()).Root.Get("jku").Str()
		return Mask(keyURL) != keyURL
	})
}
