package registry

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

const minCredentialsKey = 32

// Credentials open a protected card.
type Credentials = egress.Credentials

// newSealer returns nil where there is no key.
func newSealer(secret string) (sealer cipher.AEAD, err error) {
	if secret == "" {
		return sealer, nil
	}
	if len(secret) < minCredentialsKey {
		return nil, fmt.Errorf("the credentials key is shorter than %d characters: make one with `openssl rand -base64 32`", minCredentialsKey)
	}
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "agentdex fetch credentials", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// seal binds credentials to the card's origin, so that they open for no other.
func (r *Registry) seal(credentials *Credentials, cardURL *url.URL) ([]byte, error) {
	if r.sealer == nil {
		return nil, Errorf(Invalid, "this registry cannot keep fetch credentials: its operator must set AGENTDEX_CREDENTIALS_KEY")
	}
	if err := credentials.Validate(); err != nil {
		return nil, invalid(err)
	}
	plain, err := json.Marshal(credentials)
	return r.sealer.Seal(nil, nil, plain, []byte(originOf(cardURL))), err
}

func (r *Registry) unseal(sealed []byte, cardURL *url.URL) (*Credentials, error) {
	if r.sealer != nil {
		if plain, err := r.sealer.Open(nil, nil, sealed, []byte(originOf(cardURL))); err == nil {
			var credentials Credentials
			return &credentials, json.Unmarshal(plain, &credentials)
		}
	}
	return nil, &crawler.Failure{Finding: card.Finding{
		Level: card.LevelError, Code: "credentials-unreadable", Message: "The agent's fetch credentials were stored under another key.",
		Remedy: "Start the registry with its earlier AGENTDEX_CREDENTIALS_KEY, or register the agent again with its credentials.",
	}}
}

func originOf(u *url.URL) string { return u.Scheme + "://" + u.Host }
