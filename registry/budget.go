package registry

import (
	"context"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/crawler"
)

// budgets bound memory. Each kind of work has its own, so that none holds up another.
type budgets struct {
	background, requests, histories *crawler.Budget
}

func newBudgets() budgets {
	return budgets{
		background: crawler.NewBudget(32, 144<<20), requests: crawler.NewBudget(8, 96<<20), histories: crawler.NewBudget(0, 60<<20),
	}
}

// of returns the budget for a caller's fetches.
func (b budgets) of(caller auth.Caller) *crawler.Budget {
	if caller.Subject == auth.System.Subject {
		return b.background
	}
	return b.requests
}

// within returns a job that runs as one task of a budget.
func within[Job any](budget *crawler.Budget, do func(context.Context, Job) error) func(context.Context, Job) error {
	return func(ctx context.Context, job Job) error {
		ctx, end := budget.Begin(ctx)
		defer end()
		return do(ctx, job)
	}
}

// reserve waits for the memory to work on an agent's stored cards and a fetched body. seq is 0 for a new agent.
func (r *Registry) reserve(ctx context.Context, seq int64, bodyBytes int) error {
	if seq == 0 {
		return crawler.Reserve(ctx, bodyBytes)
	}
	sizes, err := r.store.CardSizes(ctx, seq)
	if err != nil {
		return err
	}
	return crawler.Reserve(ctx, append(sizes, bodyBytes)...)
}
