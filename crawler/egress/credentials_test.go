package egress_test

import (
	"bytes"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func clientCertificate(t *testing.T, network *simhost.Network) *wire.CertificateCredential {
	t.Helper()
	certificate, err := network.Issue(x509.Certificate{DNSNames: []string{"client.test"}})
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	must(t, err)
	return &wire.CertificateCredential{
		CertificatePEM: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})),
		KeyPEM:         string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
}

func oauthClient(secret string) *wire.OAuthCredential {
	return &wire.OAuthCredential{TokenURL: "https://login.test/token", ClientID: "me", ClientSecret: secret, Scopes: []string{"read"}}
}

// serveTokens issues token-1, token-2 and so on, and echoes a wrong secret back.
func serveTokens(network *simhost.Network) *atomic.Int32 {
	var issued atomic.Int32
	network.Host("login.test").Handle("/token", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if id, secret, _ := r.BasicAuth(); id != "me" || secret != "hunter2" || r.FormValue("scope") != "read" || r.FormValue("grant_type") != "client_credentials" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, secret+r.FormValue("client_secret"))
			return
		}
		fmt.Fprintf(w, `{"access_token":"token-%d","token_type":"Bearer","expires_in":3600}`, issued.Add(1))
	}))
	return &issued
}

var showCredentials = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, "%s|%s|%d", r.Header.Get("X-Key"), r.Header.Get("Authorization"), len(r.TLS.PeerCertificates))
})

func TestCredentialsGoToTheirOwnOriginAlone(t *testing.T) {
	network, client := start(t)
	serveTokens(network)
	credentials := &wire.Credentials{
		Header:      &wire.HeaderCredential{Name: "x-key", Value: "sesame"},
		OAuth:       oauthClient("hunter2"),
		Certificate: clientCertificate(t, network),
	}
	for _, name := range []string{"a.test", "sub.a.test", "b.test"} {
		network.Host(name).Handle("/show", showCredentials)
	}
	network.Host("b.test").Handle("/back", redirect(302, "https://a.test/show"))
	const everything, nothing = "sesame|Bearer token-1|1", "||0"
	for location, want := range map[string]string{
		"/show":                    everything,
		"https://A.test:443/show":  everything,
		"https://a.test:8443/show": nothing,
		"https://sub.a.test/show":  nothing,
		"https://b.test/show":      nothing,
		"https://b.test/back":      nothing,
	} {
		network.Host("a.test").Handle("/", redirect(307, location))
		if got := do(t, client, egress.Request{URL: "https://a.test/", Credentials: credentials}).Body; string(got) != want {
			t.Errorf("%s: got %s, want %s", location, got, want)
		}
		if got := do(t, client, egress.Request{URL: "https://a.test/show"}).Body; string(got) != nothing {
			t.Errorf("a later request without credentials showed %s", got)
		}
	}
}

func TestTokenIsCachedUntilItIsRefused(t *testing.T) {
	network, client := start(t)
	issued := serveTokens(network)
	request := egress.Request{URL: "https://a.test/", Credentials: &wire.Credentials{OAuth: oauthClient("hunter2")}}
	for _, valid := range []int32{1, 1, 2, 2} {
		network.Host("a.test").Handle("/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != fmt.Sprint("Bearer token-", valid) {
				w.WriteHeader(http.StatusUnauthorized)
			}
		}))
		if response := do(t, client, request); response.Status != 200 || issued.Load() != valid {
			t.Fatalf("got %d after %d tokens, want %d tokens", response.Status, issued.Load(), valid)
		}
	}
	request.Credentials = &wire.Credentials{OAuth: oauthClient("guessed")}
	_, err := client.Do(t.Context(), request)
	wantAbsent(t, wantError(t, err, "oauth-token-refused", "invalid_client").Message, "guessed")
}

func TestTokenRequestIsGuardedAndFollowsNoRedirect(t *testing.T) {
	network, client := start(t)
	network.Host("login.test").Handle("/token", redirect(307, "https://other.test/"))
	other, inside := network.Host("other.test"), network.Host("127.0.0.1")
	for tokenURL, code := range map[string]string{
		"https://login.test/token":  "oauth-token-refused",
		"http://login.test/token":   "plain-http",
		"https://" + network.Addr(): "private-address",
	} {
		oauth := oauthClient("hunter2")
		oauth.TokenURL = tokenURL
		_, err := client.Do(t.Context(), egress.Request{URL: "https://other.test/", Credentials: &wire.Credentials{OAuth: oauth}})
		wantError(t, err, code)
	}
	if len(other.Requests())+len(inside.Requests()) > 0 {
		t.Error("a request went astray")
	}
}

func TestSecretsAreNotPrinted(t *testing.T) {
	network, client := start(t)
	credentials := wire.Credentials{
		Header:      &wire.HeaderCredential{Name: "X-Key", Value: "hunter2"},
		OAuth:       oauthClient("hunter2"),
		Certificate: &wire.CertificateCredential{KeyPEM: "hunter2"},
	}
	var out bytes.Buffer
	for _, value := range []any{credentials, &credentials, credentials.Header, *credentials.OAuth, credentials.Certificate, egress.Request{Credentials: &credentials}} {
		fmt.Fprintf(&out, "%v %+[1]v %#[1]v %[1]s %[1]q\n", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "value", value)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "value", value)
	}
	network.Host("a.test").Handle("/", redirect(302, "https://missing.test/hunter2"))
	_, err := client.Do(t.Context(), egress.Request{URL: "https://a.test/", Credentials: &wire.Credentials{Header: credentials.Header}})
	wantAbsent(t, out.String()+wantError(t, err, "proxy-cannot-reach").Message, "hunter2")

	network.Host("missing.test")
	wantAbsent(t, do(t, client, egress.Request{URL: "https://a.test/", Credentials: &wire.Credentials{Header: credentials.Header}}).Route(), "hunter2")

	stored, err := json.Marshal(credentials)
	must(t, err)
	var restored wire.Credentials
	must(t, json.Unmarshal(stored, &restored))
	if !reflect.DeepEqual(restored, credentials) {
		t.Error("the credentials do not survive storage")
	}
}

func TestMalformedCredentialsAreRefusedWithoutBeingQuoted(t *testing.T) {
	_, client := start(t)
	for name, credentials := range map[string]wire.Credentials{
		"empty":           {},
		"name with colon": {Header: &wire.HeaderCredential{Name: "X-Key: hunter2", Value: "x"}},
		"two lines":       {Header: &wire.HeaderCredential{Name: "X-Key", Value: "hunter2\r\nX: y"}},
		"blank value":     {Header: &wire.HeaderCredential{Name: "X-Key", Value: "\u00a0"}},
		"reserved header": {Header: &wire.HeaderCredential{Name: "host", Value: "hunter2"}},
		"two tokens":      {Header: &wire.HeaderCredential{Name: "authorization", Value: "hunter2"}, OAuth: oauthClient("hunter2")},
		"no secret":       {OAuth: oauthClient("")},
		"password in URL": {OAuth: &wire.OAuthCredential{TokenURL: "https://me:hunter2@login.test", ClientID: "me", ClientSecret: "x"}},
		"not PEM":         {Certificate: &wire.CertificateCredential{CertificatePEM: "hunter2", KeyPEM: "hunter2"}},
	} {
		if egress.ValidateCredentials(credentials) == nil {
			t.Errorf("%s: accepted", name)
		}
		_, err := client.Do(t.Context(), egress.Request{URL: "https://a.test/", Credentials: &credentials})
		wantAbsent(t, wantError(t, err, "bad-credentials").Message, "hunter2")
	}
}
