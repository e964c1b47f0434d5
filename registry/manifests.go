package registry

import (
	"context"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// manifestTime is how long one pass begins new entries. The next poll takes the rest.
	manifestTime    = 10 * time.Second
	manifestWorkers = 4
	// Entries are committed together, entryBatch at a time. They wait outside the memory budget, so one with larger cards goes alone.
	entryBatch        = 16
	batchedEntryBytes = 8 << 10
	// wholeEntryBytes is the largest card that a registration's answer has in full.
	wholeEntryBytes = 64 << 10
)

// manifestPass is one reading of an origin's ARD manifests, for a registration or a poll.
type manifestPass struct {
	*source.ManifestReading
	origin store.Origin
	by     registration
	// result is nil in a poll.
	result *wire.Registered
}

// registerManifests registers the agents in a domain's ARD manifests, and follows those from now on.
func (r *Registry) registerManifests(ctx context.Context, by registration, domain card.Target, result *wire.Registered) error {
	origin, err := r.store.Origin(ctx, originOf(domain), domain.Host)
	if err != nil {
		return err
	}
	origin.PrivateNetwork = origin.PrivateNetwork || by.source.PrivateNetwork
	origin.Curated = origin.Curated || by.unlimited
	if err := r.syncManifests(ctx, manifestPass{origin: origin, by: by, result: result}); err != nil {
		return err
	}
	if len(result.Agents) == 0 || result.Created {
		return nil
	}
	// A manifest that names only others' agents would otherwise cost a stranger nothing to store.
	return r.store.DropUnusedOrigin(ctx, origin.URL, origin.Host)
}

func originOf(domain card.Target) string { return domain.URL.Scheme + "://" + domain.URL.Host }

// skipManifests names the agents of a domain's ARD manifests, which a private registration does not take:
// manifests are followed for everyone, and would not keep to one registrant's visibility or credentials.
func (r *Registry) skipManifests(ctx context.Context, by registration, domain card.Target, result *wire.Registered) {
	reading := r.manifests.Read(ctx, source.Origin{URL: originOf(domain), Host: domain.Host, PrivateNetwork: by.source.PrivateNetwork})
	defer reading.Close()
	for _, entry := range reading.Entries {
		if at := entrySource(entry); at.Identity != by.source.Identity {
			reading.Skip(at.CardURL(), "The domain's ARD manifest names this agent, but a registration that is private or has credentials "+
				"takes only the domain's own card. Register this URL by itself, in the same way.")
		}
	}
	result.Skipped = reading.Skipped
	result.MoreSkipped = reading.MoreSkipped
}

// pollManifests follows additions and removals. What is added later is nobody's registration, so it waits for review.
func (r *Registry) pollManifests(ctx context.Context, origin store.Origin) error {
	rules, err := r.store.Rules(ctx, origin.Host)
	if err != nil {
		return err
	}
	if rules.Block != "" {
		origin.NextAt = store.Now().Add(r.config.Poll.NextPoll(crawler.Outcome{Unlisted: true}))
		return ignoreStale(r.store.SaveOrigin(ctx, origin))
	}
	by := registration{caller: auth.System, what: agent.Registered{By: auth.System.Actor()}, isPoll: true}
	if err := r.syncManifests(ctx, manifestPass{origin: origin, by: by}); err != nil {
		return err
	}
	return r.store.DropUnusedOrigin(ctx, origin.URL, origin.Host)
}

// syncManifests reads an origin's manifests and brings its agents into line.
func (r *Registry) syncManifests(ctx context.Context, pass manifestPass) error {
	origin := pass.origin
	pass.ManifestReading = r.manifests.Read(ctx, source.Origin{
		URL: origin.URL, Host: origin.Host, PrivateNetwork: origin.PrivateNetwork, Last: origin.State, Unconditional: !pass.by.isPoll,
		InUse: func(entry source.Entry) bool {
			found, err := r.store.LookUp(ctx, entrySource(entry))
			return err != nil || found.HasPublic // a failure to find out must not drop a living agent
		},
	})
	defer pass.Close()
	if err := ctx.Err(); err != nil {
		return err
	}
	registered, unfinished, err := r.registerEntries(ctx, pass)
	if err != nil {
		return err
	}
	if pass.result != nil {
		if !pass.hasMoreRights() {
			pass.result.Skipped = pass.Skipped
			pass.result.MoreSkipped = pass.MoreSkipped
		}
		if len(pass.result.Agents) == 0 && len(origin.State.Registered) == 0 {
			return nil // a refused registration stores nothing
		}
	}
	next := crawler.Outcome{Unlisted: true, First: pass.result != nil}
	switch {
	case unfinished || pass.Incomplete:
		next = crawler.Outcome{Failures: 1}
	case pass.Answer != nil:
		next = *pass.Answer
	}
	origin.State = pass.State(registered, r.entryLimit(origin))
	origin.NextAt = store.Now().Add(r.config.Poll.NextPoll(next))
	return ignoreStale(r.saveOrigin(ctx, origin, pass.Dropped()))
}

// saveOrigin stores a reading, and tells the agents that it no longer names.
func (r *Registry) saveOrigin(ctx context.Context, origin store.Origin, dropped []source.Entry) error {
	if len(dropped) == 0 {
		return r.store.SaveOrigin(ctx, origin)
	}
	return r.transact(ctx, auth.System, func(tx *txn) error {
		if err := tx.SaveOrigin(ctx, origin); err != nil {
			return err
		}
		identities := make([]string, len(dropped))
		for i, entry := range dropped {
			identities[i] = entrySource(entry).Identity
		}
		return tx.LockEach(ctx, store.NamedBy(origin.URL, identities), func(record *store.Record) error {
			if !slices.Contains(identities, record.Identity) && !slices.Contains(identities, respelt(record.Source).Identity) {
				return nil
			}
			return tx.apply(ctx, record, agent.Dropped{Origin: origin.URL})
		})
	})
}

// entryLimit is how many of an origin's entries are registered.
func (r *Registry) entryLimit(origin store.Origin) int {
	if origin.Curated {
		return manifest.MaxEntries
	}
	return r.config.Quota
}

// hasMoreRights reports whether the manifests were read with rights that the registrant lacks, who then learns only what is listed.
func (pass manifestPass) hasMoreRights() bool {
	return pass.Internal && !pass.by.source.PrivateNetwork
}
