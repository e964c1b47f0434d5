package inspect

import (
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

const codeSecretAddress = "secret-in-address"

// SecretAddresses returns an error finding for each address with a secret that a fetched card relies on.
// They stop a new registration. An agent that is stored already goes on being fetched.
func SecretAddresses(fetched crawler.Fetched) []card.Finding {
	return slices.Concat(SecretRedirect(fetched.Response), secretKeyURL(fetched.Document))
}

// SecretRedirect returns an error finding where a redirect led to an address with a secret.
func SecretRedirect(response *egress.Response) []card.Finding {
	for i := range response.Hops {
		target := response.URL.String()
		if i+1 < len(response.Hops) {
			target = response.Hops[i+1].URL
		}
		if card.AddressHoldsSecret(target) {
			return []card.Finding{{
				Level: card.LevelError, Code: codeSecretAddress, Message: response.Route() + ": a redirect leads to an address that holds what looks like a secret.",
				Remedy: "Serve the document without that redirect. If it needs authentication, register it with fetch credentials.",
			}}
		}
	}
	return nil
}

func secretKeyURL(document *card.Document) []card.Finding {
	if document == nil || !document.NamesKeysWithSecret() {
		return nil
	}
	return []card.Finding{{
		Level: card.LevelError, Code: codeSecretAddress, Pointer: "/signatures", Message: "The URL of a signature's key set (jku) holds what looks like a secret.",
		Remedy: "Revoke it, serve the public key set without authentication, and sign again. Fetch credentials are for the card alone.",
	}}
}
