package api

import (
	"context"

	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/client/wire"
)

func (s *server) WhoAmI(ctx context.Context, _ rest.WhoAmIRequestObject) (rest.WhoAmIResponseObject, error) {
	caller := callerOf(ctx)
	identity := rest.WhoAmI200JSONResponse{Subject: caller.Subject, Role: caller.Role.String(), Groups: caller.Groups, Domain: caller.Domain, Warning: caller.Warning}
	if !caller.Authenticated() {
		return identity, s.Registry.Authorize(caller)
	}
	if !caller.Expires.IsZero() {
		identity.ExpiresAt = &caller.Expires
	}
	return identity, nil
}

func (s *server) ListTokens(ctx context.Context, _ rest.ListTokensRequestObject) (rest.ListTokensResponseObject, error) {
	tokens, err := s.Registry.Auth.Tokens(ctx, callerOf(ctx))
	return rest.ListTokens200JSONResponse{Tokens: tokens}, err
}

func (s *server) CreateToken(ctx context.Context, request rest.CreateTokenRequestObject) (rest.CreateTokenResponseObject, error) {
	token, err := s.Registry.Auth.CreateToken(ctx, callerOf(ctx), *request.Body)
	return rest.CreateToken201JSONResponse(token), err
}

func (s *server) RevokeToken(ctx context.Context, request rest.RevokeTokenRequestObject) (rest.RevokeTokenResponseObject, error) {
	return rest.RevokeToken204Response{}, s.Registry.Auth.RevokeToken(ctx, callerOf(ctx), request.Name)
}

func (s *server) ListTrustedKeys(ctx context.Context, request rest.ListTrustedKeysRequestObject) (rest.ListTrustedKeysResponseObject, error) {
	page, err := s.Registry.TrustedKeys(ctx, callerOf(ctx), given(request.Params.Cursor))
	return rest.ListTrustedKeys200JSONResponse(page), err
}

func (s *server) TrustKeys(ctx context.Context, request rest.TrustKeysRequestObject) (rest.TrustKeysResponseObject, error) {
	keys, err := s.Registry.Trust(ctx, callerOf(ctx), wire.TrustedKeys{Domain: request.Domain, KeySet: request.Body.KeySet, Required: request.Body.Required})
	return rest.TrustKeys200JSONResponse(keys), err
}

func (s *server) DistrustKeys(ctx context.Context, request rest.DistrustKeysRequestObject) (rest.DistrustKeysResponseObject, error) {
	return rest.DistrustKeys204Response{}, s.Registry.Distrust(ctx, callerOf(ctx), request.Domain)
}
