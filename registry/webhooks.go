package registry

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/url"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/store"
)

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

func parseWebhookFilter(query string) (card.Filter, error) {
	values, err := card.ParseQuery(query)
	if err != nil {
		return nil, err
	}
	return card.ParseFilter(values)
}

// CreateWebhook adds a subscriber. It is for admins.
func (r *Registry) CreateWebhook(ctx context.Context, caller Caller, request WebhookRequest) (Webhook, error) {
	if err := firstOf(caller.need(Admin), requireText("url", request.URL, maxReason),
		checkText("filter", request.Filter, card.MaxQueryLength), checkNames("group", request.Groups)); err != nil {
		return Webhook{}, err
	}
	address, err := url.Parse(request.URL)
	if err != nil || address.Host == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		return Webhook{}, Errorf(Invalid, "a webhook's url must start with https:// and have no user name")
	}
	if _, err := parseWebhookFilter(request.Filter); err != nil {
		return Webhook{}, invalid(err)
	}
	secret := make([]byte, 32)
	rand.Read(secret)
	hook := Webhook{ID: newID(), URL: request.URL, Secret: "whsec_" + base64.StdEncoding.EncodeToString(secret), Filter: request.Filter, Groups: request.Groups}
	err = r.transact(ctx, caller, func(tx *txn) (err error) {
		tx.audit("webhook.create", hook.ID, egress.Place(address), "")
		hook, err = tx.AddWebhook(ctx, hook)
		return err
	})
	return hook, err
}

// Webhooks lists the subscribers. It is for admins.
func (r *Registry) Webhooks(ctx context.Context, caller Caller) ([]Webhook, error) {
	if err := caller.need(Admin); err != nil {
		return nil, err
	}
	hooks, err := r.store.Webhooks(ctx)
	for i := range hooks {
		hooks[i].Secret = ""
	}
	return hooks, err
}

// DeleteWebhook removes a subscriber. It is for admins.
func (r *Registry) DeleteWebhook(ctx context.Context, caller Caller, id string) error {
	if err := firstOf(caller.need(Admin), checkText("id", id, maxName)); err != nil {
		return err
	}
	return r.transact(ctx, caller, func(tx *txn) error {
		tx.audit("webhook.delete", id, "", "")
		return orNotFound(tx.DeleteWebhook(ctx, id), Errorf(NotFound, "there is no webhook with this id"))
	})
}
