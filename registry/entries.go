package registry

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

var errNoTime = fault.Errorf(fault.Unavailable, "There was no time for this entry; the next poll registers it.")

// entryResult is how the registration of one entry ended.
type entryResult struct {
	entry   source.Entry
	refusal error
	// view is set where the registrant may see the agent. Records are not kept, as there can be hundreds.
	view *wire.Agent
	done registered
}

// registerEntries registers the entries of a reading, and in a poll only the new and changed ones. It returns all that are now registered.
func (r *Registry) registerEntries(ctx context.Context, pass manifestPass) (registered []source.Entry, unfinished bool, err error) {
	before := map[source.EntryKey]source.Entry{}
	for _, entry := range pass.origin.State.Registered {
		before[entry.Key()] = entry
	}
	var results, due []*entryResult
	for i, entry := range pass.Entries {
		result := &entryResult{entry: entry}
		results = append(results, result)
		switch last, known := before[entry.Key()]; {
		case known && pass.by.isPoll && entry.SaysTheSame(last):
			if entry.PublicIdentifier() == last.PublicIdentifier() {
				continue
			}
			// A new identifier alone does not bring back an agent that was deleted or made private.
			found, err := r.store.LookUp(ctx, entrySource(entry))
			if err != nil {
				return nil, false, err
			}
			if found.HasPublic {
				due = append(due, result)
			}
		case i >= r.entryLimit(pass.origin):
			result.refusal = fault.Errorf(fault.Forbidden, "The manifest names more than the quota of %d agents; a curator can register the domain for more.", r.config.Quota)
		default:
			due = append(due, result)
		}
	}
	if err := r.withholdTakenIdentifiers(ctx, pass, due); err != nil {
		return nil, false, err
	}
	deadline := time.Now().Add(manifestTime)
	for batch := range slices.Chunk(due, entryBatch) {
		if err := r.registerBatch(ctx, pass, batch, deadline); err != nil {
			return nil, false, err
		}
	}
	for _, result := range results {
		if result.view != nil {
			report(pass.result, result.done, *result.view)
		}
		if result.refusal == nil {
			registered = append(registered, result.entry)
			continue
		}
		unfinished = unfinished || errors.Is(result.refusal, errNoTime) || errors.Is(result.refusal, errRegisteredMeanwhile)
		pass.Skip(entrySource(result.entry).CardURL(), pass.explain(result))
		if last, known := before[result.entry.Key()]; known {
			registered = append(registered, last)
		}
	}
	return registered, unfinished, nil
}

// explain says why an entry was refused.
func (pass manifestPass) explain(result *entryResult) string {
	refusal := explain.Error(result.refusal)
	isLinkOutOfReach := pass.origin.PrivateNetwork && !result.entry.PrivateNetwork
	if isLinkOutOfReach && len(refusal.Findings) > 0 && refusal.Findings[0].Code == source.CodePrivateAddress {
		return refusal.Findings[0].Message + " " + source.PrivateLinkRemedy
	}
	return refusal.Message
}

// registerBatch fetches a few entries at a time, and commits the small ones together.
func (r *Registry) registerBatch(ctx context.Context, pass manifestPass, batch []*entryResult, deadline time.Time) error {
	isWaiting := make([]bool, len(batch))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(manifestWorkers)
	for i, result := range batch {
		group.Go(func() (err error) {
			if time.Now().After(deadline) {
				result.refusal = errNoTime
				return nil
			}
			ctx, end := r.budgets.of(pass.by.caller).Begin(groupCtx)
			defer end()
			result.done.prepared, err = r.prepare(ctx, pass.registrationOf(result.entry))
			if refusal, ok := errors.AsType[*fault.Error](orDeleted(err)); ok {
				*result = entryResult{entry: result.entry, refusal: refusal}
				return nil
			}
			if err != nil {
				return err
			}
			isWaiting[i] = result.done.bytes() <= smallEntryBytes
			if isWaiting[i] {
				return nil
			}
			return r.ingestEntries(ctx, pass, result)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var small []*entryResult
	for i, result := range batch {
		if isWaiting[i] {
			small = append(small, result)
		}
	}
	return r.ingestEntries(ctx, pass, small...)
}

func (r *Registry) ingestEntries(ctx context.Context, pass manifestPass, results ...*entryResult) error {
	if len(results) == 0 {
		return nil
	}
	arrivals := make([]arrival, len(results))
	for i, result := range results {
		arrivals[i] = result.done.arrival
	}
	outcomes, err := r.ingest(ctx, pass.by.caller, arrivals...)
	for i, outcome := range outcomes {
		result := results[i]
		result.refusal = orDeleted(outcome.refusal)
		if result.refusal == nil && pass.result != nil {
			result.view = r.entryView(pass, outcome.record)
		}
		result.done = registered{prepared: prepared{note: result.done.note}, ingested: ingested{created: outcome.created}}
	}
	return err
}

// entryView is nil where the registrant may not learn of the agent. It gives a large card as a summary,
// so that a manifest full of them makes a small answer.
func (r *Registry) entryView(pass manifestPass, record *store.Record) *wire.Agent {
	reads := pass.by.what.By.Reads(record.Agent, r.policy)
	if !reads && (pass.hasMoreRights() || !r.mayLearnOf(pass.by, record.Agent)) {
		return nil
	}
	view := r.view(pass.by.caller, record)
	if record.Shown().Bytes <= smallEntryBytes {
		return &view
	}
	summary := view.Summary()
	summary.Findings = view.Findings
	summary.Waiting = view.Waiting
	summary.Cut = true
	return &summary
}

// registrationOf gives an entry on the manifest's own domain the registrant's rights, and one elsewhere none.
func (pass manifestPass) registrationOf(entry source.Entry) registration {
	reg := pass.by
	reg.entry = entry
	reg.source = entrySource(entry)
	isOwn := card.IsWithin(reg.source.Domain, pass.origin.Host)
	reg.unlimited = isOwn && pass.origin.Curated
	if !isOwn {
		reg.what.Approves = false
		reg.what.By.Domain = "" // or anyone's manifest could undo an owner's delisting
	}
	if !pass.by.isPoll && !pass.Internal && !pass.by.source.PrivateNetwork {
		// The registrant is told why a card fails, so it is fetched with their rights. A poll has the origin's.
		reg.source.PrivateNetwork = false
	}
	reg.what.Entry = &agent.Entry{Origin: pass.origin.URL, Identifier: entry.PublicIdentifier(), Queries: entry.Queries}
	return reg
}

func entrySource(entry source.Entry) agent.Source {
	at := agent.SourceAt(entry.Target())
	if entry.Inline {
		at = agent.SourceInside(entry.Target(), entry.Identifier)
	}
	at.PrivateNetwork = entry.PrivateNetwork
	return at
}

// bytes is the size of the cards that ingesting it holds in memory.
func (p prepared) bytes() (total int) {
	if p.fetch != nil && p.fetch.Card != nil {
		total = p.fetch.Card.Bytes
	}
	if p.known != nil {
		for _, version := range p.known.Versions() {
			total += version.Bytes
		}
	}
	return total
}
