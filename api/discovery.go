package api

import (
	"context"

	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/search"
)

func (s *server) Search(ctx context.Context, _ rest.SearchRequestObject) (rest.SearchResponseObject, error) {
	entered := callOf(ctx)
	query, err := search.ParseParameters(entered.query)
	if err != nil {
		return nil, err
	}
	query.Filter = entered.filter
	result, err := s.Registry.Search(entered.caller, query)
	return spliced(func(dst []byte) []byte {
		defer result.Release()
		return result.AppendJSON(dst)
	}), err
}

func (s *server) ListAgents(ctx context.Context, request rest.ListAgentsRequestObject) (rest.ListAgentsResponseObject, error) {
	list, err := s.Registry.List(ctx, callerOf(ctx), callOf(ctx).filter, pageOf(request.Params.Limit, request.Params.Cursor))
	return spliced(list.AppendJSON), err
}

func (s *server) ListCards(ctx context.Context, request rest.ListCardsRequestObject) (rest.ListCardsResponseObject, error) {
	cards, err := s.Registry.Cards(ctx, callerOf(ctx), callOf(ctx).filter, pageOf(request.Params.Limit, request.Params.Cursor))
	return rest.ListCards200JSONResponse(cards), err
}

func (s *server) ListTags(ctx context.Context, request rest.ListTagsRequestObject) (rest.ListTagsResponseObject, error) {
	params := request.Params
	page, err := s.Registry.Tags(callerOf(ctx), search.TagQuery{Prefix: given(params.Prefix), Limit: given(params.Limit), Cursor: given(params.Cursor)})
	return rest.ListTags200JSONResponse(page), err
}

func (s *server) GetAgent(ctx context.Context, request rest.GetAgentRequestObject) (rest.GetAgentResponseObject, error) {
	agent, err := s.Registry.Agent(ctx, callerOf(ctx), request.ID)
	return rest.GetAgent200JSONResponse(agent), err
}

func (s *server) GetCard(ctx context.Context, request rest.GetCardRequestObject) (rest.GetCardResponseObject, error) {
	served, err := s.Registry.Card(ctx, callerOf(ctx), request.ID, given(request.Params.SHA256))
	return servedCard(served), err
}

func (s *server) ListVersions(ctx context.Context, request rest.ListVersionsRequestObject) (rest.ListVersionsResponseObject, error) {
	page, err := s.Registry.Versions(ctx, callerOf(ctx), request.ID, pageOf(request.Params.Limit, request.Params.Cursor))
	return rest.ListVersions200JSONResponse(page), err
}

func (s *server) GetVersion(ctx context.Context, request rest.GetVersionRequestObject) (rest.GetVersionResponseObject, error) {
	version, err := s.Registry.Version(ctx, callerOf(ctx), request.ID, request.Number)
	return rest.GetVersion200JSONResponse(version), err
}
