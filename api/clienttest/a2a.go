package clienttest

import (
	"context"
	"strings"
	"testing"

	oldera2a "github.com/a2aproject/a2a-go/a2a"
	olderclient "github.com/a2aproject/a2a-go/a2aclient"
	oldercard "github.com/a2aproject/a2a-go/a2aclient/agentcard"
	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	oldergrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v0"
	currentgrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/agentdex-project/agentdex/api/finder"
	"github.com/agentdex-project/agentdex/card"
)

// GetRequestMetadata adds the token to a gRPC call.
func (target Target) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if target.Token == "" {
		return map[string]string{}, nil
	}
	return map[string]string{"authorization": "Bearer " + target.Token}, nil
}

// RequireTransportSecurity is false, as a target is on loopback.
func (Target) RequireTransportSecurity() bool { return false }

func (target Target) dialOptions() []grpc.DialOption {
	return []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithPerRPCCredentials(target)}
}

// EachA2AClient runs a subtest with an a2a-go client for each interface of the registry's card.
func (target Target) EachA2AClient(t *testing.T, test func(*testing.T, *a2aclient.Client)) {
	t.Helper()
	own, err := agentcard.NewResolver(target.client()).Resolve(t.Context(), target.BaseURL)
	check(t, err)
	if len(own.SupportedInterfaces) < 4 {
		t.Fatalf("want JSONRPC and HTTP+JSON in two versions, and the card has %d interfaces", len(own.SupportedInterfaces))
	}
	factory := a2aclient.NewFactory(
		a2aclient.WithJSONRPCTransport(target.client()), a2av0.WithJSONRPCTransport(a2av0.JSONRPCTransportConfig{Client: target.client()}),
		a2aclient.WithRESTTransport(target.client()), a2av0.WithRESTTransport(a2av0.RESTTransportConfig{Client: target.client()}),
		currentgrpc.WithGRPCTransport(target.dialOptions()...), oldergrpc.WithGRPCTransport(target.dialOptions()...),
	)
	for _, offer := range own.SupportedInterfaces {
		t.Run(string(offer.ProtocolBinding)+" "+string(offer.ProtocolVersion), func(t *testing.T) {
			client, err := factory.CreateFromEndpoints(t.Context(), []*a2a.AgentInterface{offer})
			check(t, err)
			test(t, client)
			check(t, client.Destroy())
		})
	}
}

// Ask sends the registry a message, and returns the text and the data of its reply.
func Ask(t testing.TB, client *a2aclient.Client, parts ...*a2a.Part) (string, finder.Results) {
	t.Helper()
	reply := send(t, client, parts...)
	if len(reply.Parts) != 2 {
		t.Fatalf("want a text part and a data part: %+v", reply)
	}
	return reply.Parts[0].Text(), convert[finder.Results](t, reply.Parts[1].Data())
}

func send(t testing.TB, client *a2aclient.Client, parts ...*a2a.Part) *a2a.Message {
	t.Helper()
	result, err := client.SendMessage(t.Context(), &a2a.SendMessageRequest{Message: a2a.NewMessage(a2a.MessageRoleUser, parts...)})
	check(t, err)
	reply, ok := result.(*a2a.Message)
	if !ok {
		t.Fatalf("want a message, got %+v", result)
	}
	return reply
}

// A2A checks every interface of the registry's card with a2a-go, and JSON-RPC with that SDK's 0.3 release too.
func (target Target) A2A(t *testing.T) {
	target.EachA2AClient(t, func(t *testing.T, client *a2aclient.Client) {
		_, results := Ask(t, client, a2a.NewTextPart(target.Query))
		found := target.wantFirst(t, results)
		_, results = Ask(t, client, a2a.NewDataPart(map[string]any{"query": target.Query, "tag": target.Tag, "domain": []any{found.Domain}}))
		target.wantFirst(t, results)
		// The SDK's client for HTTP+JSON 0.3 gives any error as text.
		if _, err := client.GetTask(t.Context(), &a2a.GetTaskRequest{ID: "none"}); err == nil || !strings.Contains(err.Error(), a2a.ErrTaskNotFound.Error()) {
			t.Errorf("a task that does not exist gave %v", err)
		}
	})
	t.Run("the 0.3 SDK", func(t *testing.T) {
		path := card.WellKnownPath
		if target.Token != "" {
			path = card.LegacyPath // a private registry has its security scheme in 0.3's shape there alone
		}
		own, err := oldercard.NewResolver(target.client()).Resolve(t.Context(), target.BaseURL, oldercard.WithPath(path))
		check(t, err)
		client, err := olderclient.NewFromCard(t.Context(), own, olderclient.WithDefaultsDisabled(), olderclient.WithJSONRPCTransport(target.client()))
		check(t, err)
		result, err := client.SendMessage(t.Context(), &oldera2a.MessageSendParams{
			Message: oldera2a.NewMessage(oldera2a.MessageRoleUser, oldera2a.TextPart{Text: target.Query}),
		})
		check(t, err)
		target.wantFirst(t, convert[finder.Results](t, result.(*oldera2a.Message).Parts[1].(oldera2a.DataPart).Data))
	})
}
