package registrytest

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/expect"
)

// Receiver is a webhook's other end. It notes each attempt that it can verify, as "type agent".
type Receiver struct {
	mu          sync.Mutex
	failures    int
	events, ids []string
}

// Heard counts the attempts.
func (got *Receiver) Heard() int {
	got.mu.Lock()
	defer got.mu.Unlock()
	return len(got.events)
}

// IDs returns the Webhook-Id of each attempt.
func (got *Receiver) IDs() []string {
	got.mu.Lock()
	defer got.mu.Unlock()
	return slices.Clone(got.ids)
}

// Subscribe makes a webhook, and serves a receiver that fails a number of times at first.
func (f *Fixture) Subscribe(maker auth.Caller, request wire.WebhookRequest, failures int) (wire.Webhook, *Receiver) {
	hook, got := expect.Must(f.CreateWebhook(f.t.Context(), maker, request)), &Receiver{failures: failures}
	verifier := expect.Must(webhooks.NewWebhook(hook.Secret))
	host, path, _ := strings.Cut(strings.TrimPrefix(request.URL, "https://"), "/")
	f.Network.Host(host).Handle("/"+path, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var event struct {
			Type string
			Data wire.Change
		}
		body, _ := io.ReadAll(request.Body)
		if err := verifier.Verify(body, request.Header); err != nil || json.Unmarshal(body, &event) != nil {
			f.t.Errorf("the delivery %s cannot be verified: %v", body, err)
		}
		got.mu.Lock()
		defer got.mu.Unlock()
		got.events, got.ids = append(got.events, event.Type+" "+event.Data.AgentID), append(got.ids, request.Header.Get("Webhook-Id"))
		if got.failures--; got.failures >= 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	return hook, got
}

// Delivered returns a receiver's events once every webhook has reached the end of the feed.
func (f *Fixture) Delivered(got *Receiver) []string {
	f.Crawl()
	Eventually(f.t, "the webhooks catch up", func() bool { return f.Count("webhooks, feed WHERE position < head") == 0 })
	got.mu.Lock()
	defer got.mu.Unlock()
	return slices.Clone(got.events)
}

// Webhook returns a webhook as the admin sees it.
func (f *Fixture) Webhook(id string) wire.Webhook {
	f.t.Helper()
	for _, hook := range expect.Must(f.Webhooks(f.t.Context(), f.Admin)) {
		if hook.ID == id {
			return hook
		}
	}
	f.t.Fatalf("the webhook %s is not listed", id)
	return wire.Webhook{}
}
