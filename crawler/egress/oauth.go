package egress

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/agentdex-project/agentdex/client/wire"
)

const maxCachedTokens = 4096

// tokenCache is keyed by a hash of the whole client, so knowing a client's id does not borrow its token.
type tokenCache = lru.Cache[[sha256.Size]byte, *oauth2.Token]

// followWithToken sends a cached token, and asks for a new one when there is none or it is refused.
func (c *Client) followWithToken(ctx context.Context, request Request, target *url.URL, id identity) (*Response, error) {
	client := request.Credentials.OAuth
	key := sha256.Sum256(fmt.Appendf(nil, "%t %q %q %q %q", request.Private, client.TokenURL, client.ClientID, client.ClientSecret, client.Scopes))
	send := func(token *oauth2.Token) (*Response, error) {
		id.header.Set("Authorization", "Bearer "+token.AccessToken)
		return c.follow(ctx, request, target, id)
	}
	if token, ok := c.tokens.Get(key); ok && token.Valid() {
		if response, err := send(token); err != nil || response.Status != http.StatusUnauthorized {
			return response, err
		}
		c.tokens.Remove(key)
	}
	token, failure := c.requestToken(ctx, client, request.Private)
	if failure != nil {
		return nil, failure
	}
	c.tokens.Add(key, token)
	return send(token)
}

func (c *Client) requestToken(ctx context.Context, client *wire.OAuthCredential, private bool) (*oauth2.Token, *Error) {
	// The library tries HTTP Basic, then the form body: one timeout covers both.
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	ctx = context.WithValue(ctx, oauth2.HTTPClient, c.HTTPClient(private))
	config := clientcredentials.Config{TokenURL: client.TokenURL, ClientID: client.ClientID, ClientSecret: client.ClientSecret, Scopes: client.Scopes}
	token, err := config.Token(ctx)
	if err == nil && !strings.Contains(token.AccessToken, " ") && httpguts.ValidHeaderFieldValue(token.AccessToken) {
		return token, nil
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Message = "The OAuth token request failed. " + failure.Message
		return nil, failure
	}
	return nil, tokenRefusal(err).at(placeOf(client.TokenURL))
}

// tokenErrorCodes are those of RFC 6749, section 5.2. Any other text from the server might echo the secret.
var tokenErrorCodes = []string{"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope"}

func tokenRefusal(err error) *Error {
	message := "the OAuth server gave no usable token"
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		message += fmt.Sprintf(": HTTP %d", refusal.Response.StatusCode)
		if slices.Contains(tokenErrorCodes, refusal.ErrorCode) {
			message += ", " + refusal.ErrorCode
		}
	}
	return &Error{Code: "oauth-token-refused", Message: message,
		Remedy: "Check the client id, the secret and the scopes, and that the token URL answers without a redirect."}
}
