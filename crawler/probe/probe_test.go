package probe_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	grpcv0 "github.com/a2aproject/a2a-go/v2/a2agrpc/v0"
	grpcv1 "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	a2apb "github.com/a2aproject/a2a-go/v2/a2apb/v1"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/crawler/probe"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

var bearer = card.Auth{Requirements: []card.Requirement{{AllOf: []card.SchemeUse{{Scheme: "bearer"}}}}}

func start(t *testing.T) (*simhost.Network, *egress.Client) {
	t.Helper()
	network, err := simhost.Start()
	must(t, err)
	t.Cleanup(network.Close)
	options := network.EgressOptions()
	options.ProxyFor = func(host string) bool { return host != "127.0.0.1" }
	options.AllowPrivate, err = egress.ParseAllowlist([]string{"127.0.0.1"})
	must(t, err)
	client := egress.New(options)
	t.Cleanup(client.Close)
	return network, client
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// agent is the official SDK's server, and notes what reaches it.
type agent struct {
	a2asrv.PassthroughCallInterceptor
	t       *testing.T
	refusal error
	asked   atomic.Pointer[a2a.GetTaskRequest]
}

func (a *agent) Before(ctx context.Context, _ *a2asrv.CallContext, request *a2asrv.Request) (context.Context, any, error) {
	asked, _ := request.Payload.(*a2a.GetTaskRequest)
	a.asked.Store(asked)
	return ctx, nil, a.refusal
}

func (a *agent) Execute(context.Context, *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	a.t.Error("the probe made the agent work")
	return func(func(a2a.Event, error) bool) {}
}

func (a *agent) Cancel(ctx context.Context, call *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return a.Execute(ctx, call)
}

func (a *agent) handler() a2asrv.RequestHandler {
	return a2asrv.NewHandler(a, a2asrv.WithCallInterceptors(a))
}

func serveGRPC(t *testing.T, network *simhost.Network, secure bool, register func(*grpc.Server)) string {
	t.Helper()
	var options []grpc.ServerOption
	if secure {
		certificate, err := network.Issue(x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}})
		must(t, err)
		options = append(options, grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{certificate}})))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	server := grpc.NewServer(options...)
	register(server)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// serve starts the SDK's server for an interface, and returns its address.
func serve(t *testing.T, network *simhost.Network, endpoint card.Interface, handler a2asrv.RequestHandler) string {
	t.Helper()
	var web http.Handler
	switch legacy := endpoint.ProtocolVersion != "1.0"; {
	case endpoint.Binding == card.BindingGRPC && legacy:
		return "https://" + serveGRPC(t, network, true, grpcv0.NewHandler(handler).RegisterWith)
	case endpoint.Binding == card.BindingGRPC:
		return serveGRPC(t, network, true, grpcv1.NewHandler(handler).RegisterWith)
	case endpoint.Binding == card.BindingJSONRPC && legacy:
		web = a2av0.NewJSONRPCHandler(handler)
	case endpoint.Binding == card.BindingJSONRPC:
		web = a2asrv.NewJSONRPCHandler(handler)
	case legacy:
		web = a2av0.NewRESTHandler(handler)
	case endpoint.Tenant != "":
		web = a2asrv.NewTenantRESTHandler("/{*}", handler)
	default:
		web = a2asrv.NewRESTHandler(handler)
	}
	network.SetFallback(http.StripPrefix("/a2a", web))
	return "https://agent.test/a2a"
}

func TestOfficialServersAreRecognisedInEveryBindingAndVersion(t *testing.T) {
	for _, binding := range []string{card.BindingJSONRPC, card.BindingHTTPJSON, card.BindingGRPC} {
		for _, endpoint := range []card.Interface{{ProtocolVersion: "1.0"}, {ProtocolVersion: "1.0", Tenant: "acme"}, {ProtocolVersion: "0.3"}, {ProtocolVersion: "0.2"}} {
			endpoint.Binding = binding
			for refusal, want := range map[error]wire.Health{nil: wire.HealthReachable, a2a.ErrUnauthenticated: wire.HealthProtected, a2a.ErrUnauthorized: wire.HealthProtected} {
				t.Run(strings.Join([]string{binding, endpoint.ProtocolVersion, endpoint.Tenant, string(want)}, " "), func(t *testing.T) {
					network, client := start(t)
					server := &agent{t: t, refusal: refusal}
					endpoint.URL = serve(t, network, endpoint, server.handler())
					got := probe.Endpoint(t.Context(), client, endpoint, bearer, true)
					if got.Health != want || got.AuthNotEnforced != (refusal == nil) || got.At.IsZero() {
						t.Errorf("got %+v, want %s", got, want)
					}
					if asked := server.asked.Load(); asked == nil || len(asked.ID) != 36 || asked.Tenant != endpoint.Tenant {
						t.Errorf("the server was asked for %+v", asked)
					}
				})
			}
		}
	}
}

func TestAnswersAreJudgedApartFromTheCard(t *testing.T) {
	const all = ""
	for _, test := range []struct {
		name, binding string
		status        int
		body          string
		want          wire.Health
	}{
		{"plain 404", all, 404, "404 page not found", wire.HealthNotA2A},
		{"plain 405", all, 405, "Method Not Allowed", wire.HealthNotA2A},
		{"static server's 501", all, 501, "Unsupported method", wire.HealthNotA2A},
		{"home page", all, 200, "<html>Our tasks</html>", wire.HealthNotA2A},
		{"other JSON", all, 200, `{"ok":true}`, wire.HealthNotA2A},
		{"framework 404", all, 404, `{"detail":"Not Found"}`, wire.HealthNotA2A},
		{"404 that quotes the path", all, 404, `{"message":"Route GET:PATH not found"}`, wire.HealthNotA2A},
		{"401", all, 401, "", wire.HealthProtected},
		{"403", all, 403, "no", wire.HealthProtected},
		{"429", all, 429, "", wire.HealthUnknown},
		{"bot challenge", all, 403, "<html><script>window._cf_chl_opt={}</script>", wire.HealthUnknown},
		{"gateway failure", all, 502, "Bad Gateway", wire.HealthUnreachable},
		{"agent without the method", card.BindingJSONRPC, 200, `{"jsonrpc":"2.0","error":{"code":-32601,"message":"Method not found"}}`, wire.HealthUnknown},
		{"MCP server", card.BindingJSONRPC, 406, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Not Acceptable"}}`, wire.HealthNotA2A},
		{"MCP server without a session", card.BindingJSONRPC, 400, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Bad Request: Server not initialized"}}`, wire.HealthNotA2A},
		{"MCP's use of the task code", card.BindingJSONRPC, 404, `{"jsonrpc":"2.0","id":null,"error":{"code":-32001,"message":"Session not found"}}`, wire.HealthNotA2A},
		{"refusal of an unread request", card.BindingJSONRPC, 400, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"No"}}`, wire.HealthUnknown},
		{"JSON-RPC error with 404", card.BindingJSONRPC, 404, `{"jsonrpc":"2.0","error":{"code":-32001,"message":"Task not found"}}`, wire.HealthReachable},
		{"refusal under the task code", card.BindingJSONRPC, 200, `{"jsonrpc":"2.0","error":{"code":-32001,"message":"Unauthorized"}}`, wire.HealthProtected},
		{"unsupported operation", card.BindingJSONRPC, 200, `{"jsonrpc":"2.0","error":{"code":-32004,"message":"No"}}`, wire.HealthReachable},
		{"bare task error", card.BindingHTTPJSON, 404, `{"message":"Task not found"}`, wire.HealthReachable},
		{"other A2A error", card.BindingHTTPJSON, 400, `{"error":{"details":[{"domain":"a2a-protocol.org"}]}}`, wire.HealthReachable},
	} {
		for _, binding := range []string{card.BindingJSONRPC, card.BindingHTTPJSON, card.BindingGRPC} {
			if test.binding != all && test.binding != binding {
				continue
			}
			t.Run(test.name+" "+binding, func(t *testing.T) {
				network, client := start(t)
				network.SetFallback(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					w.WriteHeader(test.status)
					_, _ = io.WriteString(w, strings.ReplaceAll(test.body, "PATH", r.URL.Path))
				}))
				endpoint := card.Interface{URL: "https://agent.test/task-agent", Binding: binding, ProtocolVersion: "1.0"}
				if got := probe.Endpoint(t.Context(), client, endpoint, card.Auth{}, false); got.Health != test.want || got.AuthNotEnforced || got.Detail == "" {
					t.Errorf("got %+v, want %s", got, test.want)
				}
			})
		}
	}
}

func TestEndpointsThatGiveNoA2AAnswer(t *testing.T) {
	network, client := start(t)
	register := grpcv1.NewHandler((&agent{t: t}).handler()).RegisterWith
	cleartext := serveGRPC(t, network, false, register)
	for _, test := range []struct {
		name, url, binding string
		private            bool
		want               wire.Health
	}{
		{"unknown host", "https://nowhere.test/a2a", card.BindingJSONRPC, false, wire.HealthUnreachable},
		{"unknown gRPC host", "nowhere.test:443", card.BindingGRPC, true, wire.HealthUnreachable},
		{"custom binding", "wss://agent.test", "WEBSOCKET", false, wire.HealthUnknown},
		{"private address for a public agent", cleartext, card.BindingGRPC, false, wire.HealthUnknown},
		{"internal gRPC without TLS", cleartext, card.BindingGRPC, true, wire.HealthReachable},
		{"gRPC agent without the method", serveGRPC(t, network, true, func(s *grpc.Server) { a2apb.RegisterA2AServiceServer(s, a2apb.UnimplementedA2AServiceServer{}) }), card.BindingGRPC, true, wire.HealthUnknown},
		{"another gRPC service", serveGRPC(t, network, true, func(*grpc.Server) {}), card.BindingGRPC, true, wire.HealthNotA2A},
	} {
		endpoint := card.Interface{URL: test.url, Binding: test.binding, ProtocolVersion: "1.0"}
		if got := probe.Endpoint(t.Context(), client, endpoint, card.Auth{}, test.private); got.Health != test.want {
			t.Errorf("%s: got %+v, want %s", test.name, got, test.want)
		}
	}
}

func TestAnswersThatSettleNothingAreFollowedUpWithoutAMessage(t *testing.T) {
	rpc := func(initialized string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				ID     json.RawMessage
				Method string
			}
			_ = json.NewDecoder(r.Body).Decode(&request)
			outcome := `"error":{"code":-32602,"message":"Invalid params"}`
			if request.Method == "initialize" && initialized != "" {
				outcome = initialized
			} else if request.Method != "GetTask" && request.Method != "initialize" {
				t.Errorf("the probe called %s", request.Method)
			}
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.ID, outcome)
		}
	}
	route := func(pattern string, handler http.Handler) http.Handler {
		mux := http.NewServeMux()
		mux.Handle(pattern, handler)
		return mux
	}
	tasksAt := func(prefix string) http.Handler {
		return route(prefix+"/tasks/", http.StripPrefix(prefix, a2asrv.NewRESTHandler((&agent{t: t}).handler())))
	}
	messages := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the probe sent a message") })
	for _, test := range []struct {
		name, binding string
		server        http.Handler
		want          wire.Health
	}{
		{"agent that dislikes the id", card.BindingJSONRPC, rpc(""), wire.HealthReachable},
		{"stateless MCP server", card.BindingJSONRPC, rpc(`"result":{"serverInfo":{"name":"tools"}}`), wire.HealthNotA2A},
		{"no route for the tenant", card.BindingHTTPJSON, tasksAt("/a2a"), wire.HealthReachable},
		{"tenant before the prefix", card.BindingHTTPJSON, tasksAt("/acme/a2a"), wire.HealthReachable},
		{"messages and no tasks", card.BindingHTTPJSON, route("POST /a2a/acme/message:send", messages), wire.HealthReachable},
		{"an agent at another path", card.BindingHTTPJSON, tasksAt("/other"), wire.HealthNotA2A},
	} {
		network, client := start(t)
		network.SetFallback(test.server)
		endpoint := card.Interface{URL: "https://agent.test/a2a", Binding: test.binding, ProtocolVersion: "1.0", Tenant: "acme"}
		if got := probe.Endpoint(t.Context(), client, endpoint, bearer, false); got.Health != test.want || got.AuthNotEnforced {
			t.Errorf("%s: got %+v, want %s", test.name, got, test.want)
		}
	}
}

func TestOptionalAuthenticationIsNotReportedAsUnenforced(t *testing.T) {
	network, client := start(t)
	endpoint := card.Interface{Binding: card.BindingJSONRPC, ProtocolVersion: "1.0"}
	endpoint.URL = serve(t, network, endpoint, (&agent{t: t}).handler())
	optional := card.Auth{Requirements: []card.Requirement{bearer.Requirements[0], {}}}
	if got := probe.Endpoint(t.Context(), client, endpoint, optional, false); got.Health != wire.HealthReachable || got.AuthNotEnforced {
		t.Errorf("got %+v", got)
	}
}
