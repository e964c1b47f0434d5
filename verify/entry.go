package verify

import (
	"fmt"
	"strings"

	"github.com/go-jose/go-jose/v4"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// entry is one item of a card's signatures, read from its protected header alone.
type entry struct {
	pointer     string
	alg         jose.SignatureAlgorithm
	kid         string // empty where the signer named no key, so that any may be its own
	jku         *jsontree.Value
	headerBytes int
	jws         *jose.JSONWebSignature
}

// readEntry returns what it could read, and a problem when no key could make the entry hold.
func readEntry(v *jsontree.Value, pointer string) (entry, *problem) {
	e := entry{pointer: pointer}
	protected := v.Get("protected").Str()
	header := jsontree.ParseSegment(protected)
	if !header.Root.Is(jsontree.Object) {
		if protected == "" && v.Get("header").Get("alg") != nil && v.Get("signature") != nil {
			return e, badHeader.at(pointer, "it has no protected header")
		}
		return e, notJWS.at(pointer, "it is not a JSON Web Signature")
	}
	root := header.Root
	e.alg = jose.SignatureAlgorithm(root.Get("alg").Str())
	e.kid = root.Get("kid").Str()
	e.jku = root.Get("jku")
	e.headerBytes = len(protected)
	switch {
	case header.Duplicate != "" || header.BadUnicode:
		return e, badHeader.at(pointer, "its protected header has a repeated name or bad Unicode")
	case e.alg == "":
		return e, badHeader.at(pointer, "its protected header lacks alg")
	case e.kid == "" && v.Get("header").Get("kid").Str() != "":
		return e, badHeader.at(pointer, "its kid is outside the protected header")
	case strings.EqualFold(string(e.alg), "none"):
		return e, badHeader.at(pointer, "its alg is none, which signs nothing")
	case root.Get("crit") != nil || root.Get("b64") != nil:
		return e, badHeader.at(pointer, "its protected header uses crit or b64, which A2A does not define")
	case strings.HasPrefix(string(e.alg), "HS"):
		return e, unsupportedAlgorithm.at(pointer, "%q needs a shared secret, so a third party cannot check it", clip(string(e.alg)))
	case keyTypes[e.alg] == "":
		return e, unsupportedAlgorithm.at(pointer, "the algorithm %q is not supported", clip(string(e.alg)))
	}
	var err error
	if e.jws, err = jose.ParseSignedCompact(protected+".."+v.Get("signature").Str(), algorithms); err != nil {
		return e, badHeader.at(pointer, "its signature is not base64url, or a member of its protected header is malformed")
	}
	return e, nil
}

// keyName names the entry's key in a reason.
func (e entry) keyName() string {
	if e.kid == "" {
		return "key for " + string(e.alg)
	}
	return fmt.Sprintf("key with the kid %q", clip(e.kid))
}
