package api

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/registry"
)

func (s *server) Register(ctx context.Context, request rest.RegisterRequestObject) (rest.RegisterResponseObject, error) {
	result, err := s.Registry.Register(ctx, callerOf(ctx), *request.Body)
	if result.Created {
		return rest.Register201JSONResponse(result), err
	}
	return rest.Register200JSONResponse(result), err
}

func (s *server) Check(ctx context.Context, request rest.CheckRequestObject) (rest.CheckResponseObject, error) {
	body := request.Body
	pasted, err := fileIn("card", jsontext.Value(body.Card))
	if err != nil {
		return nil, err
	}
	keySet, err := fileIn("jwks", jsontext.Value(body.JWKS))
	if err != nil {
		return nil, err
	}
	report, err := s.Registry.Check(ctx, callerOf(ctx), registry.CheckRequest{URL: body.URL, Card: pasted, Host: body.Host, KeySet: keySet})
	return rest.Check200JSONResponse(report), err
}

func (s *server) GetStatus(ctx context.Context, request rest.GetStatusRequestObject) (rest.GetStatusResponseObject, error) {
	status, err := s.Registry.Status(ctx, callerOf(ctx), request.ID)
	return rest.GetStatus200JSONResponse(status), err
}

func (s *server) RefreshAgent(ctx context.Context, request rest.RefreshAgentRequestObject) (rest.RefreshAgentResponseObject, error) {
	agent, err := s.Registry.Refresh(ctx, callerOf(ctx), request.ID)
	return rest.RefreshAgent200JSONResponse(agent), err
}
