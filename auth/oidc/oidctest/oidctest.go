// Package oidctest runs an OpenID Connect issuer on loopback, for tests.
package oidctest

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/oauth2"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/internal/expect"
)

// The one client that an Issuer knows, and the audience of its bearer tokens.
const (
	ClientID     = "agentdex-catalogue"
	ClientSecret = "the-client-secret-of-this-test"
	Audience     = "agentdex-api"
)

// Claims say what a token is to hold.
type Claims struct {
	Subject string
	// Audience is by default Audience in a bearer token, and ClientID in an ID token.
	Audience string
	Groups   []string
	// Expires is an hour from now by default.
	Expires time.Time
	// Other holds further claims, and replaces those above.
	Other map[string]any
}

// Issuer serves discovery, a key set and the authorization-code flow, over plain HTTP.
type Issuer struct {
	// URL is the issuer's identifier and address.
	URL string

	t      testing.TB
	server *httptest.Server
	routes http.ServeMux

	mu     sync.Mutex
	key    jose.JSONWebKey
	person *Claims
	grants map[string]grant
	// cacheControl goes with the key set. outage, unless it is 0, is the status of every answer.
	cacheControl string
	outage       int
	requests     int
}

type grant struct {
	person                        Claims
	challenge, nonce, redirectURL string
}

// New starts an issuer with a key of its own, until the test ends.
func New(t testing.TB) *Issuer {
	t.Helper()
	i := &Issuer{t: t, grants: map[string]grant{}}
	i.ReplaceKey()
	i.routes.HandleFunc("GET /.well-known/openid-configuration", i.describe)
	i.routes.HandleFunc("GET /keys", i.serveKeys)
	i.routes.HandleFunc("GET /authorize", i.authorize)
	i.routes.HandleFunc("POST /token", i.exchange)
	i.server = httptest.NewUnstartedServer(i)
	i.URL = "http://" + i.server.Listener.Addr().String()
	i.server.Start()
	t.Cleanup(i.Close)
	return i
}

// Close takes the issuer down.
func (i *Issuer) Close() { i.server.Close() }

// ReplaceKey withdraws the issuer's key, and signs with a new one from now on.
func (i *Issuer) ReplaceKey() {
	key := expect.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	i.mu.Lock()
	defer i.mu.Unlock()
	i.key = jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(jose.ES256), Use: "sig"}
}

// SetCacheControl sets that header of the key set.
func (i *Issuer) SetCacheControl(value string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.cacheControl = value
}

// SetOutage makes every request get a status, until it is called with 0.
func (i *Issuer) SetOutage(status int) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.outage = status
}

// Requests counts all that the issuer has had.
func (i *Issuer) Requests() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.requests
}

// ServeHTTP answers without a socket, which a test with a simulated clock needs.
func (i *Issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	i.requests++
	outage := i.outage
	i.mu.Unlock()
	if outage != 0 {
		w.WriteHeader(outage)
		return
	}
	i.routes.ServeHTTP(w, r)
}

func (i *Issuer) serveKeys(w http.ResponseWriter, _ *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.cacheControl != "" {
		w.Header().Set("Cache-Control", i.cacheControl)
	}
	// A real set can hold keys of types that its reader does not know.
	answer(w, http.StatusOK, map[string][]any{"keys": {map[string]string{"kty": "unheard-of"}, i.key.Public()}})
}

// Config is what a registry needs to accept this issuer's bearer tokens and sign-ins.
func (i *Issuer) Config(roles map[string]auth.Role) oidc.Config {
	return oidc.Config{Issuer: i.URL, Audience: Audience, ClientID: ClientID, ClientSecret: ClientSecret, Roles: roles, Client: i.server.Client()}
}

// Token mints a bearer JWT.
func (i *Issuer) Token(claims Claims) string {
	return i.mint(claims, Audience, "")
}

// SignInAs says who is at the browser. Until it is called, the issuer sends browsers back with access_denied.
func (i *Issuer) SignInAs(person Claims) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.person = &person
}

// Visit does what a browser does with a sign-in URL, and returns the address that the issuer sends it back to.
func (i *Issuer) Visit(signInURL string) *url.URL {
	i.t.Helper()
	recorded := httptest.NewRecorder()
	i.ServeHTTP(recorded, httptest.NewRequestWithContext(i.t.Context(), http.MethodGet, signInURL, nil))
	back, err := url.Parse(recorded.Header().Get("Location"))
	if err != nil || recorded.Code != http.StatusFound {
		i.t.Fatalf("the issuer answered %s with %d: %s", signInURL, recorded.Code, recorded.Body)
	}
	return back
}

func (i *Issuer) mint(claims Claims, audience, nonce string) string {
	payload := map[string]any{
		"iss": i.URL, "sub": claims.Subject, "aud": cmp.Or(claims.Audience, audience),
		"iat": time.Now().Unix(), "exp": cmp.Or(claims.Expires, time.Now().Add(time.Hour)).Unix(),
	}
	if claims.Groups != nil {
		payload["groups"] = claims.Groups
	}
	if nonce != "" {
		payload["nonce"] = nonce
	}
	maps.Copy(payload, claims.Other)
	i.mu.Lock()
	defer i.mu.Unlock()
	signer := expect.Must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: i.key}, nil))
	return expect.Must(jwt.Signed(signer).Claims(payload).Serialize())
}

func (i *Issuer) describe(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, map[string]any{
		"issuer": i.URL, "jwks_uri": i.URL + "/keys", "authorization_endpoint": i.URL + "/authorize", "token_endpoint": i.URL + "/token",
		"response_types_supported": []string{"code"}, "subject_types_supported": []string{"public"},
		"id_token_signing_alg_values_supported": []jose.SignatureAlgorithm{jose.ES256}, "code_challenge_methods_supported": []string{"S256"},
	})
}

func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	back, err := url.Parse(asked.Get("redirect_uri"))
	if err != nil || !back.IsAbs() || asked.Get("client_id") != ClientID || asked.Get("response_type") != "code" ||
		asked.Get("code_challenge_method") != "S256" || asked.Get("code_challenge") == "" || asked.Get("nonce") == "" {
		http.Error(w, "a sign-in needs the known client, an absolute redirect_uri, response_type=code, an S256 challenge and a nonce", http.StatusBadRequest)
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	query := back.Query()
	query.Set("state", asked.Get("state"))
	if i.person == nil {
		query.Set("error", "access_denied")
	} else {
		code := rand.Text()
		i.grants[code] = grant{person: *i.person, challenge: asked.Get("code_challenge"), nonce: asked.Get("nonce"), redirectURL: asked.Get("redirect_uri")}
		query.Set("code", code)
	}
	back.RawQuery = query.Encode()
	http.Redirect(w, r, back.String(), http.StatusFound)
}

func (i *Issuer) exchange(w http.ResponseWriter, r *http.Request) {
	id, secret, basic := r.BasicAuth()
	if !basic {
		id, secret = r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	}
	if id != ClientID || secret != ClientSecret {
		answer(w, http.StatusUnauthorized, map[string]string{"error": "invalid_client"})
		return
	}
	code := r.PostFormValue("code")
	i.mu.Lock()
	granted, known := i.grants[code]
	delete(i.grants, code)
	i.mu.Unlock()
	if !known || granted.redirectURL != r.PostFormValue("redirect_uri") || granted.challenge != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) {
		answer(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	answer(w, http.StatusOK, map[string]string{"token_type": "Bearer", "access_token": rand.Text(), "id_token": i.mint(granted.person, ClientID, granted.nonce)})
}

func answer(w http.ResponseWriter, status int, document any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(document) // The client has hung up.
}
