package registry

import (
	"context"
	"slices"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

func (r *Registry) worklist(ctx context.Context, caller auth.Caller, list wire.Worklist, page Page) (found store.ListPage[*store.Record], next string, err error) {
	if err := caller.Need(auth.Curator); err != nil {
		return found, "", err
	}
	var after int64
	scope := "worklist:" + string(list)
	limit, err := page.Start(scope, &after)
	if err != nil {
		return found, "", err
	}
	if !slices.Contains(wire.Worklists, list) {
		return found, "", fault.Errorf(fault.Invalid, "the list %q is unknown: use one of %v", card.Cut(string(list), validate.MaxName), wire.Worklists)
	}
	if found, err = r.store.WorklistPage(ctx, list, after, limit); found.Next != 0 {
		next = cursor.Encode(scope, found.Next)
	}
	return found, next, err
}

// Worklist returns the agents of one worklist. It is for curators.
func (r *Registry) Worklist(ctx context.Context, caller auth.Caller, list wire.Worklist, page Page) (wire.AgentPage, error) {
	found, next, err := r.worklist(ctx, caller, list, page)
	result := wire.AgentPage{Agents: []wire.Agent{}, Total: found.Total, NextCursor: next}
	for _, record := range found.Items {
		result.Agents = append(result.Agents, r.view(caller, record).Abridged())
	}
	return result, err
}

// Reviews returns the new agents and the changes that wait. It is for curators.
func (r *Registry) Reviews(ctx context.Context, caller auth.Caller, page Page) (wire.ReviewPage, error) {
	found, next, err := r.worklist(ctx, caller, wire.WorklistWaiting, page)
	result := wire.ReviewPage{Reviews: []wire.ReviewItem{}, Total: found.Total, NextCursor: next}
	for _, record := range found.Items {
		if record.Queued { // it may have been decided since the page was chosen
			result.Reviews = append(result.Reviews, record.ReviewView(caller.Actor(), r.policy))
		}
	}
	return result, err
}
