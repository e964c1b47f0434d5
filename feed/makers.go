package feed

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

// oidcWebhookLifetime is how long a webhook that hears of more than the public does runs on an OIDC user's word.
// An issuer does not say when a user leaves, so the user has to come back.
const oidcWebhookLifetime = 30 * 24 * time.Hour

var pauseCauses = map[store.Pause]string{
	store.PauseUnknownMaker:      "the audit log does not say who made it",
	store.PauseTokenRevoked:      "its maker's token is revoked",
	store.PauseTokenExpired:      "its maker's token has expired",
	store.PauseTokenDropped:      "its maker's token is revoked or has expired",
	store.PauseAdminTokenRemoved: "it was made with --admin-token, which has been removed",
	store.PauseAdminTokenChanged: "it was made with --admin-token, which has changed",
	store.PauseIssuerRemoved:     "its maker signed in by OIDC, and --oidc-issuer has been removed",
	store.PauseLapsed:            "its maker signed in by OIDC, and has not adopted it again in time",
}

// AdoptWebhook makes the caller a webhook's maker, so that a paused one goes on from where it stopped. It is for admins.
func (f *Feed) AdoptWebhook(ctx context.Context, caller auth.Caller, id string) (wire.Webhook, error) {
	if err := caller.Need(auth.Admin); err != nil {
		return wire.Webhook{}, err
	}
	if err := validate.Text("id", id, validate.MaxName); err != nil {
		return wire.Webhook{}, err
	}
	var hook store.Webhook
	err := f.store.Transact(ctx, func(tx *store.Tx) error {
		if err := tx.LockSecrets(ctx); err != nil {
			return err
		}
		before, err := tx.Webhook(ctx, id)
		if err != nil {
			return err
		}
		tx.Audit(wire.AuditEntry{Actor: caller.Name(), Action: "webhook.adopt", Subject: id, Detail: before.CreatedBy})
		hook, err = f.becomeMaker(ctx, tx, caller, id)
		return err
	})
	if err != nil {
		return wire.Webhook{}, store.OrNotFound(err, errNoWebhook)
	}
	return f.showWebhook(hook), nil
}

// becomeMaker ties a webhook to the caller, and returns it. It needs LockSecrets.
func (f *Feed) becomeMaker(ctx context.Context, tx *store.Tx, caller auth.Caller, id string) (store.Webhook, error) {
	signIns, err := f.config.Auth.SignIns(ctx, tx)
	if err != nil {
		return store.Webhook{}, err
	}
	if err := tx.SetWebhookMaker(ctx, id, caller.Subject, caller.Fingerprint(signIns)); err != nil {
		return store.Webhook{}, err
	}
	// A caller whom this process's flags let in shows that they are in force, whichever replica started last.
	if !caller.HasStoredToken() {
		if err := f.recordSignIns(ctx, tx, signIns); err != nil {
			return store.Webhook{}, err
		}
	}
	return tx.Webhook(ctx, id)
}

// RecordSignIns stores which --admin-token this process takes and whether it has an OIDC issuer, which pauses the
// webhooks of makers who can no longer sign in. Call it when a process that serves the API starts, before DeliverWebhooks.
func (f *Feed) RecordSignIns(ctx context.Context) error {
	return f.store.Transact(ctx, func(tx *store.Tx) error {
		if err := tx.LockSecrets(ctx); err != nil {
			return err
		}
		signIns, err := f.config.Auth.SignIns(ctx, tx)
		if err != nil {
			return err
		}
		return f.recordSignIns(ctx, tx, signIns)
	})
}

func (f *Feed) recordSignIns(ctx context.Context, tx *store.Tx, signIns store.SignIns) error {
	if err := tx.RecordSignIns(ctx, signIns); err != nil {
		return err
	}
	return tx.LimitOIDCWebhooks(ctx, oidcWebhookLifetime, f.config.Private)
}
