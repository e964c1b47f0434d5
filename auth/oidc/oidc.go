// Package oidc turns the tokens of an OpenID Connect issuer into callers of the registry.
package oidc

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/oauth2"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// Config names an issuer, and says what its groups may do.
type Config struct {
	Issuer string
	// Audience is what bearer tokens must be meant for; by default ClientID.
	Audience string
	// ClientID and ClientSecret are for signing in to the catalogue, and may be empty.
	ClientID, ClientSecret string
	// Scopes are asked for at sign-in, beside openid.
	Scopes []string
	// GroupsClaim is a claim's name or a path with dots, and "groups" by default.
	GroupsClaim string
	// Roles maps a group to a role. The group "*" is everyone whom the issuer knows.
	Roles map[string]auth.Role
	// Client makes the requests to the issuer, and may be nil.
	Client *http.Client
}

// Issuer verifies the tokens of one issuer. It asks for the issuer's metadata
// at first use, so the registry starts while the issuer is down.
type Issuer struct {
	config Config
	keys   *keyCache
	// reported holds the subjects whose missing groups the log has named.
	reported *lru.Cache[string, struct{}]
}

const (
	requestTimeout = 10 * time.Second
	maxReported    = 10_000
)

// algorithms are those with a public key, so that no published key can be used to sign.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// New returns an Issuer.
func New(config Config) (*Issuer, error) {
	config.Audience = cmp.Or(config.Audience, config.ClientID)
	config.GroupsClaim = cmp.Or(config.GroupsClaim, "groups")
	if config.Audience == "" {
		return nil, errors.New("an OIDC issuer needs --oidc-audience or --oidc-client-id, so that tokens meant for others are refused")
	}
	if role := config.Roles[everyone]; role > auth.Anonymous && isShared(config.Issuer) {
		return nil, fmt.Errorf("--oidc-role '*=%[1]s' would give that role to strangers, since anyone can get a token from %[2]s. "+
			"Name your own organisation instead, as in --oidc-groups-claim CLAIM --oidc-role acme=%[1]s: the claim is repository_owner for GitHub Actions, "+
			"namespace_path for GitLab CI and hd for Google. For Entra, use your own tenant's issuer", role, config.Issuer)
	}
	config.Client = cmp.Or(config.Client, &http.Client{Timeout: requestTimeout})
	reported, err := lru.New[string, struct{}](maxReported)
	return &Issuer{config: config, keys: &keyCache{issuer: config.Issuer, client: config.Client}, reported: reported}, err
}

// Identify returns the caller that a bearer JWT stands for.
func (i *Issuer) Identify(ctx context.Context, jwt string) (auth.Caller, error) {
	token, err := i.verify(ctx, jwt, i.config.Audience)
	if err != nil {
		return auth.Caller{}, err
	}
	caller, err := i.caller(token)
	caller.Expires = token.Expiry
	return caller, err
}

func (i *Issuer) verify(ctx context.Context, jwt, audience string) (*gooidc.IDToken, error) {
	signed, err := jose.ParseSignedCompact(jwt, algorithms)
	if err != nil {
		return nil, fault.Errorf(fault.Unauthenticated, "the token is not accepted: it is not a JWT with a public-key signature")
	}
	if err := i.keys.checkSignature(ctx, signed); err != nil {
		return nil, err
	}
	// The library checks the claims. Its own key set never expires, and hides why a signature could not be checked.
	claimsOnly := &gooidc.Config{ClientID: audience, SupportedSigningAlgs: []string{signed.Signatures[0].Header.Algorithm}}
	token, err := gooidc.NewVerifier(i.config.Issuer, checkedPayload(signed.UnsafePayloadWithoutVerification()), claimsOnly).Verify(ctx, jwt)
	if err != nil {
		return nil, fault.Errorf(fault.Unauthenticated, "the token is not accepted: %v", err)
	}
	return token, nil
}

// checkedPayload is the library's key set for one token, whose signature has been checked.
type checkedPayload []byte

func (p checkedPayload) VerifySignature(context.Context, string) ([]byte, error) { return p, nil }

func (i *Issuer) caller(token *gooidc.IDToken) (auth.Caller, error) {
	var all claims
	if err := token.Claims(&all); err != nil || token.Subject == "" {
		return auth.Caller{}, fault.Errorf(fault.Unauthenticated, "the token names no subject")
	}
	caller := auth.Caller{Subject: "oidc:" + token.Subject, Role: i.config.Roles[everyone]}
	caller.Groups, caller.Warning = i.groupsOf(caller.Subject, all)
	for _, group := range caller.Groups {
		caller.Role = max(caller.Role, i.config.Roles[group])
	}
	return caller, nil
}

// CanSignIn reports whether people can sign in to the catalogue through this issuer, which may be nil.
func (i *Issuer) CanSignIn() bool { return i != nil && i.config.ClientID != "" }

// Login is one sign-in under way. The browser keeps it, out of reach of scripts, until the issuer sends it back.
type Login struct{ State, Nonce, Verifier string }

// NewLogin begins a sign-in.
func NewLogin() Login {
	return Login{State: oauth2.GenerateVerifier(), Nonce: oauth2.GenerateVerifier(), Verifier: oauth2.GenerateVerifier()}
}

func (i *Issuer) client(ctx context.Context, redirectURL string) (*oauth2.Config, error) {
	known, err := i.keys.current(ctx)
	if err != nil {
		return nil, err
	}
	return &oauth2.Config{
		ClientID: i.config.ClientID, ClientSecret: i.config.ClientSecret, Endpoint: known.provider.Endpoint(), RedirectURL: redirectURL,
		Scopes: append([]string{gooidc.ScopeOpenID}, i.config.Scopes...),
	}, nil
}

// SignInURL returns where to send the browser, which comes back to redirectURL with a code and the state.
func (i *Issuer) SignInURL(ctx context.Context, login Login, redirectURL string) (string, error) {
	client, err := i.client(ctx, redirectURL)
	if err != nil {
		return "", err
	}
	return client.AuthCodeURL(login.State, gooidc.Nonce(login.Nonce), oauth2.S256ChallengeOption(login.Verifier)), nil
}

// FinishSignIn exchanges the code that the browser came back with for a caller.
func (i *Issuer) FinishSignIn(ctx context.Context, login Login, redirectURL, state, code string) (auth.Caller, error) {
	failed := func(cause string) (auth.Caller, error) {
		return auth.Caller{}, fault.Errorf(fault.Unauthenticated, "the sign-in failed, because %s; begin it again", cause)
	}
	if login.State == "" || subtle.ConstantTimeCompare([]byte(login.State), []byte(state)) != 1 {
		return failed("it was not begun in this browser")
	}
	client, err := i.client(ctx, redirectURL)
	if err != nil {
		return auth.Caller{}, err
	}
	exchanging, cancel := context.WithTimeout(gooidc.ClientContext(ctx, i.config.Client), requestTimeout)
	defer cancel()
	granted, err := client.Exchange(exchanging, code, oauth2.VerifierOption(login.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && !isOutage(refusal) {
		return failed(fmt.Sprintf("the issuer refused the code (%s)", cmp.Or(refusal.ErrorCode, refusal.Response.Status)))
	}
	if err != nil {
		slog.WarnContext(ctx, "cannot finish a sign-in at the OIDC issuer", "error", fmt.Sprintf("%.500v", err))
		return auth.Caller{}, errIssuerDown
	}
	jwt, _ := granted.Extra("id_token").(string)
	token, err := i.verify(ctx, jwt, i.config.ClientID)
	if err != nil {
		return auth.Caller{}, err
	}
	if token.Nonce != login.Nonce {
		return failed("the issuer answered another one")
	}
	return i.caller(token)
}

func isOutage(refusal *oauth2.RetrieveError) bool {
	status := refusal.Response.StatusCode
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || IsOutageCode(refusal.ErrorCode)
}

// IsOutageCode reports whether an OAuth error code blames the issuer itself.
func IsOutageCode(code string) bool {
	return code == "server_error" || code == "temporarily_unavailable"
}
