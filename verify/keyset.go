package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

// KeySet is a parsed JSON Web Key Set. Its zero value has no keys.
type KeySet struct {
	keys []key
	// Fingerprint changes only when the usable keys, or their kid, use or alg, do.
	Fingerprint string
	// unreadable is why a served document gave no keys, if it is no key set.
	unreadable error
}

// KeySource supplies the key set at a URL.
type KeySource interface {
	// KeySet returns an empty set for a definite absence (404, 410, not a key set), and an error
	// when the set is unreachable. With refresh, the caller suspects that a cached set is outdated.
	KeySet(ctx context.Context, url string, refresh bool) (KeySet, error)
}

// NoKeys returns the empty set with its fingerprint, for a source that found no keys.
func NoKeys() KeySet { return newKeySet(nil) }

// UnreadableKeys is NoKeys for a served document that ParseKeySet refused. Findings give the cause.
func UnreadableKeys(cause error) KeySet {
	set := NoKeys()
	set.unreadable = cause
	return set
}

// ParseKeySet reads a JWKS. Symmetric, unsupported and malformed keys are dropped one by one.
func ParseKeySet(data []byte) (KeySet, error) {
	root, err := parseKeyJSON(data)
	if err != nil {
		return KeySet{}, err
	}
	list := root.Get("keys")
	if list == nil && root.Get("kty") != nil {
		return KeySet{}, errors.New(`this is one key, not a key set: put its public part in {"keys": [...]}`)
	}
	if !list.Is(jsontree.Array) {
		return KeySet{}, errors.New(`not a key set: expected a JSON object with a "keys" array`)
	}
	return newKeySet(list.Items), nil
}

// PublicKeySet turns a JWKS or one JWK into a JWKS of its usable public keys. It refuses secrets.
func PublicKeySet(data []byte) ([]byte, error) {
	root, err := parseKeyJSON(data)
	if err != nil {
		return nil, err
	}
	items := []*jsontree.Value{root}
	if list := root.Get("keys"); list != nil {
		items = list.Items
	}
	if slices.ContainsFunc(items, isSecret) {
		return nil, errors.New("this holds a private or symmetric key, which must stay with its owner; give the public key set instead")
	}
	var usable []jose.JSONWebKey
	advice := "give a public EC (P-256, P-384, P-521), RSA or Ed25519 key, as a JWK or a JWKS"
	for _, k := range newKeySet(items).keys {
		if k.flaw == "" {
			usable = append(usable, k.jwk)
		} else {
			advice = fmt.Sprintf("the key %q %s", clip(k.jwk.KeyID), k.flaw)
		}
	}
	if len(usable) == 0 {
		return nil, fmt.Errorf("no usable key: %s", advice)
	}
	return marshalKeySet(usable...)
}

func marshalKeySet(keys ...jose.JSONWebKey) ([]byte, error) {
	data, err := json.MarshalIndent(jose.JSONWebKeySet{Keys: keys}, "", "  ")
	return append(data, '\n'), err
}

func parseKeyJSON(data []byte) (*jsontree.Value, error) {
	if len(data) > card.MaxBytes {
		return nil, fmt.Errorf("the key set is larger than the limit of %d MiB", card.MaxBytes>>20)
	}
	tree, err := jsontree.Parse(data)
	if err != nil {
		return nil, fmt.Errorf(`not a key set. %s Give a JWKS in UTF-8, such as the jwks.json of "agentdex keygen"`, syntaxFault(data, err))
	}
	if tree.Duplicate != "" {
		return nil, fmt.Errorf("the key set repeats the name at %q; keep one", clip(tree.Duplicate))
	}
	return tree.Root, nil
}

// syntaxFault says why data is not JSON without quoting it, since it may be a private key.
func syntaxFault(data []byte, err error) string {
	if bytes.Contains(data, []byte("-----BEGIN ")) {
		return "The document is in PEM form."
	}
	return card.ExplainSyntax(data, err).Message
}

func newKeySet(items []*jsontree.Value) KeySet {
	var set KeySet
	var usable []string
	seen := map[string]bool{}
	for _, item := range items {
		k, ok := parseKey(item)
		if !ok {
			continue
		}
		identity := fmt.Sprintf("%q", []string{k.thumbprint, k.jwk.KeyID, k.jwk.Use, k.jwk.Algorithm, k.flaw})
		if seen[identity] {
			continue
		}
		seen[identity] = true
		set.keys = append(set.keys, k)
		if k.flaw == "" {
			usable = append(usable, identity)
		}
	}
	slices.Sort(usable)
	set.Fingerprint = card.Hash([]byte(strings.Join(usable, "")))
	return set
}

// withID returns the keys that have this kid.
func (s KeySet) withID(kid string) []key {
	var keys []key
	for _, k := range s.keys {
		if k.jwk.KeyID == kid {
			keys = append(keys, k)
		}
	}
	return keys
}

// candidates returns the keys that may have made a signature: those with its kid, or all that fit one without a kid.
func (s KeySet) candidates(e entry) []key {
	if e.kid != "" {
		return s.withID(e.kid)
	}
	return slices.DeleteFunc(slices.Clone(s.keys), func(k key) bool { return !k.fits(e.alg) })
}

// has reports whether the set holds a usable key with this thumbprint, under any kid.
func (s KeySet) has(thumbprint string) bool {
	return slices.ContainsFunc(s.keys, func(k key) bool { return k.thumbprint == thumbprint && k.flaw == "" })
}
