package inspect

import (
	"github.com/agentdex-project/agentdex/card"
)

const codeSecretAddress = "secret-in-address"

// SecretKeyURL returns an error finding where a signature names its key set by an address with a secret.
// It stops a new registration. An agent that is stored already goes on being fetched.
func SecretKeyURL(document *card.Document) []card.Finding {
	if document == nil || !document.NamesKeysWithSecret() {
		return nil
	}
	return []card.Finding{{
		Level: card.LevelError, Code: codeSecretAddress, Pointer: "/signatures", Message: "The URL of a signature's key set (jku) holds what looks like a secret.",
		Remedy: "Revoke it, serve the public key set without authentication, and sign again. Fetch credentials are for the card alone.",
	}}
}
