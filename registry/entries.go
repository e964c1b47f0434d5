package registry

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/source"
)

var errNoTime = fault.Errorf(fault.Unavailable, "There was no time for this entry; the next poll registers it.")

// entryResult is what is kept of one entry's registration. Its cards are not, as there can be hundreds.
type entryResult struct {
	entry   source.Entry
	refusal *fault.Error
	// answer is empty where the registrant may not learn of the agent.
	answer wire.Registered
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
		if result.refusal == nil {
			merge(pass.result, result.answer)
			registered = append(registered, result.entry)
			continue
		}
		unfinished = unfinished || result.refusal == errNoTime || result.refusal == errRegisteredMeanwhile
		pass.Skip(entrySource(result.entry).CardURL(), pass.explain(result))
		if last, known := before[result.entry.Key()]; known {
			registered = append(registered, last)
		}
	}
	return registered, unfinished, nil
}

// explain says why an entry was refused.
func (pass manifestPass) explain(result *entryResult) string {
	refusal := result.refusal
	isLinkOutOfReach := pass.origin.PrivateNetwork && !result.entry.PrivateNetwork
	if isLinkOutOfReach && len(refusal.Findings) > 0 && refusal.Findings[0].Code == source.CodePrivateAddress {
		return refusal.Findings[0].Message + " " + source.PrivateLinkRemedy
	}
	return refusal.Message
}

// registerBatch fetches a few entries at a time, and commits the small ones together.
func (r *Registry) registerBatch(ctx context.Context, pass manifestPass, batch []*entryResult, deadline time.Time) error {
	waiting := make([]*registration, len(batch))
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
			reg := pass.registrationOf(result.entry)
			if err := r.prepare(ctx, reg); err != nil {
				err = reg.refuse(err)
				result.refusal = reg.refusal
				return err
			}
			if reg.bytes() <= batchedEntryBytes {
				waiting[i] = reg
				return nil
			}
			return r.ingestEntries(ctx, pass, batch[i:i+1], []*registration{reg})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return r.ingestEntries(ctx, pass, batch, waiting)
}

// ingestEntries commits the registrations that are not nil, and notes each in the result at its index.
func (r *Registry) ingestEntries(ctx context.Context, pass manifestPass, results []*entryResult, regs []*registration) error {
	prepared := slices.DeleteFunc(slices.Clone(regs), func(reg *registration) bool { return reg == nil })
	if len(prepared) == 0 {
		return nil
	}
	if err := r.ingestRegistrations(ctx, prepared...); err != nil {
		return err
	}
	for i, reg := range regs {
		if reg != nil {
			results[i].refusal = reg.refusal
			results[i].answer = r.entryAnswer(pass, reg)
		}
	}
	return nil
}

// entryAnswer gives a large card as a summary, so that a manifest full of them makes a small answer.
func (r *Registry) entryAnswer(pass manifestPass, reg *registration) wire.Registered {
	if reg.refusal != nil || pass.by.isPoll {
		return wire.Registered{}
	}
	a := reg.record.Agent
	if !pass.by.what.By.Reads(a, r.policy) && (pass.hasMoreRights() || !r.mayLearnOf(pass.by, a)) {
		return wire.Registered{}
	}
	view := r.view(pass.by.caller, reg.record)
	if a.Shown().Bytes <= wholeEntryBytes {
		return reg.answer(view)
	}
	summary := view.Summary()
	summary.Findings = view.Findings
	summary.Waiting = view.Waiting
	summary.Cut = true
	return reg.answer(summary)
}

// bytes is the size of the cards that ingesting it holds in memory.
func (reg *registration) bytes() (total int) {
	if reg.fetch != nil && reg.fetch.Card != nil {
		total = reg.fetch.Card.Bytes
	}
	if reg.known != nil {
		for _, version := range reg.known.Versions() {
			total += version.Bytes
		}
	}
	return total
}

// registrationOf gives an entry on the manifest's own domain the registrant's rights, and one elsewhere none.
func (pass manifestPass) registrationOf(entry source.Entry) *registration {
	reg := pass.by
	reg.entry = entry
	if entry.Card != nil {
		reg.entryFence = pass.origin.Fence
	}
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
	return &reg
}

func entrySource(entry source.Entry) agent.Source {
	at := agent.SourceAt(entry.Target())
	if entry.Inline {
		at = agent.SourceInside(entry.Target(), entry.Identifier)
	}
	at.PrivateNetwork = entry.PrivateNetwork
	return at
}
