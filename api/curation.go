package api

import (
	"context"

	"github.com/agentdex-project/agentdex/api/rest"
)

func (s *server) ListReviews(ctx context.Context, request rest.ListReviewsRequestObject) (rest.ListReviewsResponseObject, error) {
	page, err := s.Registry.Reviews(ctx, callerOf(ctx), pageOf(request.Params.Limit, request.Params.Cursor))
	return rest.ListReviews200JSONResponse(page), err
}

func (s *server) GetWorklist(ctx context.Context, request rest.GetWorklistRequestObject) (rest.GetWorklistResponseObject, error) {
	page, err := s.Registry.Worklist(ctx, callerOf(ctx), request.List, pageOf(request.Params.Limit, request.Params.Cursor))
	return rest.GetWorklist200JSONResponse(page), err
}

func (s *server) ApproveAgent(ctx context.Context, request rest.ApproveAgentRequestObject) (rest.ApproveAgentResponseObject, error) {
	agent, err := s.Registry.Approve(ctx, callerOf(ctx), request.ID, request.Body.SHA256, request.Body.Reason)
	return rest.ApproveAgent200JSONResponse(agent), err
}

func (s *server) RejectAgent(ctx context.Context, request rest.RejectAgentRequestObject) (rest.RejectAgentResponseObject, error) {
	agent, err := s.Registry.Reject(ctx, callerOf(ctx), request.ID, request.Body.SHA256, request.Body.Reason)
	return rest.RejectAgent200JSONResponse(agent), err
}

func (s *server) SuspendAgent(ctx context.Context, request rest.SuspendAgentRequestObject) (rest.SuspendAgentResponseObject, error) {
	agent, err := s.Registry.Suspend(ctx, callerOf(ctx), request.ID, request.Body.Reason)
	return rest.SuspendAgent200JSONResponse(agent), err
}

func (s *server) RestoreAgent(ctx context.Context, request rest.RestoreAgentRequestObject) (rest.RestoreAgentResponseObject, error) {
	agent, err := s.Registry.Restore(ctx, callerOf(ctx), request.ID, given(request.Body).Reason)
	return rest.RestoreAgent200JSONResponse(agent), err
}

func (s *server) CurateAgent(ctx context.Context, request rest.CurateAgentRequestObject) (rest.CurateAgentResponseObject, error) {
	agent, err := s.Registry.Curate(ctx, callerOf(ctx), request.ID, *request.Body)
	return rest.CurateAgent200JSONResponse(agent), err
}

func (s *server) DeleteAgent(ctx context.Context, request rest.DeleteAgentRequestObject) (rest.DeleteAgentResponseObject, error) {
	return rest.DeleteAgent204Response{}, s.Registry.Delete(ctx, callerOf(ctx), request.ID, given(request.Params.Reason))
}

func (s *server) ListBlocks(ctx context.Context, request rest.ListBlocksRequestObject) (rest.ListBlocksResponseObject, error) {
	page, err := s.Registry.Blocks(ctx, callerOf(ctx), given(request.Params.Cursor))
	return rest.ListBlocks200JSONResponse(page), err
}

func (s *server) BlockDomain(ctx context.Context, request rest.BlockDomainRequestObject) (rest.BlockDomainResponseObject, error) {
	return rest.BlockDomain204Response{}, s.Registry.Block(ctx, callerOf(ctx), request.Domain, request.Body.Reason)
}

func (s *server) UnblockDomain(ctx context.Context, request rest.UnblockDomainRequestObject) (rest.UnblockDomainResponseObject, error) {
	return rest.UnblockDomain204Response{}, s.Registry.Unblock(ctx, callerOf(ctx), request.Domain)
}

func (s *server) ListAudit(ctx context.Context, request rest.ListAuditRequestObject) (rest.ListAuditResponseObject, error) {
	page, err := s.Registry.Audit(ctx, callerOf(ctx), given(request.Params.Subject), pageOf(request.Params.Limit, request.Params.Cursor))
	return rest.ListAudit200JSONResponse(page), err
}
