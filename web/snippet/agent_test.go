package snippet

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	grpcv0 "github.com/a2aproject/a2a-go/v2/a2agrpc/v0"
	grpcv1 "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"google.golang.org/grpc"

	"github.com/agentdex-project/agentdex/card"
)

const (
	// awkward would end a literal, or run a command, in each language that failed to quote it.
	awkward   = `it's "$(echo ran)" ` + "`echo ran` ${HOME}" + ` \' \" \u0041 """ !! </script> 안녕 "messageId": "x`
	theSecret = "s3cret"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scenario is an agent that answers only calls that meet its demand.
type scenario struct {
	name     string
	endpoint card.Interface
	schemes  []card.Scheme
	demand   func(*http.Request) bool
}

func hasHeader(name, value string) func(*http.Request) bool {
	return func(r *http.Request) bool { return r.Header.Get(name) == value }
}

func hasCertificate(r *http.Request) bool { return len(r.TLS.PeerCertificates) > 0 }

const oddHeader = "X-Key-'$HOME`!"

var scenarios = []scenario{
	{"JSON-RPC with a tenant and OAuth", card.Interface{URL: "/rpc/it's/$(id)", Binding: "JSONRPC", ProtocolVersion: "1.0", Tenant: awkward},
		[]card.Scheme{{Name: "oauth", Type: card.AuthOAuth2}}, hasHeader("Authorization", "Bearer "+theSecret)},
	{"JSON-RPC 0.3 with a header key and Basic", card.Interface{URL: "/old-rpc", Binding: "JSONRPC", ProtocolVersion: "0.3"},
		[]card.Scheme{{Name: "key", Type: card.AuthAPIKey, In: "header", Parameter: oddHeader}, {Name: "basic", Type: card.AuthHTTP, HTTPScheme: "basic"}},
		func(r *http.Request) bool {
			return hasHeader(oddHeader, theSecret)(r) && hasHeader("Authorization", "Basic "+theSecret)(r)
		}},
	{"REST with a tenant and a query key", card.Interface{URL: "/rest/", Binding: "HTTP+JSON", ProtocolVersion: "1.0", Tenant: "acme"},
		[]card.Scheme{{Name: "key", Type: card.AuthAPIKey, In: "query", Parameter: "@key 'x'"}},
		func(r *http.Request) bool { return r.URL.Query().Get("@key 'x'") == theSecret }},
	{"REST 0.3 with a cookie", card.Interface{URL: "/old-rest", Binding: "HTTP+JSON", ProtocolVersion: "0.3"},
		[]card.Scheme{{Name: "key", Type: card.AuthAPIKey, In: "cookie", Parameter: "sid"}}, hasHeader("Cookie", "sid="+theSecret)},
	{"JSON-RPC with a certificate", card.Interface{URL: "/rpc/", Binding: "JSONRPC", ProtocolVersion: "1.0"},
		[]card.Scheme{{Name: "cert", Type: card.AuthMTLS}}, hasCertificate},
	{"gRPC with a tenant and a certificate", card.Interface{Binding: "GRPC", ProtocolVersion: "1.0", Tenant: "acme"},
		[]card.Scheme{{Name: "cert", Type: card.AuthMTLS}}, hasCertificate},
	{"gRPC 0.3 with a bearer token", card.Interface{Binding: "GRPC", ProtocolVersion: "0.3"},
		[]card.Scheme{{Name: "jwt", Type: card.AuthHTTP, HTTPScheme: "bearer"}}, hasHeader("Authorization", "Bearer "+theSecret)},
}

func cardWith(example string, schemes ...card.Scheme) card.Card {
	var all card.Requirement
	for _, scheme := range schemes {
		all.AllOf = append(all.AllOf, card.SchemeUse{Scheme: scheme.Name})
	}
	return card.Card{Skills: []card.Skill{{Examples: []string{example}}}, Auth: card.Auth{Schemes: schemes, Requirements: []card.Requirement{all}}}
}

// serve starts a real a2a-go agent, which says "heard-it-all" only where the text, the tenant and the extension arrived.
func (s scenario) serve(t *testing.T) *httptest.Server {
	agent := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(func(_ context.Context, call *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
		reply := "heard-it-all"
		if text := call.Message.Parts[0].Text(); text != awkward || call.Tenant != s.endpoint.Tenant {
			reply = "misheard " + text + " for the tenant " + call.Tenant
		}
		return func(yield func(a2a.Event, error) bool) {
			yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart(reply)), nil)
		}
	}))
	rpc, mux := grpc.NewServer(), http.NewServeMux()
	grpcv1.NewHandler(agent).RegisterWith(rpc)
	grpcv0.NewHandler(agent).RegisterWith(rpc)
	mux.Handle("/", rpc)
	mux.Handle("/rpc/", a2asrv.NewJSONRPCHandler(agent))
	mux.Handle("/old-rpc", a2av0.NewJSONRPCHandler(agent))
	mux.Handle("/rest/", a2asrv.NewTenantRESTHandler("/rest/{*}", agent))
	mux.Handle("/old-rest/", http.StripPrefix("/old-rest", a2av0.NewRESTHandler(agent)))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.demand(r) || r.Header.Get("A2A-Extensions")+r.Header.Get("X-A2A-Extensions") != theExtension {
			t.Logf("refused %s with %v", r.URL, r.Header)
			http.Error(w, "credentials or the extension are missing", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	server.EnableHTTP2, server.TLS = true, &tls.Config{ClientAuth: tls.RequestClientCert}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

const theExtension = "https://extensions.example/it's/v1"

// run writes a language's snippet to a file, runs a command on it, and expects the agent's answer.
func (s scenario) run(t *testing.T, language, file string, command ...string) {
	server, agent, endpoint := s.serve(t), cardWith(awkward, s.schemes...), s.endpoint
	agent.Capabilities.Extensions = []card.Extension{{URI: theExtension, Required: true}, {URI: "urn:optional"}}
	endpoint.URL = server.URL + endpoint.URL
	set := must(For(agent, endpoint))
	code := set.code(language)

	folder := t.TempDir()
	certificate, key := filepath.Join(folder, "cert.pem"), filepath.Join(folder, "key.pem")
	for path, content := range map[string][]byte{
		file:        []byte(code),
		certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		key:         pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey))}),
	} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	process := exec.CommandContext(t.Context(), command[0], append(command[1:], file)...)
	process.Env = append(os.Environ(), "GOPROXY=off", "NO_PROXY=*", "no_proxy=*")
	for _, variable := range set.Variables {
		process.Env = append(process.Env, variable.Name+"="+theSecret)
	}
	process.Env = append(process.Env, "A2A_CERT_FILE="+certificate, "A2A_KEY_FILE="+key,
		"CURL_CA_BUNDLE="+certificate, "NODE_EXTRA_CA_CERTS="+certificate)
	if output, err := process.CombinedOutput(); err != nil || !strings.Contains(string(output), "heard-it-all") {
		t.Fatalf("%v\n%s\nfrom:\n%s", err, output, code)
	}
}

func (s Set) code(language string) string {
	return s.Snippets[slices.IndexFunc(s.Snippets, func(snippet Snippet) bool { return snippet.Language == language })].Code
}
