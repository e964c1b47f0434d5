package demo

import (
	"context"
	"iter"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"github.com/agentdex-project/agentdex/card"
)

// serveEndpoints answers on a card's JSON-RPC and HTTP+JSON interfaces. gRPC is declared and not served.
func serveEndpoints(mux *http.ServeMux, s sample, body []byte) error {
	document, err := card.Parse(body)
	if err != nil {
		return err
	}
	origin := card.Origin{CardURL: &url.URL{Scheme: "https", Host: s.host, Path: s.cardPath()}}
	declared := document.Read(origin, card.Signature{Status: card.Unsigned}).Card
	agent := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(reply), a2asrv.WithLogger(slog.New(slog.DiscardHandler)))

	for _, endpoint := range declared.Interfaces {
		if endpoint.Binding == card.BindingGRPC {
			continue
		}
		address, err := url.Parse(endpoint.URL)
		if err != nil {
			return err
		}
		handler := transport(endpoint, agent)
		if !slices.Contains(declared.Auth.Types, card.AuthNone) {
			handler = http.HandlerFunc(demandCredentials)
		}
		if endpoint.Binding == card.BindingHTTPJSON {
			mux.Handle(address.Host+address.Path+"/", http.StripPrefix(address.Path, handler))
		} else {
			mux.Handle(address.Host+address.Path, handler)
		}
	}
	return nil
}

func transport(endpoint card.Interface, agent a2asrv.RequestHandler) http.Handler {
	older, rest := strings.HasPrefix(endpoint.ProtocolVersion, "0."), endpoint.Binding == card.BindingHTTPJSON
	switch {
	case older && rest:
		return a2av0.NewRESTHandler(agent)
	case older:
		return a2av0.NewJSONRPCHandler(agent)
	case rest:
		return a2asrv.NewRESTHandler(agent)
	default:
		return a2asrv.NewJSONRPCHandler(agent)
	}
}

func demandCredentials(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "Authenticate as the agent card describes.", http.StatusUnauthorized)
}

func reply(context.Context, *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart("This is a sample agent. It does no real work.")), nil)
	}
}
