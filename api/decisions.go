package api

import (
	"context"

	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/client/wire"
)

func (s *server) ApproveAgent(ctx context.Context, request rest.ApproveAgentRequestObject) (rest.ApproveAgentResponseObject, error) {
	body := request.Body
	agent, err := s.Registry.Decide(ctx, callerOf(ctx), request.ID, wire.Decision{Action: wire.ActionApprove, Revision: body.Revision, SHA256: body.SHA256, Reason: body.Reason})
	return rest.ApproveAgent200JSONResponse(agent), err
}

func (s *server) RejectAgent(ctx context.Context, request rest.RejectAgentRequestObject) (rest.RejectAgentResponseObject, error) {
	body := request.Body
	agent, err := s.Registry.Decide(ctx, callerOf(ctx), request.ID, wire.Decision{Action: wire.ActionReject, Revision: body.Revision, SHA256: body.SHA256, Reason: body.Reason})
	return rest.RejectAgent200JSONResponse(agent), err
}

func (s *server) SuspendAgent(ctx context.Context, request rest.SuspendAgentRequestObject) (rest.SuspendAgentResponseObject, error) {
	body := request.Body
	agent, err := s.Registry.Decide(ctx, callerOf(ctx), request.ID, wire.Decision{Action: wire.ActionSuspend, Revision: body.Revision, Reason: body.Reason})
	return rest.SuspendAgent200JSONResponse(agent), err
}

func (s *server) RestoreAgent(ctx context.Context, request rest.RestoreAgentRequestObject) (rest.RestoreAgentResponseObject, error) {
	body := given(request.Body)
	agent, err := s.Registry.Decide(ctx, callerOf(ctx), request.ID, wire.Decision{Action: wire.ActionRestore, Revision: body.Revision, Reason: body.Reason})
	return rest.RestoreAgent200JSONResponse(agent), err
}

func (s *server) DelistAgent(ctx context.Context, request rest.DelistAgentRequestObject) (rest.DelistAgentResponseObject, error) {
	body := given(request.Body)
	agent, err := s.Registry.Decide(ctx, callerOf(ctx), request.ID, wire.Decision{Action: wire.ActionDelist, Revision: body.Revision, Reason: body.Reason})
	return rest.DelistAgent200JSONResponse(agent), err
}

func (s *server) RelistAgent(ctx context.Context, request rest.RelistAgentRequestObject) (rest.RelistAgentResponseObject, error) {
	body := given(request.Body)
	agent, err := s.Registry.Decide(ctx, callerOf(ctx), request.ID, wire.Decision{Action: wire.ActionRelist, Revision: body.Revision, Reason: body.Reason})
	return rest.RelistAgent200JSONResponse(agent), err
}

func (s *server) CurateAgent(ctx context.Context, request rest.CurateAgentRequestObject) (rest.CurateAgentResponseObject, error) {
	body := request.Body
	agent, err := s.Registry.Decide(ctx, callerOf(ctx), request.ID, wire.Decision{Action: wire.ActionCurate, Revision: body.Revision, Curation: *body})
	return rest.CurateAgent200JSONResponse(agent), err
}

func (s *server) DeleteAgent(ctx context.Context, request rest.DeleteAgentRequestObject) (rest.DeleteAgentResponseObject, error) {
	decision := wire.Decision{Action: wire.ActionDelete, Revision: request.Params.Revision, Reason: given(request.Params.Reason)}
	_, err := s.Registry.Decide(ctx, callerOf(ctx), request.ID, decision)
	return rest.DeleteAgent204Response{}, err
}
