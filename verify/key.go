package verify

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/go-jose/go-jose/v4"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// The sizes of RSA key that are used. The upper limit bounds the cost of a check.
const (
	minRSABits = 2048
	maxRSABits = 8192
)

// keyTypes maps each supported algorithm to the curve, or RSA, that it works with.
var keyTypes = map[jose.SignatureAlgorithm]string{
	jose.ES256: "P-256", jose.ES384: "P-384", jose.ES512: "P-521", jose.EdDSA: "Ed25519",
	jose.RS256: "RSA", jose.RS384: "RSA", jose.RS512: "RSA",
	jose.PS256: "RSA", jose.PS384: "RSA", jose.PS512: "RSA",
}

var algorithms = slices.Sorted(maps.Keys(keyTypes))

// key is one public key of a set.
type key struct {
	jwk        jose.JSONWebKey
	keyType    string
	thumbprint string
	// flaw completes "the key ..." when it must not be used.
	flaw string
}

// parseKey reports false for a symmetric, unsupported or malformed key.
func parseKey(v *jsontree.Value) (key, bool) {
	// Members such as x5c play no part here, so a fault in one must not lose the key.
	needed := []string{"kty", "crv", "x", "y", "n", "e", "kid", "use", "alg"}
	bare := withoutMembers(v, func(m jsontree.Member) bool { return !slices.Contains(needed, m.Name) })
	var k key
	if k.jwk.UnmarshalJSON(bare.AppendJSON(nil)) != nil || !k.jwk.Valid() {
		return key{}, false
	}
	if k.jwk.Algorithm == "Ed25519" { // the name that RFC 9864 gives it
		k.jwk.Algorithm = string(jose.EdDSA)
	}
	switch public := k.jwk.Key.(type) {
	case *ecdsa.PublicKey:
		k.keyType = public.Params().Name
	case ed25519.PublicKey:
		k.keyType = "Ed25519"
	case *rsa.PublicKey:
		k.keyType = "RSA"
		if bits := public.N.BitLen(); bits < minRSABits || bits > maxRSABits {
			k.flaw = fmt.Sprintf("has %d bits, and RSA keys need %d to %d", bits, minRSABits, maxRSABits)
		}
	default:
		return key{}, false
	}
	if isSecret(v) {
		k.flaw = "is published with its private part, so anyone can sign with it"
	} else if !isForSigning(k.jwk, v.Get("key_ops")) {
		k.flaw = "is not meant for signing"
	}
	var err error
	k.thumbprint, err = thumbprint(&k.jwk)
	return k, err == nil
}

func isSecret(v *jsontree.Value) bool {
	return v.Get("kty").Str() == "oct" ||
		slices.ContainsFunc([]string{"d", "p", "q", "dp", "dq", "qi", "k", "priv"}, func(name string) bool { return v.Get(name).Str() != "" })
}

func isForSigning(jwk jose.JSONWebKey, operations *jsontree.Value) bool {
	verifies := func(op *jsontree.Value) bool { return op.Str() == "verify" }
	return (jwk.Use == "" || jwk.Use == "sig") &&
		(jwk.Algorithm == "" || keyTypes[jose.SignatureAlgorithm(jwk.Algorithm)] != "") &&
		(!operations.Is(jsontree.Array) || slices.ContainsFunc(operations.Items, verifies))
}

func thumbprint(jwk *jose.JSONWebKey) (string, error) {
	sum, err := jwk.Thumbprint(crypto.SHA256)
	return base64.RawURLEncoding.EncodeToString(sum), err
}

func (k key) fits(alg jose.SignatureAlgorithm) bool {
	return keyTypes[alg] == k.keyType && (k.jwk.Algorithm == "" || k.jwk.Algorithm == string(alg))
}

const generatedRSABits = 3072

// GenerateKey makes a private key for ES256, ES384, RS256, PS256 or EdDSA. Its kid is its thumbprint.
func GenerateKey(alg string) (*jose.JSONWebKey, error) {
	jwk := &jose.JSONWebKey{Algorithm: alg, Use: "sig"}
	var err error
	switch jose.SignatureAlgorithm(alg) {
	case jose.ES256:
		jwk.Key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	case jose.ES384:
		jwk.Key, err = ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	case jose.RS256, jose.PS256:
		jwk.Key, err = rsa.GenerateKey(rand.Reader, generatedRSABits)
	case jose.EdDSA:
		_, jwk.Key, err = ed25519.GenerateKey(rand.Reader)
	default:
		return nil, fmt.Errorf("cannot make a key for %q; choose ES256, ES384, RS256, PS256 or EdDSA", alg)
	}
	if err == nil {
		jwk.KeyID, err = thumbprint(jwk)
	}
	if err != nil {
		return nil, fmt.Errorf("make %s key: %w", alg, err)
	}
	return jwk, nil
}
