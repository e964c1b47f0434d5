package registry

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// OIDCWebhookLifetime is how long a webhook that hears of more than the public does runs on an OIDC user's word.
	// An issuer does not say when a user leaves, so the user has to come back.
	OIDCWebhookLifetime = 30 * 24 * time.Hour

	// fingerprintRounds slows the guessing of an --admin-token, which a person may have chosen.
	fingerprintRounds = 100_000
)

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
func (r *Registry) AdoptWebhook(ctx context.Context, caller auth.Caller, id string) (Webhook, error) {
	if err := firstOf(caller.Need(auth.Admin), validate.Text("id", id, validate.MaxName)); err != nil {
		return Webhook{}, err
	}
	var hook Webhook
	err := r.transact(ctx, caller, func(tx *txn) error {
		if err := tx.LockSecrets(ctx); err != nil {
			return err
		}
		before, err := tx.Webhook(ctx, id)
		if err != nil {
			return err
		}
		tx.audit("webhook.adopt", id, before.CreatedBy, "")
		hook, err = tx.becomeMaker(ctx, id)
		return err
	})
	if err != nil {
		return Webhook{}, orNotFound(err, errNoWebhook)
	}
	return r.showWebhook(hook), nil
}

// becomeMaker ties a webhook to the transaction's caller, and returns it. It needs LockSecrets.
func (tx *txn) becomeMaker(ctx context.Context, id string) (Webhook, error) {
	signIns, err := tx.signIns(ctx)
	if err != nil {
		return Webhook{}, err
	}
	key := tx.caller.TokenHash
	if tx.caller.Subject == configuredAdmin {
		key = signIns.AdminToken
	}
	if err := tx.SetWebhookMaker(ctx, id, tx.caller.Subject, key); err != nil {
		return Webhook{}, err
	}
	// A caller whom this process's flags let in shows that they are in force, whichever replica started last.
	if tx.caller.Subject == configuredAdmin || tx.caller.TokenHash == nil {
		if err := tx.recordSignIns(ctx, signIns); err != nil {
			return Webhook{}, err
		}
	}
	return tx.Webhook(ctx, id)
}

// RecordSignIns stores which --admin-token this process takes and whether it has an OIDC issuer, which pauses the
// webhooks of makers who can no longer sign in. Call it when a process that serves the API starts, before Crawl.
func (r *Registry) RecordSignIns(ctx context.Context) error {
	return r.transact(ctx, system, func(tx *txn) error {
		if err := tx.LockSecrets(ctx); err != nil {
			return err
		}
		signIns, err := tx.signIns(ctx)
		if err != nil {
			return err
		}
		return tx.recordSignIns(ctx, signIns)
	})
}

func (tx *txn) recordSignIns(ctx context.Context, signIns store.SignIns) error {
	if err := tx.RecordSignIns(ctx, signIns); err != nil {
		return err
	}
	return tx.LimitOIDCWebhooks(ctx, OIDCWebhookLifetime, tx.registry.config.Private)
}

func (tx *txn) signIns(ctx context.Context) (store.SignIns, error) {
	config := tx.registry.config
	signIns := store.SignIns{HasIssuer: config.Identify != nil}
	if config.AdminToken == "" {
		return signIns, nil
	}
	salt, err := tx.SettingOrInit(ctx, "admin-token-salt", []byte(rand.Text()))
	if err != nil {
		return signIns, err
	}
	signIns.AdminToken, err = pbkdf2.Key(sha256.New, config.AdminToken, salt, fingerprintRounds, sha256.Size)
	return signIns, err
}
