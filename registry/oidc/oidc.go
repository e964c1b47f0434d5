// Package oidc turns the tokens of an OpenID Connect issuer into callers of the registry.
package oidc

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/agentdex-project/agentdex/registry"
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
	// GroupsClaim is "groups" by default.
	GroupsClaim string
	// Roles maps a group to a role. The group "*" is everyone whom the issuer knows.
	Roles map[string]registry.Role
	// Client makes the requests to the issuer, and may be nil.
	Client *http.Client
}

// Issuer verifies the tokens of one issuer. It asks for the issuer's metadata
// at first use, so the registry starts while the issuer is down.
type Issuer struct {
	config Config

	mu       sync.Mutex
	provider *gooidc.Provider
	// failure answers for the issuer until retryAt, so that requests do not queue for one that is down.
	failure error
	retryAt time.Time
}

const (
	rediscoverAfter = 5 * time.Second
	requestTimeout  = 10 * time.Second
)

// New returns an Issuer.
func New(config Config) (*Issuer, error) {
	config.Audience, config.GroupsClaim = cmp.Or(config.Audience, config.ClientID), cmp.Or(config.GroupsClaim, "groups")
	if config.Audience == "" {
		return nil, errors.New("an OIDC issuer needs --oidc-audience or --oidc-client-id, so that tokens meant for others are refused")
	}
	config.Client = cmp.Or(config.Client, &http.Client{Timeout: requestTimeout})
	return &Issuer{config: config}, nil
}

func (i *Issuer) discover(ctx context.Context) (*gooidc.Provider, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.provider == nil && time.Now().After(i.retryAt) {
		// The provider keeps this context for its key set, so it must outlive the request.
		i.provider, i.failure = gooidc.NewProvider(gooidc.ClientContext(context.WithoutCancel(ctx), i.config.Client), i.config.Issuer)
		i.retryAt = time.Now().Add(rediscoverAfter)
	}
	if i.failure != nil {
		return nil, registry.Errorf(registry.Unavailable, "the OIDC issuer cannot be used: %v", i.failure)
	}
	return i.provider, nil
}

// Identify returns the caller that a bearer JWT stands for.
func (i *Issuer) Identify(ctx context.Context, jwt string) (registry.Caller, error) {
	token, err := i.verify(ctx, jwt, i.config.Audience)
	if err != nil {
		return registry.Caller{}, err
	}
	caller, err := i.caller(token)
	caller.Expires = token.Expiry
	return caller, err
}

func (i *Issuer) verify(ctx context.Context, jwt, audience string) (*gooidc.IDToken, error) {
	provider, err := i.discover(ctx)
	if err != nil {
		return nil, err
	}
	token, err := provider.Verifier(&gooidc.Config{ClientID: audience}).Verify(ctx, jwt)
	if err != nil {
		return nil, registry.Errorf(registry.Unauthenticated, "the token is not accepted: %v", err)
	}
	return token, nil
}

func (i *Issuer) caller(token *gooidc.IDToken) (registry.Caller, error) {
	var claims map[string]json.RawMessage
	if err := token.Claims(&claims); err != nil || token.Subject == "" {
		return registry.Caller{}, registry.Errorf(registry.Unauthenticated, "the token names no subject")
	}
	caller := registry.Caller{Subject: "oidc:" + token.Subject, Groups: groupsOf(claims[i.config.GroupsClaim]), Role: i.config.Roles["*"]}
	for _, group := range caller.Groups {
		caller.Role = max(caller.Role, i.config.Roles[group])
	}
	return caller, nil
}

// groupsOf reads a list, or the bare string that some issuers send for one group.
func groupsOf(claim json.RawMessage) []string {
	var (
		groups []string
		single string
	)
	if json.Unmarshal(claim, &groups) != nil && json.Unmarshal(claim, &single) == nil {
		groups = []string{single}
	}
	return slices.DeleteFunc(groups, func(group string) bool { return group == "" })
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
	provider, err := i.discover(ctx)
	if err != nil {
		return nil, err
	}
	return &oauth2.Config{
		ClientID: i.config.ClientID, ClientSecret: i.config.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: redirectURL,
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
func (i *Issuer) FinishSignIn(ctx context.Context, login Login, redirectURL, state, code string) (registry.Caller, error) {
	failed := func(cause string) (registry.Caller, error) {
		return registry.Caller{}, registry.Errorf(registry.Unauthenticated, "the sign-in failed, because %s; begin it again", cause)
	}
	if login.State == "" || subtle.ConstantTimeCompare([]byte(login.State), []byte(state)) != 1 {
		return failed("it was not begun in this browser")
	}
	client, err := i.client(ctx, redirectURL)
	if err != nil {
		return registry.Caller{}, err
	}
	granted, err := client.Exchange(gooidc.ClientContext(ctx, i.config.Client), code, oauth2.VerifierOption(login.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return failed(fmt.Sprintf("the issuer refused the code (%s)", cmp.Or(refusal.ErrorCode, refusal.Response.Status)))
	} else if err != nil {
		return failed("the issuer did not answer")
	}
	jwt, _ := granted.Extra("id_token").(string)
	token, err := i.verify(ctx, jwt, i.config.ClientID)
	if err != nil {
		return registry.Caller{}, err
	}
	if token.Nonce != login.Nonce {
		return failed("the issuer answered another one")
	}
	return i.caller(token)
}
