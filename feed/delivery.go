package feed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/leased"
	"github.com/agentdex-project/agentdex/secrets"
	"github.com/agentdex-project/agentdex/store"
)

const (
	deliveryWorkers = 64
	unreadableWait  = 2 * time.Second
)

// deliveryBackoff spaces the attempts at one event.
var deliveryBackoff = crawler.Policy{Min: time.Second, Default: time.Second, Max: time.Hour}

// event is a webhook's payload, in the shape that Standard Webhooks recommends.
type event struct {
	Type      string       `json:"type"`
	Timestamp time.Time    `json:"timestamp"`
	Data      *wire.Change `json:"data,omitempty"`

	// id is its Webhook-Id, and position is the subscriber's place in the feed once it has it.
	id       string
	position int64
}

// DeliverWebhooks sends each subscriber its changes, until ctx ends.
func (f *Feed) DeliverWebhooks(ctx context.Context) {
	runner := leased.Runner{Store: f.store, LeaseTime: f.config.LeaseTime, Log: f.config.Log}
	leased.Run(ctx, runner, "webhooks", deliveryWorkers, f.store.LeaseWebhooks, func(w store.Webhook) string { return w.ID },
		func(ctx context.Context, hook store.Webhook) error {
			if err := f.deliver(ctx, hook); !errors.Is(err, store.ErrOvertaken) {
				return err
			}
			return nil
		})
}

// deliver sends a subscriber its next changes, one at a time. It goes no further than one that fails.
func (f *Feed) deliver(ctx context.Context, hook store.Webhook) error {
	hook, err := f.config.Secrets.OpenWebhook(hook)
	if err != nil {
		// This is no failure of the receiver's, so the wait does not grow, and a process with the key soon takes over.
		hook.LastError = unreadableWebhook
		return f.store.AdvanceWebhook(ctx, hook, unreadableWait)
	}
	if hook.LastError == unreadableWebhook {
		hook.LastError = ""
	}
	filter, err := parseWebhookFilter(hook.Filter)
	if err != nil {
		return err
	}
	r := newReader(f.store, filter, auth.AudienceOf(hook.Groups))
	r.position = hook.Position
	page, err := r.next(ctx, wire.MaxLimit)
	if errors.Is(err, errExpired) {
		return f.deliverReset(ctx, hook)
	}
	if err != nil {
		return err
	}
	for _, change := range page.Changes {
		var position int64
		if err := cursor.Decode(cursorScope, change.Cursor, &position); err != nil {
			return err
		}
		payload := event{
			Type: "agent." + string(change.Type), Timestamp: change.At, Data: &change,
			id: fmt.Sprintf("msg_%s_%d", hook.ID, position), position: position,
		}
		if sent, err := f.attempt(ctx, &hook, payload); !sent {
			return err
		}
	}
	hook.Position = r.position
	return f.store.AdvanceWebhook(ctx, hook, 0)
}

// deliverReset tells a subscriber that has fallen behind the feed's retention, or whose feed a restore has ended, to list the agents again.
func (f *Feed) deliverReset(ctx context.Context, hook store.Webhook) error {
	feed, err := f.store.Feed(ctx)
	if err != nil {
		return err
	}
	position := feed.Head
	if feed.Pruned == feed.Started {
		position = feed.Started // every change since the restore can still follow
	}
	payload := event{Type: "feed.reset", Timestamp: store.Now(), id: fmt.Sprintf("msg_%s_reset_%d", hook.ID, position), position: position}
	if sent, err := f.attempt(ctx, &hook, payload); !sent {
		return err
	}
	return f.store.AdvanceWebhook(ctx, hook, 0)
}

// attempt sends one event and records how that went. It reports whether the next may follow.
func (f *Feed) attempt(ctx context.Context, hook *store.Webhook, payload event) (bool, error) {
	if allowed, err := f.store.MayDeliver(ctx, *hook); !allowed {
		return false, err
	}
	answer, failure := f.send(ctx, *hook, payload)
	wait := f.config.LeaseTime
	if failure == nil {
		hook.Position = payload.position
		hook.Failures = 0
		hook.LastError = ""
	} else {
		hook.Failures++
		hook.LastError = withoutPath(failure.Error(), hook.URL)
		answer.Failures = hook.Failures
		wait = deliveryBackoff.NextPoll(answer)
	}
	err := f.store.AdvanceWebhook(ctx, *hook, wait)
	return failure == nil && err == nil, err
}

func (f *Feed) send(ctx context.Context, hook store.Webhook, payload event) (crawler.Outcome, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return crawler.Outcome{}, err
	}
	signer, err := webhooks.NewWebhook(hook.Secret)
	if err != nil {
		return crawler.Outcome{}, err
	}
	now := time.Now()
	signature, err := signer.Sign(payload.id, now, body)
	if err != nil {
		return crawler.Outcome{}, err
	}
	header := http.Header{
		"Content-Type":      {"application/json"},
		"Webhook-Id":        {payload.id},
		"Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)},
		"Webhook-Signature": {signature},
	}
	response, err := f.config.Egress.Do(ctx, egress.Request{Method: http.MethodPost, URL: hook.URL, Header: header, Body: body, Private: true, NoRedirects: true})
	if err != nil {
		return crawler.Outcome{}, err
	}
	if response.Status/100 != 2 {
		err = fmt.Errorf("the receiver answered %d", response.Status)
	}
	return crawler.Outcome{Header: response.Header, Status: response.Status}, err
}

// withoutPath cuts a URL down to its origin wherever a message has it, since a receiver's path is often its password.
func withoutPath(message, address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "the webhook's URL cannot be read: remove the webhook and make it again"
	}
	message = strings.ReplaceAll(message, egress.Place(u), secrets.Origin(address))
	// A receiver that does not speak HTTP can have its echo of the request quoted.
	if target := u.RequestURI(); target != "/" {
		message = strings.ReplaceAll(message, " "+target, " …")
	}
	return message
}
