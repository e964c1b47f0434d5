package registry

import (
	"github.com/agentdex-project/agentdex/card"

	"context"
	"slices"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

// An apex and its "www." host are siblings. Where one redirects a card's URL to the same one on the other, the two are one agent.
// Only a fetch that has just shown the redirect counts, so neither host can speak for the other by what it once did.

// siblingBehind returns the sibling's source, where a fetch of at has ended there.
func siblingBehind(at agent.Source, finalURL string) (sibling agent.Source, redirects bool) {
	final, err := card.ParseTarget(finalURL)
	if err != nil {
		return sibling, false
	}
	sibling = agent.SourceAt(final)
	// An inline agent goes only where its manifest's reading would put it.
	if at.Kind == agent.Inline && final.Host == "www."+at.Domain {
		sibling = agent.SourceInside(final, at.Entry)
	}
	sibling.PrivateNetwork = at.PrivateNetwork
	return sibling, sibling.Identity == at.SiblingIdentity()
}

// followsSiblings is false where the address must stay as it is: credentials are bound to it, and a manifest knows its entry by it.
func (reg *registration) followsSiblings() bool {
	return reg.what.Access == nil && reg.what.Entry == nil
}

// prepareSibling takes a registration for a refresh of an agent that is stored at the sibling, if that now redirects here.
// The owner of this host is not sent to an agent that they could not manage.
func (r *Registry) prepareSibling(ctx context.Context, reg *registration, fence int64) (isSibling bool, err error) {
	if !reg.followsSiblings() || reg.caller.Domain == reg.source.Domain {
		return false, nil
	}
	records, err := r.store.Records(ctx, store.ByIdentity(reg.source.SiblingIdentity()), store.WithoutBytes)
	i := slices.IndexFunc(records, func(record *store.Record) bool { return !record.Private && record.Credentials == nil })
	if err != nil || i < 0 || records[i].Rules.Block != "" || !r.mayLearnOf(*reg, records[i].Agent) {
		return false, err
	}
	sibling := records[i]
	fetch, err := r.fetch(ctx, sibling.Seq, source.Request{Source: sibling.Source, Fence: fence})
	if err != nil || fetch.Card == nil || fetch.FinalURL == nil {
		return false, err
	}
	if _, redirects := siblingBehind(sibling.Source, fetch.FinalURL.String()); !redirects {
		return false, nil
	}
	reg.known, reg.fetch = sibling, fetch
	_, err = r.verifyKnown(ctx, sibling.Seq, fetch)
	return true, err
}
