package registry

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card/catalog"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// catalogAdmitTime is how long one pass begins new entries. The next poll takes the rest.
	catalogAdmitTime  = 10 * time.Second
	catalogWorkers    = 4
	maxEntryViewBytes = 64 << 10
)

// registerCatalog registers the agents in a domain's catalogues, and follows those from now on.
func (r *Registry) registerCatalog(ctx context.Context, app application, result *wire.Registered) error {
	state, err := r.store.Catalog(ctx, originOf(app.target.URL), app.target.Host)
	if err != nil {
		return err
	}
	state.PrivateNetwork, state.Curated = state.PrivateNetwork || app.privateNetwork, state.Curated || app.unlimited
	if err := r.syncCatalog(ctx, state, app, result); err != nil || len(result.Agents) == 0 || result.Created {
		return err
	}
	// A catalogue that names only others' agents would otherwise cost a stranger nothing to store.
	return r.store.DropUnusedCatalog(ctx, state.Origin, state.Host)
}

// pollCatalog follows additions and removals. What is added later is nobody's registration, so it waits for review.
func (r *Registry) pollCatalog(ctx context.Context, state store.Catalog) error {
	rules, err := r.store.DomainRules(ctx, state.Host)
	if err != nil {
		return err
	}
	if rules.Block != "" {
		state.NextAt = store.Now().Add(r.config.Poll.NextPoll(crawler.Outcome{Idle: true}))
		return ignoreMissing(r.store.SaveCatalog(ctx, state))
	}
	if err := r.syncCatalog(ctx, state, application{caller: system}, nil); err != nil {
		return err
	}
	return r.store.DropUnusedCatalog(ctx, state.Origin, state.Host)
}

// syncCatalog reads an origin's catalogues and brings its agents into line. result is nil in a poll.
func (r *Registry) syncCatalog(ctx context.Context, state store.Catalog, by application, result *wire.Registered) error {
	turn := &largeTurn{places: r.budgets.largeCatalogs}
	defer turn.end()
	reading := r.readCatalogs(ctx, state, turn)
	if err := ctx.Err(); err != nil {
		return err
	}
	handled, unfinished, err := r.admitEntries(ctx, reading, by, result)
	if err != nil {
		return err
	}
	if result != nil {
		if !reading.isBeyond(by) {
			result.Skipped = append(result.Skipped, reading.skipped...)
		}
		if len(result.Agents) == 0 && len(state.State.Handled) == 0 {
			return nil // a refused registration stores nothing
		}
	}
	next := crawler.Outcome{Idle: true, First: result != nil}
	switch {
	case unfinished || reading.incomplete:
		next = crawler.Outcome{Failures: 1}
	case reading.answer != nil:
		next = *reading.answer
	}
	removed := slices.DeleteFunc(slices.Sorted(maps.Keys(state.State.Handled)), func(address string) bool { _, kept := handled[address]; return kept })
	state.State = store.CatalogState{Documents: reading.keptDocuments(handled, r.entryLimit(state)), Handled: handled}
	state.NextAt = store.Now().Add(r.config.Poll.NextPoll(next))
	if len(removed) == 0 {
		return ignoreMissing(r.store.SaveCatalog(ctx, state))
	}
	return ignoreMissing(r.transact(ctx, system, func(tx *txn) error {
		return firstOf(tx.SaveCatalog(ctx, state), tx.withdraw(ctx, state, removed))
	}))
}

// entryLimit is how many of an origin's entries are registered.
func (r *Registry) entryLimit(state store.Catalog) int {
	if state.Curated {
		return catalog.MaxEntries
	}
	return r.config.Quota
}

// isBeyond reports whether the catalogues were read with rights that the registrant lacks, who then learns only what is on show.
func (c *catalogReading) isBeyond(by application) bool {
	return c.state.PrivateNetwork && !by.privateNetwork
}

// admitEntries registers the entries that are new or changed, and returns all that are now handled.
func (r *Registry) admitEntries(ctx context.Context, reading *catalogReading, by application, result *wire.Registered) (handled map[string][]string, unfinished bool, err error) {
	type outcome struct {
		// agent is set where the registrant may see it. Records are not kept, as there can be hundreds.
		agent   *wire.Agent
		created bool
		handled bool
		refusal *fault.Error
	}
	state, deadline := reading.state, time.Now().Add(catalogAdmitTime)
	outcomes := make([]outcome, len(reading.entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(catalogWorkers)
	for i, entry := range reading.entries {
		queries, known := state.State.Handled[entry.URL]
		switch {
		case known && slices.Equal(queries, entry.Queries) && result == nil:
			outcomes[i].handled = true
		case i >= r.entryLimit(state):
			outcomes[i].refusal = fault.Errorf(fault.Forbidden, "The catalogue names more than the quota of %d agents; a curator can register the domain for more.", r.config.Quota)
		case time.Now().After(deadline):
			outcomes[i].refusal, unfinished = fault.Errorf(fault.Unavailable, "There was no time for this entry; the next poll registers it."), true
		default:
			group.Go(func() error {
				done, err := r.admit(ctx, reading.application(entry, by))
				if refusal, ok := errors.AsType[*fault.Error](err); ok {
					outcomes[i].refusal = refusal
					return nil
				}
				if err != nil {
					return err
				}
				outcomes[i] = outcome{created: done.created, handled: true}
				mayLearn := r.reads(by.caller, done.record) || !reading.isBeyond(by) && by.couldFetch(done.record)
				if result != nil && mayLearn {
					outcomes[i].agent = new(r.entryView(by.caller, done.record))
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, false, err
	}
	handled = map[string][]string{}
	for i, entry := range reading.entries {
		switch done := outcomes[i]; {
		case !done.handled:
			reading.skip(entry.URL, done.refusal.Message)
			if queries, known := state.State.Handled[entry.URL]; known {
				handled[entry.URL] = queries
			}
			continue
		case done.agent != nil:
			addAgent(result, *done.agent, done.created)
		}
		handled[entry.URL] = entry.Queries
	}
	return handled, unfinished, nil
}

// entryView gives a large card as a summary, so that a catalogue full of them makes a small answer.
func (r *Registry) entryView(caller auth.Caller, record *store.Record) wire.Agent {
	agent := r.view(caller, record)
	if len(record.Shown().Body) <= maxEntryViewBytes {
		return agent
	}
	summary := agent.Summary()
	summary.Findings, summary.Waiting, summary.Cut = agent.Findings, agent.Waiting, true
	return summary
}
