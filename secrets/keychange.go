package secrets

import (
	"context"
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
func (v *Vault) EncryptSecrets(ctx context.Context) error {
	var rekeyed bool
	err := v.store.Transact(ctx, func(tx *store.Tx) error {
		stored, err := lockKey(ctx, tx)
		if err != nil {
			return err
		}
		switch {
		case stored == v.sealer.id:
		case v.config.LostKey:
			v.config.Log.Warn("going on without the lost credentials key. Make its webhooks again, register protected agents again, and drop --lost-credentials-key")
		case stored == "":
			if fits, err := v.keyFitsCredentials(ctx, tx); err != nil || !fits {
				return err
			}
		case stored != v.oldSealer.id:
			v.config.Log.Error("the credentials key is missing or wrong, so webhooks wait and the registry's own card is unsigned. Nothing is lost: " + wrongKeyRemedy)
			return nil
		}
		if rekeyed, err = tx.PutSetting(ctx, keySetting, []byte(v.sealer.id)); err != nil || !v.sealer.hasKey() {
			return err
		}
		return v.encryptAll(ctx, tx)
	})
	if err == nil && rekeyed && v.sealer.hasKey() {
		v.config.Log.Info("the stored secrets are now encrypted with this credentials key, and need no earlier one")
	}
	return err
}

// keyFitsCredentials keeps a mistyped key from becoming that of a database whose fetch credentials have another.
func (v *Vault) keyFitsCredentials(ctx context.Context, tx *store.Tx) (bool, error) {
	stored, err := tx.AllCredentials(ctx)
	if err != nil {
		return false, err
	}
	opens := func(c store.SealedCredentials) bool {
		_, withPresent := v.sealer.open(c.Sealed, Origin(c.CardURL))
		_, withOld := v.oldSealer.open(c.Sealed, Origin(c.CardURL))
		return withPresent == nil || withOld == nil
	}
	if len(stored) == 0 || slices.ContainsFunc(stored, opens) {
		return true, nil
	}
	v.config.Log.Error("the credentials key opens none of the stored fetch credentials, so nothing more is encrypted with it: " + wrongKeyRemedy)
	return false, nil
}

func (v *Vault) encryptAll(ctx context.Context, tx *store.Tx) error {
	if err := v.encryptWebhooks(ctx, tx); err != nil {
		return err
	}
	if err := v.encryptSharedSecrets(ctx, tx, sealer{}); err != nil {
		return err
	}
	old := v.oldSealer
	if !old.hasKey() || old.id == v.sealer.id {
		return nil
	}
	if err := v.encryptSharedSecrets(ctx, tx, old); err != nil {
		return err
	}
	return v.encryptCredentials(ctx, tx, old)
}

func (v *Vault) encryptWebhooks(ctx context.Context, tx *store.Tx) error {
	hooks, err := tx.Webhooks(ctx)
	if err != nil {
		return err
	}
	for _, hook := range hooks {
		opened, err := v.oldSealer.openWebhook(hook)
		if err != nil {
			continue // it has the present key already, or one that is lost
		}
		if err := tx.SaveWebhookSecrets(ctx, v.sealer.sealWebhook(opened)); err != nil {
			return err
		}
	}
	return nil
}

func (v *Vault) encryptCredentials(ctx context.Context, tx *store.Tx, old sealer) error {
	stored, err := tx.AllCredentials(ctx)
	if err != nil {
		return err
	}
	for _, credentials := range stored {
		origin := Origin(credentials.CardURL)
		plain, err := old.open(credentials.Sealed, origin)
		if err != nil {
			continue // they have the present key already, or one that is lost
		}
		if err := tx.ReplaceCredentials(ctx, credentials, v.sealer.seal(plain, origin)); err != nil {
			return err
		}
	}
	return nil
}

// encryptSharedSecrets moves those of one key, or those in the clear, under the present key.
func (v *Vault) encryptSharedSecrets(ctx context.Context, tx *store.Tx, from sealer) error {
	secrets, err := tx.TakeSettings(ctx, from.secretPrefix())
	if err != nil {
		return err
	}
	for _, secret := range secrets {
		plain, err := from.openSecret(secret.Name, secret.Value)
		if err != nil {
			return err
		}
		if _, err := secretOrInit(ctx, tx, v.sealer, secret.Name, plain); err != nil {
			return err
		}
	}
	return nil
}
