package registry

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

// maxVersionLabel is how many characters of the card's own version an entry shows.
const maxVersionLabel = 200

// Versions returns an agent's history, newest first. The public sees the accepted versions alone.
// Without a limit, a page holds all that are kept of a card of ordinary size.
func (r *Registry) Versions(ctx context.Context, caller auth.Caller, id string, page Page) (wire.VersionPage, error) {
	record, err := r.load(ctx, caller, id, agent.Actor.Reads)
	if err != nil {
		return wire.VersionPage{}, err
	}
	return r.versions(ctx, caller, record, page)
}

func (r *Registry) versions(ctx context.Context, caller auth.Caller, record *store.Record, page Page) (wire.VersionPage, error) {
	history, err := r.store.History(ctx, record.Seq, !caller.Actor().Manages(record.Agent))
	if err != nil {
		return wire.VersionPage{}, err
	}
	scope, before := "versions:"+record.ID, int64(math.MaxInt32)
	page.Limit = cmp.Or(page.Limit, wire.MaxLimit)
	limit, err := page.Start(scope, &before)
	if err != nil {
		return wire.VersionPage{}, err
	}
	result := wire.VersionPage{Total: len(history)}
	older := slices.DeleteFunc(history, func(entry store.HistoryEntry) bool { return int64(entry.Number) >= before })
	entries := older[:fitting(older, limit)]
	if len(entries) < len(older) {
		result.NextCursor = cursor.Encode(scope, int64(entries[len(entries)-1].Number))
	}
	result.Versions, err = r.compare(ctx, caller, record, entries)
	for i, version := range result.Versions {
		result.Versions[i].Diff = version.Abridged()
	}
	return result, err
}

// Version returns one entry of an agent's history, with its changes whole.
func (r *Registry) Version(ctx context.Context, caller auth.Caller, id string, number int) (wire.Version, error) {
	record, err := r.load(ctx, caller, id, agent.Actor.Reads)
	if err != nil {
		return wire.Version{}, err
	}
	history, err := r.store.History(ctx, record.Seq, !caller.Actor().Manages(record.Agent))
	if err != nil {
		return wire.Version{}, err
	}
	versions, err := r.compare(ctx, caller, record, slices.DeleteFunc(history, func(entry store.HistoryEntry) bool { return entry.Number != number }))
	if err != nil {
		return wire.Version{}, err
	}
	if len(versions) == 0 {
		return wire.Version{}, fault.Errorf(fault.NotFound, "the agent has no version with this number")
	}
	return versions[0], nil
}

// fitting counts the entries that one page has room for.
func fitting(entries []store.HistoryEntry, limit int) (count int) {
	for size := 0; count < min(limit, len(entries)) && size < store.PageBytes; count++ {
		size += entries[count].Bytes
	}
	return count
}

// compare gives each entry its changes. It leaves out one that has been pruned meanwhile.
func (r *Registry) compare(ctx context.Context, caller auth.Caller, record *store.Record, entries []store.HistoryEntry) ([]wire.Version, error) {
	size := 0
	for _, entry := range entries {
		size += entry.Bytes
	}
	// However many clients ask, large histories take turns.
	ctx, end := r.budgets.histories.Begin(ctx)
	defer end()
	if err := crawler.Reserve(ctx, size); err != nil {
		return nil, err
	}
	readings, err := r.readings(ctx, record, entries)
	if err != nil {
		return nil, err
	}
	versions := []wire.Version{}
	for _, entry := range entries {
		reading, kept := readings[entry.Number]
		if !kept {
			continue
		}
		version := wire.Version{
			Number: entry.Number, SHA256: entry.SHA256, State: string(entry.State),
			Current: record.Accepted != nil && entry.Number == record.Accepted.Number,
			Version: card.Cut(reading.Card.Version, maxVersionLabel), Signature: reading.Signature.Status,
			SeenAt: entry.SeenAt, AcceptedAt: entry.AcceptedAt, Diff: wire.Diff{Changes: []card.Difference{}},
		}
		if caller.Actor().Manages(record.Agent) {
			version.Reasons = entry.Reasons
			version.Decision = entry.Decision
		}
		if baseline, kept := readings[entry.Baseline]; kept {
			version.Changes = card.Diff(baseline, reading)
		}
		versions = append(versions, version)
	}
	return versions, nil
}

// readings returns those of the entries and of their baselines, by number. It reads only what the record lacks.
func (r *Registry) readings(ctx context.Context, record *store.Record, entries []store.HistoryEntry) (map[int]card.Reading, error) {
	readings := map[int]card.Reading{}
	for _, held := range record.Versions() {
		readings[held.Number] = held.Reading
	}
	var missing []int
	for _, entry := range entries {
		for _, number := range []int{entry.Number, entry.Baseline} {
			if _, held := readings[number]; !held && number != 0 {
				missing = append(missing, number)
			}
		}
	}
	if missing == nil {
		return readings, nil
	}
	stored, err := r.store.Readings(ctx, record.Seq, missing)
	maps.Copy(readings, stored)
	return readings, err
}
