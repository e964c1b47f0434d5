package api

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/feed"
)

func (s *server) ListChanges(ctx context.Context, request rest.ListChangesRequestObject) (rest.ListChangesResponseObject, error) {
	entered := callOf(ctx)
	params := request.Params
	query := feed.Query{Filter: entered.filter, Page: pageOf(params.Limit, params.Cursor), Wait: time.Duration(given(params.Wait)) * time.Second}
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(s.Draining, cancel)
	defer stop()
	page, err := s.Registry.Feed.Changes(waiting, entered.caller, query)
	if err != nil && s.Draining.Err() != nil {
		// The shutdown cut a read short, where it was meant to end only the wait.
		query.Wait = 0
		page, err = s.Registry.Feed.Changes(ctx, entered.caller, query)
	}
	return rest.ListChanges200JSONResponse(page), err
}

func (s *server) ListWebhooks(ctx context.Context, _ rest.ListWebhooksRequestObject) (rest.ListWebhooksResponseObject, error) {
	webhooks, err := s.Registry.Feed.Webhooks(ctx, callerOf(ctx))
	return rest.ListWebhooks200JSONResponse{Webhooks: webhooks}, err
}

func (s *server) CreateWebhook(ctx context.Context, request rest.CreateWebhookRequestObject) (rest.CreateWebhookResponseObject, error) {
	webhook, err := s.Registry.Feed.CreateWebhook(ctx, callerOf(ctx), *request.Body)
	return rest.CreateWebhook201JSONResponse(webhook), err
}

func (s *server) DeleteWebhook(ctx context.Context, request rest.DeleteWebhookRequestObject) (rest.DeleteWebhookResponseObject, error) {
	return rest.DeleteWebhook204Response{}, s.Registry.Feed.DeleteWebhook(ctx, callerOf(ctx), request.ID)
}

func (s *server) AdoptWebhook(ctx context.Context, request rest.AdoptWebhookRequestObject) (rest.AdoptWebhookResponseObject, error) {
	webhook, err := s.Registry.Feed.AdoptWebhook(ctx, callerOf(ctx), request.ID)
	return rest.AdoptWebhook200JSONResponse(webhook), err
}
