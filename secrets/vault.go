// Package secrets encrypts what the registry must keep and read again: fetch credentials, webhooks and the secrets that replicas share.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"

	"github.com/agentdex-project/agentdex/store"
)

// Config holds the operator's keys. Without Key, webhooks and shared secrets are stored in the clear.
type Config struct {
	Key string
	// OldKey is the key that EncryptSecrets moves away from.
	OldKey string
	// LostKey lets EncryptSecrets leave behind what only an earlier key opens.
	LostKey bool
	Log     *slog.Logger
}

// Vault seals and opens secrets with the credentials key.
type Vault struct {
	store     *store.Store
	config    Config
	sealer    sealer
	oldSealer sealer
}

// New checks the keys and returns a vault. Call EncryptSecrets before any other method.
func New(db *store.Store, config Config) (*Vault, error) {
	sealer, err := newSealer(config.Key)
	if err != nil {
		return nil, err
	}
	if config.LostKey && !sealer.hasKey() {
		return nil, errors.New("--lost-credentials-key needs a new AGENTDEX_CREDENTIALS_KEY, or secrets would be stored in the clear")
	}
	oldSealer, err := newSealer(config.OldKey)
	if err != nil {
		return nil, fmt.Errorf("--old-credentials-key: %w", err)
	}
	if oldSealer.hasKey() && !sealer.hasKey() {
		return nil, errors.New("--old-credentials-key needs the new key too: set AGENTDEX_CREDENTIALS_KEY")
	}
	return &Vault{store: db, config: config, sealer: sealer, oldSealer: oldSealer}, nil
}

// lockKey returns the id of the database's key, or "" where it has none, and keeps it from changing.
func lockKey(ctx context.Context, tx *store.Tx) (string, error) {
	if err := tx.LockSecrets(ctx); err != nil {
		return "", err
	}
	id, err := tx.Setting(ctx, keySetting)
	return string(id), err
}

// lockSealer returns what new secrets are encrypted with, which has no key where the database has none.
func (v *Vault) lockSealer(ctx context.Context, tx *store.Tx) (sealer, error) {
	stored, err := lockKey(ctx, tx)
	if err != nil || stored == "" {
		return sealer{}, err
	}
	if stored != v.sealer.id {
		return sealer{}, ErrWrongKey
	}
	return v.sealer, nil
}

// CheckKey gives ErrWrongKey where what this process encrypts would replace secrets that the right key opens.
func (v *Vault) CheckKey(ctx context.Context) error {
	return v.store.Transact(ctx, func(tx *store.Tx) error {
		_, err := v.lockSealer(ctx, tx)
		return err
	})
}

// Origin returns the scheme and host of a URL, whose other parts can be secret. It returns "" for what is no URL.
func Origin(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return originOf(u)
}

func originOf(u *url.URL) string { return u.Scheme + "://" + u.Host }
