package api

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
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

func (s *server) StartProof(ctx context.Context, request rest.StartProofRequestObject) (rest.StartProofResponseObject, error) {
	challenge, err := s.Registry.Challenge(callerOf(ctx), request.Body.Domain, "")
	return rest.StartProof200JSONResponse(challenge), err
}

func (s *server) VerifyProof(ctx context.Context, request rest.VerifyProofRequestObject) (rest.VerifyProofResponseObject, error) {
	ownership, err := s.Registry.Prove(ctx, callerOf(ctx), request.Body.Domain, request.Body.Secret)
	return rest.VerifyProof200JSONResponse(ownership), err
}

func (s *server) MoveAgent(ctx context.Context, request rest.MoveAgentRequestObject) (rest.MoveAgentResponseObject, error) {
	targetOwner, err := s.identifyTarget(ctx, given(request.Params.TargetAuthorization))
	if explain.Is(err, fault.Unauthenticated) {
		return nil, fault.Errorf(fault.Unauthenticated, "Target-Authorization must be Bearer and a current token of the new domain's owner")
	}
	if err != nil {
		return nil, err
	}
	agent, err := s.Registry.Move(ctx, callerOf(ctx), targetOwner, request.ID, request.Body.URL, request.Body.Revision)
	return rest.MoveAgent200JSONResponse(agent), err
}

// identifyTarget reads a second token, under the same limit on failures as the first.
func (s *server) identifyTarget(ctx context.Context, authorization string) (auth.Caller, error) {
	bearer, err := gate.Bearer(authorization)
	if err != nil {
		return auth.Caller{}, err
	}
	request := callOf(ctx).Request()
	return s.Gate.IdentifyToken(ctx, request.RemoteAddr, request.Header, bearer)
}
