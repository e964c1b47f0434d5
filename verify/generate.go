package verify

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"fmt"

	"github.com/go-jose/go-jose/v4"
)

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
