package a2a_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"

	"github.com/agentdex-project/agentdex/api/clienttest"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestTextAndFiltersNarrowTogetherAndPage(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	f.Publish("a.acme.com", simhost.Card("a.acme.com", "Storm Watcher", "weather"))
	f.Publish("b.acme.com", simhost.Card("b.acme.com", "Storm Insurer", "finance"))
	f.Publish("c.acme.com", simhost.Card("c.acme.com", "Tide Reader", "weather"))
	clienttest.Site{}.Serve(t, f).EachA2AClient(t, func(t *testing.T, client *a2aclient.Client) {
		for name, parts := range map[string][]*a2a.Part{
			"text and data": {a2a.NewTextPart("storm"), a2a.NewDataPart(map[string]any{"tag": "weather"})},
			"JSON as text":  {a2a.NewTextPart(`{"query": "storm", "tag": ["weather", "none"]}`)},
		} {
			if text, got := clienttest.Ask(t, client, parts...); got.Total != 1 || !strings.Contains(text, `1. "Storm Watcher" on a.acme.com`) {
				t.Errorf("%s: %s", name, text)
			}
		}
		_, first := clienttest.Ask(t, client, a2a.NewDataPart(map[string]any{"tag": "weather", "limit": 1}))
		_, second := clienttest.Ask(t, client, a2a.NewDataPart(map[string]any{"tag": "weather", "cursor": first.NextCursor}))
		if len(first.Agents) != 1 || len(second.Agents) != 1 || second.Agents[0].DisplayName != "Tide Reader" || second.NextCursor != "" {
			t.Errorf("the pages are %+v and %+v", first, second)
		}
	})
}

func TestBadCallsGetTheProtocolsOwnErrors(t *testing.T) {
	target := clienttest.Site{}.Serve(t, registrytest.New(t, registry.Config{}))
	message := func(parts string) string {
		return `{"message": {"messageId": "1", "role": "ROLE_USER", "parts": [` + parts + `]}}`
	}
	for _, c := range []struct{ method, params, version, code, says string }{
		{"SendMessage", message(`{"data": {"colour": "red"}}`), "1.0", "-32602", "colour"},
		{"SendMessage", message(`{"data": {"tag": 7}}`), "1.0", "-32602", "/tag"},
		{"SendMessage", message(`{"data": {"limit": 21}}`), "", "-32602", "from 1 to 20"},
		{"SendMessage", message(`{"data": {"cursor": "x"}}`), "1.0", "-32602", "cursor"},
		{"SendMessage", message(`{"data": [1]}`), "1.0", "-32602", "JSON object"},
		{"SendMessage", message(`null`), "1.0", "-32602", ""},
		{"SendMessage", message(``), "1.0", "-32602", "text part"},
		{"SendMessage", `{}`, "1.0", "-32602", ""},
		{"message/send", `{}`, "", "-32602", ""},
		{"SendMessage", message(`{"raw": "AAAA"}`), "1.0", "-32005", "not files"},
		{"SendMessage", message(`{"text": "x"}`), "2.0", "-32009", "1.0 and 0.3"},
		{"SendMessage", message(`{"text": "` + strings.Repeat("x", 70_000) + `"}`), "1.0", "-32000", "64 KiB"},
		{"SendStreamingMessage", message(`{"text": "x"}`), "1.0", "-32004", "does not stream"},
		{"CancelTask", `{"id": "1"}`, "1.0", "-32001", "no tasks"},
		{"CreateTaskPushNotificationConfig", `{"taskId": "1", "url": "https://acme.com"}`, "1.0", "-32003", ""},
		{"Dance", `{}`, "1.0", "-32601", ""},
	} {
		got := target.Post(t, "/a2a", `{"jsonrpc": "2.0", "id": 1, "method": "`+c.method+`", "params": `+c.params+`}`, "A2A-Version", c.version)
		if !strings.Contains(got.Body, `"code":`+c.code) || !strings.Contains(got.Body, c.says) {
			t.Errorf("%s %.100s: want %s saying %q, got %s", c.method, c.params, c.code, c.says, got.Body)
		}
	}
	if got := target.Post(t, "/a2a/message:send", message(`{"data": {"auth": "magic"}}`)); got.Status != http.StatusBadRequest || !strings.Contains(got.Body, "oauth2") {
		t.Errorf("HTTP+JSON: %+v", got)
	}
}

func TestEveryBindingRefusesStrangersToAPrivateRegistry(t *testing.T) {
	target := clienttest.Site{}.Serve(t, registrytest.New(t, registry.Config{Private: true}))
	for _, target.Token = range []string{"", "wrong"} {
		target.EachA2AClient(t, func(t *testing.T, client *a2aclient.Client) {
			_, err := client.SendMessage(t.Context(), &a2a.SendMessageRequest{Message: a2a.NewMessage(a2a.MessageRoleUser, a2a.NewTextPart("x"))})
			if err == nil || !errors.Is(err, a2a.ErrUnauthenticated) && !strings.Contains(err.Error(), "401") {
				t.Errorf("token %q gave %v", target.Token, err)
			}
		})
	}
}

func TestBindingsShareOneRateLimit(t *testing.T) {
	const oneRequestOnly = 0.001
	target := clienttest.Site{RateLimit: oneRequestOnly}.Serve(t, registrytest.New(t, registry.Config{}))
	target.Get(t, "/ard/agents")
	target.EachA2AClient(t, func(t *testing.T, client *a2aclient.Client) {
		_, err := client.GetTask(t.Context(), &a2a.GetTaskRequest{ID: "1"})
		if err == nil || !strings.Contains(err.Error(), "slow down") && !strings.Contains(err.Error(), "429") {
			t.Errorf("past the limit: %v", err)
		}
	})
}
