package registry

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

// keySetting holds the id of the key that webhooks and shared secrets are encrypted with.
const keySetting = "credentials-key"

const wrongKeyRemedy = "start with the earlier AGENTDEX_CREDENTIALS_KEY. To change the key, give the earlier one as AGENTDEX_OLD_CREDENTIALS_KEY. " +
	"If it is lost, start once with --lost-credentials-key"

// ErrWrongKey reports that the database's secrets are encrypted with a key that this process does not have.
var ErrWrongKey = fault.Errorf(fault.Conflict, "the registry's secrets are encrypted with a credentials key that this process does not have: %s", wrongKeyRemedy)

// EncryptSecrets brings what is stored in the clear, or under the old key, under the credentials key. Call it at the
// start. With a wrong or missing key it changes nothing and logs what to do, since the rest of the registry still works.
func (r *Registry) EncryptSecrets(ctx context.Context) error {
	var rekeyed bool
	err := r.transact(ctx, system, func(tx *txn) error {
		stored, err := tx.lockKey(ctx)
		if err != nil {
			return err
		}
		switch {
		case stored == r.sealer.id:
		case r.config.LostCredentialsKey:
			r.log.Warn("going on without the lost credentials key. Make its webhooks again, register protected agents again, and drop --lost-credentials-key")
		case stored == "":
			if fits, err := tx.keyFitsCredentials(ctx); err != nil || !fits {
				return err
			}
		case stored != r.oldSealer.id:
			r.log.Error("the credentials key is missing or wrong, so webhooks wait and the registry's own card is unsigned. Nothing is lost: " + wrongKeyRemedy)
			return nil
		}
		if rekeyed, err = tx.PutSetting(ctx, keySetting, []byte(r.sealer.id)); err != nil || !r.sealer.hasKey() {
			return err
		}
		return tx.encryptAll(ctx)
	})
	if err == nil && rekeyed && r.sealer.hasKey() {
		r.log.Info("the stored secrets are now encrypted with this credentials key, and need no earlier one")
	}
	return err
}

// lockKey returns the id of the database's key, or "" where it has none, and keeps it from changing.
func (tx *txn) lockKey(ctx context.Context) (string, error) {
	if err := tx.LockSecrets(ctx); err != nil {
		return "", err
	}
	id, err := tx.Setting(ctx, keySetting)
	return string(id), err
}

// lockSealer returns what new secrets are encrypted with, which has no key where the database has none.
func (tx *txn) lockSealer(ctx context.Context) (sealer, error) {
	stored, err := tx.lockKey(ctx)
	if err != nil || stored == "" {
		return sealer{}, err
	}
	if stored != tx.registry.sealer.id {
		return sealer{}, ErrWrongKey
	}
	return tx.registry.sealer, nil
}

// checkKey gives ErrWrongKey where what this process encrypts would replace secrets that the right key opens.
func (r *Registry) checkKey(ctx context.Context) error {
	return r.transact(ctx, system, func(tx *txn) error {
		_, err := tx.lockSealer(ctx)
		return err
	})
}

// keyFitsCredentials keeps a mistyped key from becoming that of a database whose fetch credentials have another.
func (tx *txn) keyFitsCredentials(ctx context.Context) (bool, error) {
	r := tx.registry
	stored, err := tx.AllCredentials(ctx)
	if err != nil {
		return false, err
	}
	opens := func(c store.SealedCredentials) bool {
		_, withPresent := r.sealer.open(c.Sealed, originOfText(c.CardURL))
		_, withOld := r.oldSealer.open(c.Sealed, originOfText(c.CardURL))
		return withPresent == nil || withOld == nil
	}
	if len(stored) == 0 || slices.ContainsFunc(stored, opens) {
		return true, nil
	}
	r.log.Error("the credentials key opens none of the stored fetch credentials, so nothing more is encrypted with it: " + wrongKeyRemedy)
	return false, nil
}

func (tx *txn) encryptAll(ctx context.Context) error {
	if err := tx.encryptWebhooks(ctx); err != nil {
		return err
	}
	if err := tx.encryptSharedSecrets(ctx, sealer{}); err != nil {
		return err
	}
	old := tx.registry.oldSealer
	if !old.hasKey() || old.id == tx.registry.sealer.id {
		return nil
	}
	if err := tx.encryptSharedSecrets(ctx, old); err != nil {
		return err
	}
	return tx.encryptCredentials(ctx, old)
}

func (tx *txn) encryptWebhooks(ctx context.Context) error {
	hooks, err := tx.Webhooks(ctx)
	if err != nil {
		return err
	}
	for _, hook := range hooks {
		opened, err := tx.registry.oldSealer.openWebhook(hook)
		if err != nil {
			continue // it has the present key already, or one that is lost
		}
		if err := tx.SaveWebhookSecrets(ctx, tx.registry.sealer.sealWebhook(opened)); err != nil {
			return err
		}
	}
	return nil
}

func (tx *txn) encryptCredentials(ctx context.Context, old sealer) error {
	stored, err := tx.AllCredentials(ctx)
	if err != nil {
		return err
	}
	for _, credentials := range stored {
		origin := originOfText(credentials.CardURL)
		plain, err := old.open(credentials.Sealed, origin)
		if err != nil {
			continue // they have the present key already, or one that is lost
		}
		if err := tx.ReplaceCredentials(ctx, credentials, tx.registry.sealer.seal(plain, origin)); err != nil {
			return err
		}
	}
	return nil
}

// encryptSharedSecrets moves those of one key, or those in the clear, under the present key.
func (tx *txn) encryptSharedSecrets(ctx context.Context, from sealer) error {
	secrets, err := tx.TakeSettings(ctx, from.secretPrefix())
	if err != nil {
		return err
	}
	for _, secret := range secrets {
		plain, err := from.openSecret(secret.Name, secret.Value)
		if err != nil {
			return err
		}
		if _, err := tx.secretOrInit(ctx, tx.registry.sealer, secret.Name, plain); err != nil {
			return err
		}
	}
	return nil
}

// SharedSecret returns a value that is the same on every replica. The first caller's proposal becomes it.
// It gives ErrWrongKey where the value cannot be read.
func (r *Registry) SharedSecret(ctx context.Context, name string, proposal []byte) (secret []byte, err error) {
	err = r.transact(ctx, system, func(tx *txn) error {
		key, err := tx.lockSealer(ctx)
		if err != nil {
			return err
		}
		secret, err = tx.secretOrInit(ctx, key, name, proposal)
		return err
	})
	return secret, err
}

func (tx *txn) secretOrInit(ctx context.Context, key sealer, name string, proposal []byte) ([]byte, error) {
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

// originOfText returns "" for what is no URL.
func originOfText(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return originOf(u)
}
