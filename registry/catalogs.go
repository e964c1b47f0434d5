package registry

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/source"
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
		state.NextAt = store.Now().Add(r.config.Poll.NextPoll(crawler.Outcome{Unlisted: true}))
		return ignoreMissing(r.store.SaveCatalog(ctx, state))
	}
	if err := r.syncCatalog(ctx, state, application{caller: system}, nil); err != nil {
		return err
	}
	return r.store.DropUnusedCatalog(ctx, state.Origin, state.Host)
}

// syncCatalog reads an origin's catalogues and brings its agents into line. result is nil in a poll.
func (r *Registry) syncCatalog(ctx context.Context, state store.Catalog, by application, result *wire.Registered) error {
	reading := r.readCatalogs(ctx, state)
	defer reading.Close()
	if err := ctx.Err(); err != nil {
		return err
	}
	handled, unfinished, err := r.admitEntries(ctx, reading, by, result)
	if err != nil {
		return err
	}
	if result != nil {
		if !reading.isBeyond(by) {
			result.Skipped = append(result.Skipped, reading.Skipped...)
		}
		if len(result.Agents) == 0 && len(state.State.Registered) == 0 {
			return nil // a refused registration stores nothing
		}
	}
	next := crawler.Outcome{Unlisted: true, First: result != nil}
	switch {
	case unfinished || reading.Incomplete:
		next = crawler.Outcome{Failures: 1}
	case reading.Answer != nil:
		next = *reading.Answer
	}
	removed := reading.Dropped()
	state.State = reading.State(handled, r.entryLimit(state))
	state.NextAt = store.Now().Add(r.config.Poll.NextPoll(next))
	if len(removed) == 0 {
		return ignoreMissing(r.store.SaveCatalog(ctx, state))
	}
	return ignoreMissing(r.transact(ctx, system, func(tx *txn) error {
		return firstOf(tx.SaveCatalog(ctx, state), tx.withdraw(ctx, state, removed))
	}))
}

// catalogReading is a reading of manifests with the stored row of their origin.
type catalogReading struct {
	*source.ManifestReading
	state store.Catalog
}

func (r *Registry) readCatalogs(ctx context.Context, state store.Catalog) *catalogReading {
	origin := source.Origin{URL: state.Origin, Host: state.Host, PrivateNetwork: state.PrivateNetwork, Last: state.State}
	origin.InUse = func(entry source.Entry) bool {
		// A failure to find out must not withdraw a living agent.
		admission, err := r.store.Admission(ctx, entry.Target().Host, identityOf(cardURLOf(entry)))
		return err != nil || admission.Public
	}
	return &catalogReading{r.manifests.Read(ctx, origin), state}
}

// entryLimit is how many of an origin's entries are registered.
func (r *Registry) entryLimit(state store.Catalog) int {
	if state.Curated {
		return manifest.MaxEntries
	}
	return r.config.Quota
}

// isBeyond reports whether the catalogues were read with rights that the registrant lacks, who then learns only what is on show.
func (c *catalogReading) isBeyond(by application) bool {
	return c.state.PrivateNetwork && !by.privateNetwork
}

// admitEntries registers the entries that are new or changed, and returns all that are now handled.
func (r *Registry) admitEntries(ctx context.Context, reading *catalogReading, by application, result *wire.Registered) (handled []source.Entry, unfinished bool, err error) {
	type outcome struct {
		// agent is set where the registrant may see it. Records are not kept, as there can be hundreds.
		agent   *wire.Agent
		created bool
		handled bool
		refusal *fault.Error
	}
	state, deadline := reading.state, time.Now().Add(catalogAdmitTime)
	registered := map[source.EntryKey]source.Entry{}
	for _, entry := range state.State.Registered {
		registered[entry.Key()] = entry
	}
	outcomes := make([]outcome, len(reading.Entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(catalogWorkers)
	for i, entry := range reading.Entries {
		last, known := registered[entry.Key()]
		switch {
		case known && entry.SaysTheSame(last) && result == nil:
			outcomes[i].handled = true
		case i >= r.entryLimit(state):
			outcomes[i].refusal = fault.Errorf(fault.Forbidden, "The manifest names more than the quota of %d agents; a curator can register the domain for more.", r.config.Quota)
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
	for i, entry := range reading.Entries {
		switch done := outcomes[i]; {
		case !done.handled:
			reading.Skip(cardURLOf(entry), done.refusal.Message)
			if last, known := registered[entry.Key()]; known {
				handled = append(handled, last)
			}
			continue
		case done.agent != nil:
			addAgent(result, *done.agent, done.created)
		}
		handled = append(handled, entry)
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
