package verify

import (
	"fmt"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

// cause is one kind of finding, with the verdict that it leads to.
type cause struct {
	code    string
	verdict card.Verdict
	remedy  string
}

// causes holds every cause; docs/signatures.md has a row for each.
var causes []*cause

func define(code string, verdict card.Verdict, remedy string) *cause {
	c := &cause{code: "signature-" + code, verdict: verdict, remedy: remedy}
	causes = append(causes, c)
	return c
}

const signAgain = "Sign the card again with `agentdex sign`"

var (
	ambiguousJSON    = define("ambiguous-json", card.Invalid, "Give each member one name and use valid Unicode, then sign the card again.")
	tooMany          = define("too-many", card.Invalid, "Remove the signatures of keys that are no longer in use.")
	badHeader        = define("bad-header", card.Invalid, "Put a real alg, and the kid if there is one, in the protected header, and no crit or b64.")
	wrongAlgorithm   = define("alg-mismatch", card.Invalid, "Sign with the algorithm that the published key is for.")
	mismatch         = define("mismatch", card.Invalid, signAgain+" after every change, and check that the published key is the one that signs.")
	unsignedEndpoint = define("unsigned-endpoint", card.Invalid, "Remove the endpoint, or list it among the signed interfaces and sign the card again.")
	respelledField   = define("respelled-field", card.Invalid, "Remove the member, or spell it as the schema does and sign the card again.")

	unsignedAuthURL = define("unsigned-auth-url", card.Partial, signAgain+", which covers every member.")

	notJWS               = define("not-jws", card.Unverifiable, "Make signatures an array of objects with the JWS members protected and signature, as `agentdex sign` does.")
	unsupportedAlgorithm = define("unsupported-alg", card.Unverifiable, "Sign with a public-key algorithm: ES256, ES384, RS256, PS256 or EdDSA.")
	keyURLRefused        = define("key-url", card.Unverifiable, "Serve the key set over HTTPS from the card's host or a parent domain, or have the registry's operator trust the key.")
	noKeySet             = define("no-key-set", card.Unverifiable, "Give the card's host and its public key set: `agentdex check FILE --host HOST --jwks jwks.json`. A registry's form and API take both too, and fetch the key set if given only the host.")
	unknownKey           = define("unknown-key", card.Unverifiable, "Publish the public key under this kid, or sign with a key that is published.")
	unusableKey          = define("unusable-key", card.Unverifiable, "Make a signing key with `agentdex keygen`, publish its public part alone, and sign the card with it.")
	keysUnreachable      = define("keys-unreachable", card.Unverifiable, "Make the key set readable over HTTPS without credentials. To check a card before then, give the key set with it.")
	tooCostly            = define("too-costly", card.Unverifiable, "Give each key a kid of its own, and remove old signatures and empty or unknown members.")

	unsignedMember      = define("unsigned-member", card.Verified, signAgain+" if the member should be covered.")
	unsignedRequirement = define("unsigned-requirement", card.Verified, signAgain+": the JS and Python SDKs leave out requirements without scopes.")
)

func (c *cause) level() card.Level {
	switch c.verdict {
	case card.Invalid:
		return card.LevelError
	case card.Verified:
		return card.LevelNote
	default:
		return card.LevelWarning
	}
}

// problem is a cause met at one place in a card.
type problem struct {
	*cause
	pointer string
	reason  string
}

func (c *cause) at(pointer, format string, args ...any) *problem {
	return &problem{cause: c, pointer: pointer, reason: strings.TrimSuffix(fmt.Sprintf(format, args...), ".")}
}

func (p *problem) finding() card.Finding {
	message := "The signature is " + string(p.verdict) + ": " + p.reason + "."
	if p.verdict == card.Verified {
		message = "The signature holds, but " + p.reason + "."
	}
	return card.Finding{Level: p.level(), Code: p.code, Pointer: p.pointer, Message: message, Remedy: p.remedy}
}

// clip bounds a publisher's text before it is repeated.
func clip(text string) string { return fmt.Sprintf("%.256s", text) }
