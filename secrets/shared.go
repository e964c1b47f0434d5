package secrets

import (
	"context"
	"fmt"

	"github.com/agentdex-project/agentdex/store"
)

// SharedSecret returns a value that is the same on every replica. The first caller's proposal becomes it.
// It gives ErrWrongKey where the value cannot be read.
func (v *Vault) SharedSecret(ctx context.Context, name string, proposal []byte) (secret []byte, err error) {
	err = v.store.Transact(ctx, func(tx *store.Tx) error {
		key, err := v.lockSealer(ctx, tx)
		if err != nil {
			return err
		}
		secret, err = secretOrInit(ctx, tx, key, name, proposal)
		return err
	})
	return secret, err
}

func secretOrInit(ctx context.Context, tx *store.Tx, key sealer, name string, proposal []byte) ([]byte, error) {
	if key.hasKey() {
		proposal = key.seal(proposal, "secret "+name)
	}
	stored, err := tx.SettingOrInit(ctx, key.secretPrefix()+name, proposal)
	if err != nil {
		return nil, err
	}
	return key.openSecret(name, stored)
}

// secretPrefix gives each key settings of its own, so that no start overwrites a secret that it cannot read.
func (s sealer) secretPrefix() string {
	if s.hasKey() {
		return "sealed:" + s.id + ":"
	}
	return "secret:"
}

func (s sealer) openSecret(name string, stored []byte) ([]byte, error) {
	if !s.hasKey() {
		return stored, nil
	}
	plain, err := s.open(stored, "secret "+name)
	if err != nil {
		return nil, fmt.Errorf("the setting %s%s is damaged: restore it from a backup, or delete it to have a new one made", s.secretPrefix(), name)
	}
	return plain, nil
}
