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
