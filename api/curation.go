package api

import (
	"context"

	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/client/wire"
)

func (s *server) ListReviews(ctx context.Context, request rest.ListReviewsRequestObject) (rest.ListReviewsResponseObject, error) {
	page, err := s.Registry.Reviews(ctx, callerOf(ctx), pageOf(request.Params.Limit, request.Params.Cursor))
	return rest.ListReviews200JSONResponse(page), err
}

func (s *server) GetWorklist(ctx context.Context, request rest.GetWorklistRequestObject) (rest.GetWorklistResponseObject, error) {
	page, err := s.Registry.Worklist(ctx, callerOf(ctx), request.List, pageOf(request.Params.Limit, request.Params.Cursor))
	return rest.GetWorklist200JSONResponse(page), err
}

func (s *server) ListBlocks(ctx context.Context, request rest.ListBlocksRequestObject) (rest.ListBlocksResponseObject, error) {
	page, err := s.Registry.Blocks(ctx, callerOf(ctx), given(request.Params.Cursor))
	return rest.ListBlocks200JSONResponse(page), err
}

func (s *server) BlockDomain(ctx context.Context, request rest.BlockDomainRequestObject) (rest.BlockDomainResponseObject, error) {
	return rest.BlockDomain204Response{}, s.Registry.Block(ctx, callerOf(ctx), request.Domain, request.Body.Reason, nil)
}

func (s *server) UnblockDomain(ctx context.Context, request rest.UnblockDomainRequestObject) (rest.UnblockDomainResponseObject, error) {
	return rest.UnblockDomain204Response{}, s.Registry.Unblock(ctx, callerOf(ctx), request.Domain, nil)
}

func (s *server) ListAudit(ctx context.Context, request rest.ListAuditRequestObject) (rest.ListAuditResponseObject, error) {
	page, err := s.Registry.Audit(ctx, callerOf(ctx), given(request.Params.Subject), pageOf(request.Params.Limit, request.Params.Cursor))
	return rest.ListAudit200JSONResponse(page), err
}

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
