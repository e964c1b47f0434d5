package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
)

const minCredentialsKey = 32

var errUnreadable = errors.New("it was encrypted with another key")

// sealer encrypts under one credentials key. The zero value stands for no key, and opens nothing.
type sealer struct {
	aead cipher.AEAD
	// id names the key without giving it away.
	id string
}

func newSealer(secret string) (sealer, error) {
	if secret == "" {
		return sealer{}, nil
	}
	if len(secret) < minCredentialsKey {
		return sealer{}, fmt.Errorf("the credentials key is shorter than %d characters: make one with `openssl rand -base64 32`", minCredentialsKey)
	}
	// Stored data depends on this label, whatever else the key now encrypts.
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "agentdex fetch credentials", 32)
	if err != nil {
		return sealer{}, err
	}
	id, err := hkdf.Key(sha256.New, []byte(secret), nil, "agentdex key id", 8)
	if err != nil {
		return sealer{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return sealer{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return sealer{aead: aead, id: hex.EncodeToString(id)}, err
}

func (s sealer) hasKey() bool { return s.aead != nil }

// seal needs a key. The result opens only for the same purpose.
func (s sealer) seal(plain []byte, purpose string) []byte {
	return s.aead.Seal(nil, nil, plain, []byte(purpose))
}

func (s sealer) open(sealed []byte, purpose string) ([]byte, error) {
	if !s.hasKey() {
		return nil, errUnreadable
	}
	plain, err := s.aead.Open(nil, nil, sealed, []byte(purpose))
	if err != nil {
		return nil, errUnreadable
	}
	return plain, nil
}
