package registry

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

// MaxWebhooks is how many webhooks a registry takes.
const MaxWebhooks = 500

const unreadableWebhook = "its URL and secret are encrypted with a credentials key that the registry does not have: " +
	"start with that AGENTDEX_CREDENTIALS_KEY, or remove the webhook and make it again"

var errNoWebhook = fault.Errorf(fault.NotFound, "there is no webhook with this id")

// Webhook is a subscriber to the feed. Its Secret is set only when it is created.
type Webhook = store.Webhook

// WebhookRequest asks for the changes from now on to be sent to a URL.
type WebhookRequest struct {
	URL string `json:"url"`
	// Filter is a query string, such as "tag=weather&signature=verified".
	Filter string `json:"filter,omitempty"`
	// Groups are those whose private agents it also hears of.
	Groups []string `json:"groups,omitempty"`
}

func parseWebhookFilter(query string) (search.Filter, error) {
	values, err := search.ParseQuery(query)
	if err != nil {
		return nil, err
	}
	return search.ParseFilter(values)
}

// CreateWebhook adds a subscriber. It is for admins.
func (r *Registry) CreateWebhook(ctx context.Context, caller auth.Caller, request WebhookRequest) (Webhook, error) {
	if err := firstOf(caller.Need(auth.Admin), validate.Required("url", request.URL, validate.MaxReason),
		validate.Text("filter", request.Filter, search.MaxQueryLength), validate.Names("group", request.Groups)); err != nil {
		return Webhook{}, err
	}
	address, err := url.Parse(request.URL)
	if err != nil || address.Host == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		return Webhook{}, fault.Errorf(fault.Invalid, "a webhook's url must start with https:// and have no user name")
	}
	if _, err := parseWebhookFilter(request.Filter); err != nil {
		return Webhook{}, invalid(err)
	}
	secret := make([]byte, 32)
	rand.Read(secret)
	hook := Webhook{
		ID: newID(), URL: request.URL, Secret: "whsec_" + base64.StdEncoding.EncodeToString(secret),
		Filter: request.Filter, Groups: request.Groups, CreatedBy: caller.Subject,
	}
	var stored Webhook
	err = r.transact(ctx, caller, func(tx *txn) (err error) {
		stored, err = tx.addWebhook(ctx, hook)
		return err
	})
	if err != nil {
		return Webhook{}, err
	}
	created := r.showWebhook(stored)
	created.URL, created.Secret = hook.URL, hook.Secret
	return created, nil
}

func (tx *txn) addWebhook(ctx context.Context, hook Webhook) (Webhook, error) {
	key, err := tx.lockSealer(ctx)
	if err != nil {
		return Webhook{}, err
	}
	count, err := tx.CountWebhooks(ctx)
	if err != nil {
		return Webhook{}, err
	}
	if count >= MaxWebhooks {
		return Webhook{}, fault.Errorf(fault.Conflict, "the registry has its limit of %d webhooks: remove one first", MaxWebhooks)
	}
	// Curators read the audit log, and the rest of the URL can be a secret.
	tx.audit("webhook.create", hook.ID, originOfText(hook.URL), "")
	if _, err := tx.AddWebhook(ctx, key.sealWebhook(hook)); err != nil {
		return Webhook{}, err
	}
	return tx.becomeMaker(ctx, hook.ID)
}

// Webhooks lists the subscribers. It is for admins.
func (r *Registry) Webhooks(ctx context.Context, caller auth.Caller) ([]Webhook, error) {
	if err := caller.Need(auth.Admin); err != nil {
		return nil, err
	}
	hooks, err := r.store.Webhooks(ctx)
	for i := range hooks {
		hooks[i] = r.showWebhook(hooks[i])
	}
	return hooks, err
}

// DeleteWebhook removes a subscriber. It is for admins.
func (r *Registry) DeleteWebhook(ctx context.Context, caller auth.Caller, id string) error {
	if err := firstOf(caller.Need(auth.Admin), validate.Text("id", id, validate.MaxName)); err != nil {
		return err
	}
	return r.transact(ctx, caller, func(tx *txn) error {
		tx.audit("webhook.delete", id, "", "")
		return orNotFound(tx.DeleteWebhook(ctx, id), errNoWebhook)
	})
}

// showWebhook returns a stored webhook as an admin sees it.
func (r *Registry) showWebhook(stored Webhook) Webhook {
	hook, err := r.sealer.openWebhook(stored)
	switch {
	case stored.Pause != store.NotPaused:
		hook.Paused, hook.PausedReason = true, pauseCauses[stored.Pause]+": an admin can adopt the webhook, or remove it"
	case err != nil:
		hook.Paused, hook.PausedReason = true, unreadableWebhook
	}
	hook.URL, hook.Secret, hook.Sealed = card.Mask(hook.URL), "", nil
	return hook
}

// sealWebhook returns a webhook as it is stored, which without a key is as it is.
func (s sealer) sealWebhook(hook Webhook) Webhook {
	if s.hasKey() {
		hook.Sealed = s.seal([]byte(hook.Secret+" "+hook.URL), "webhook "+hook.ID)
		hook.URL, hook.Secret = originOfText(hook.URL), ""
	}
	return hook
}

// openWebhook undoes sealWebhook. With errUnreadable, it returns the webhook as it is stored.
func (s sealer) openWebhook(hook Webhook) (Webhook, error) {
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
