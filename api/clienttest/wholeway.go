package clienttest

import (
	"context"
	"iter"
	"net/http"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"github.com/agentdex-project/agentdex/api/finder"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

// WholeWay searches over MCP, takes the card from the registry, and calls that agent with a2a-go.
// The agent must be registered from a host of the network, with simhost.Card's endpoint, where WholeWay answers for it.
func (target Target) WholeWay(t *testing.T, network *simhost.Network) {
	found := target.wantFirst(t, Output[finder.Results](t, target.Session(t), "search_agents", Arguments{"query": target.Query}))
	network.Host(found.Domain).Handle("/a2a", a2asrv.NewJSONRPCHandler(a2asrv.NewHandler(a2asrv.AgentExecutorFunc(shout))))
	agentCard := Decode[a2a.AgentCard](t, target.Get(t, strings.TrimPrefix(found.RegistryURL, target.BaseURL)))

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy, transport.TLSClientConfig.RootCAs = http.ProxyURL(network.ProxyURL()), network.Roots()
	defer transport.CloseIdleConnections()
	client, err := a2aclient.NewFromCard(t.Context(), &agentCard, a2aclient.WithJSONRPCTransport(&http.Client{Transport: transport}))
	check(t, err)
	if got := send(t, client, a2a.NewTextPart("hello")).Parts[0].Text(); got != "HELLO" {
		t.Errorf("the agent answered %q", got)
	}
}

func shout(_ context.Context, call *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart(strings.ToUpper(call.Message.Parts[0].Text()))), nil)
	}
}
