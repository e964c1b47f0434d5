package secrets

import (
	"context"
	"strings"

	"github.com/agentdex-project/agentdex/store"
)

// SealWebhook returns a webhook as it is stored, and keeps the key from changing until tx ends.
func (v *Vault) SealWebhook(ctx context.Context, tx *store.Tx, hook store.Webhook) (store.Webhook, error) {
	key, err := v.lockSealer(ctx, tx)
	if err != nil {
		return store.Webhook{}, err
	}
	return key.sealWebhook(hook), nil
}

// OpenWebhook undoes SealWebhook. With an error, it returns the webhook as it is stored.
func (v *Vault) OpenWebhook(hook store.Webhook) (store.Webhook, error) {
	return v.sealer.openWebhook(hook)
}

func (s sealer) sealWebhook(hook store.Webhook) store.Webhook {
	if s.hasKey() {
		hook.Sealed = s.seal([]byte(hook.Secret+" "+hook.URL), "webhook "+hook.ID)
		hook.URL = Origin(hook.URL)
		hook.Secret = ""
	}
	return hook
}

func (s sealer) openWebhook(hook store.Webhook) (store.Webhook, error) {
	if hook.Sealed == nil {
		return hook, nil
	}
	plain, err := s.open(hook.Sealed, "webhook "+hook.ID)
	if err != nil {
		return hook, err
	}
	hook.Secret, hook.URL, _ = strings.Cut(string(plain), " ")
	return hook, nil
}
