package registry

import (
	"context"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// newerPathInterval is how often an agent at the older well-known path has the newer one tried.
	newerPathInterval = 24 * time.Hour

	unchangedBatch = 512
	unchangedDelay = 50 * time.Millisecond
)

// poll checks one card. The usual result, that nothing has changed, goes to unchanged and needs no transaction.
func (r *Registry) poll(ctx context.Context, poll store.Poll, unchanged chan<- store.Unchanged) error {
	now := store.Now()
	if poll.Blocked {
		return r.store.PostponePoll(ctx, poll.Seq, now.Add(r.config.Poll.NextPoll(crawler.Outcome{Unlisted: true})))
	}
	request := source.Request{Source: poll.Source, Fence: poll.Fence, Known: poll.Crawl.Served}
	request.PreferNewer = strings.HasSuffix(poll.Source.URL, card.LegacyPath) && now.Sub(poll.Crawl.NewerTriedAt) > newerPathInterval
	validators := crawler.Validators{ETag: request.Known.ETag, LastModified: request.Known.LastModified}
	if validators.IsWeak() && poll.Crawl.Recent.NeedsWholeFetch(now) {
		request.Known = request.Known.WithoutValidators()
	}
	fetch, err := r.fetch(ctx, poll.Seq, request)
	if err != nil {
		return err
	}
	isSettled := poll.Crawl.SettledByReader >= card.Revision && !request.PreferNewer
	if !isSettled || !fetch.IsKnownBody() || fetch.URL != poll.Source.URL {
		return ignoreStale(r.checkInFull(ctx, poll.Seq, request, fetch))
	}
	check := wire.Check{At: fetch.At, Outcome: fetch.UnchangedOutcome(), Millis: fetch.Millis}
	fetch.Answer.Unlisted = !poll.Listed
	nextAt := fetch.At.Add(r.config.Poll.NextPoll(fetch.Answer))
	unchanged <- store.Unchanged{Seq: poll.Seq, Fence: poll.Fence, Served: fetch.Served, Check: check, NextAt: nextAt}
	r.config.OnCheck(check.Outcome, poll.Private)
	return nil
}

func (r *Registry) checkInFull(ctx context.Context, seq int64, request source.Request, fetch *source.Fetch) error {
	stored, err := r.verifyKnown(ctx, seq, fetch)
	if err != nil {
		return err
	}
	// A validator can leave the signatures out, and the card may have been signed with the new key.
	if fetch.NotModified && fetch.Rereadings.Weakens(stored) {
		request.Known = request.Known.WithoutValidators()
		if fetch, err = r.fetch(ctx, seq, request); err != nil {
			return err
		}
		if _, err := r.verifyKnown(ctx, seq, fetch); err != nil {
			return err
		}
	}
	return r.ingestOwn(ctx, observed(seq, fetch))
}

// saveUnchanged writes results in batches until the channel is closed.
func (r *Registry) saveUnchanged(ctx context.Context, results <-chan store.Unchanged) {
	for result := range results {
		batch := gather(result, results)
		// What has been fetched is worth saving even while the process drains.
		saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), catchUpTimeout)
		if err := r.store.SaveUnchanged(saving, batch); err != nil {
			r.log.Warn("cannot save polls; they will come round again", "polls", len(batch), "error", err)
		}
		cancel()
	}
}

func gather(first store.Unchanged, more <-chan store.Unchanged) []store.Unchanged {
	batch, deadline := []store.Unchanged{first}, time.After(unchangedDelay)
	for len(batch) < unchangedBatch {
		select {
		case result, open := <-more:
			if !open {
				return batch
			}
			batch = append(batch, result)
		case <-deadline:
			return batch
		}
	}
	return batch
}
