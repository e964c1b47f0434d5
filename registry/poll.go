package registry

import (
	"context"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler"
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
	if poll.Blocked {
		return r.store.PostponeIdlePoll(ctx, poll.Seq, store.Now().Add(r.config.Poll.NextPoll(crawler.Outcome{Unlisted: true})))
	}
	tryNewer := strings.HasSuffix(poll.CardURL, card.LegacyPath) && store.Now().Sub(poll.NewerTriedAt) > newerPathInterval
	seen, err := r.fetch(ctx, poll, fetchOptions{preferNewer: tryNewer})
	if err != nil {
		return err
	}
	if !seen.isKnownBody() || tryNewer || poll.SettledRevision < card.Revision || seen.fetched.URL.String() != poll.CardURL {
		_, err := r.conclude(ctx, system, seen, nil)
		return ignoreMissing(err)
	}
	outcome := seen.answer()
	outcome.Unlisted, seen.check.Outcome = poll.Idle, seen.unchangedOutcome()
	unchanged <- store.Unchanged{Poll: poll, Served: seen.served(), Check: seen.check, NextAt: seen.check.At.Add(r.config.Poll.NextPoll(outcome))}
	r.countCheck(seen.check.Outcome, poll.Private)
	return nil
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
