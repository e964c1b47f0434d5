package feed

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/secrets"
	"github.com/agentdex-project/agentdex/store"
)

// MaxWebhooks is how many webhooks a registry takes.
const MaxWebhooks = 500

const unreadableWebhook = "its URL and secret are encrypted with a credentials key that the registry does not have: " +
	"start with that AGENTDEX_CREDENTIALS_KEY, or remove the webhook and make it again"

var errNoWebhook = fault.Errorf(fault.NotFound, "there is no webhook with this id")

func parseWebhookFilter(query string) (search.Filter, error) {
	values, err := search.ParseQuery(query)
	if err != nil {
		return nil, err
	}
	return search.ParseFilter(values)
}

func checkWebhook(request wire.WebhookRequest) error {
	if err := validate.Required("url", request.URL, validate.MaxReason); err != nil {
		return err
	}
	if err := validate.Text("filter", request.Filter, search.MaxQueryLength); err != nil {
		return err
	}
	if err := validate.Names("group", request.Groups); err != nil {
		return err
	}
	address, err := url.Parse(request.URL)
	if err != nil || !validate.IsWebURL(address) {
		return fault.Errorf(fault.Invalid, "a webhook's url must start with https:// and have no user name")
	}
	if _, err := parseWebhookFilter(request.Filter); err != nil {
		return &fault.Error{Kind: fault.Invalid, Message: err.Error()}
	}
	return nil
}

// CreateWebhook adds a subscriber. It is for admins.
func (f *Feed) CreateWebhook(ctx context.Context, caller auth.Caller, request wire.WebhookRequest) (wire.Webhook, error) {
	if err := caller.Need(auth.Admin); err != nil {
		return wire.Webhook{}, err
	}
	if err := checkWebhook(request); err != nil {
		return wire.Webhook{}, err
	}
	secret := make([]byte, 32)
	rand.Read(secret)
	hook := store.Webhook{
		ID: strings.ToLower(rand.Text()[:20]), URL: request.URL, Secret: "whsec_" + base64.StdEncoding.EncodeToString(secret),
		Filter: request.Filter, Groups: request.Groups, CreatedBy: caller.Subject,
	}
	var stored store.Webhook
	err := f.store.Transact(ctx, func(tx *store.Tx) (err error) {
		stored, err = f.addWebhook(ctx, tx, caller, hook)
		return err
	})
	if err != nil {
		return wire.Webhook{}, err
	}
	created := f.showWebhook(stored)
	created.URL = hook.URL
	created.Secret = hook.Secret
	return created, nil
}

func (f *Feed) addWebhook(ctx context.Context, tx *store.Tx, caller auth.Caller, hook store.Webhook) (store.Webhook, error) {
	sealed, err := f.config.Secrets.SealWebhook(ctx, tx, hook)
	if err != nil {
		return store.Webhook{}, err
	}
	count, err := tx.CountWebhooks(ctx)
	if err != nil {
		return store.Webhook{}, err
	}
	if count >= MaxWebhooks {
		return store.Webhook{}, fault.Errorf(fault.Conflict, "the registry has its limit of %d webhooks: remove one first", MaxWebhooks)
	}
	// Curators read the audit log, and the rest of the URL can be a secret.
	tx.Audit(wire.AuditEntry{Actor: caller.Name(), Action: "webhook.create", Subject: hook.ID, Detail: secrets.Origin(hook.URL)})
	if err := tx.AddWebhook(ctx, sealed); err != nil {
		return store.Webhook{}, err
	}
	return f.becomeMaker(ctx, tx, caller, hook.ID)
}

// Webhooks lists the subscribers. It is for admins.
func (f *Feed) Webhooks(ctx context.Context, caller auth.Caller) ([]wire.Webhook, error) {
	if err := caller.Need(auth.Admin); err != nil {
		return nil, err
	}
	stored, err := f.store.Webhooks(ctx)
	hooks := make([]wire.Webhook, len(stored))
	for i, hook := range stored {
		hooks[i] = f.showWebhook(hook)
	}
	return hooks, err
}

// DeleteWebhook removes a subscriber. It is for admins.
func (f *Feed) DeleteWebhook(ctx context.Context, caller auth.Caller, id string) error {
	if err := caller.Need(auth.Admin); err != nil {
		return err
	}
	if err := validate.Text("id", id, validate.MaxName); err != nil {
		return err
	}
	return f.store.Transact(ctx, func(tx *store.Tx) error {
		tx.Audit(wire.AuditEntry{Actor: caller.Name(), Action: "webhook.delete", Subject: id})
		return store.OrNotFound(tx.DeleteWebhook(ctx, id), errNoWebhook)
	})
}

// showWebhook returns a stored webhook as an admin sees it.
func (f *Feed) showWebhook(stored store.Webhook) wire.Webhook {
	opened, err := f.config.Secrets.OpenWebhook(stored)
	hook := wire.Webhook{
		ID: stored.ID, URL: card.Mask(opened.URL), Filter: stored.Filter, Groups: stored.Groups,
		Failures: stored.Failures, LastError: stored.LastError,
		CreatedAt: stored.CreatedAt, CreatedBy: stored.CreatedBy, ExpiresAt: stored.ExpiresAt,
	}
	switch {
	case stored.Pause != store.NotPaused:
		hook.PausedReason = pauseCauses[stored.Pause] + ": an admin can adopt the webhook, or remove it"
	case err != nil:
		hook.PausedReason = unreadableWebhook
	}
	hook.Paused = hook.PausedReason != ""
	return hook
}
