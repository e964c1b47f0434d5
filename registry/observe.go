package registry

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"runtime/debug"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/store"
)

// observation is one fetch of a card and all that was derived from it, outside any transaction.
type observation struct {
	poll  store.Poll
	check wire.Check
	// triedNewer is set where the newer well-known path had its turn.
	triedNewer bool

	// One of fetched and failure holds the result.
	fetched crawler.Fetched
	failure *crawler.Failure

	// candidate is the body as a version, and nil where the body is the one known.
	candidate *store.Version
	// rederived holds fresh readings of the stored versions, by number.
	rederived map[int]rederivation
	// outage is set where the failure may lie with the registry's own network.
	outage bool
	// reserved is set where the fetch has waited for the memory that concluding takes.
	reserved bool
	// site is set where concluding needs the site's lock, which comes before the agent's.
	site string
}

// fetchOptions say how far a fetch looks beyond its URL.
type fetchOptions struct{ preferNewer, discover bool }

// fetch gets a card conditionally. A failure is part of the observation; the error is the registry's own.
func (r *Registry) fetch(ctx context.Context, poll store.Poll, options fetchOptions) (seen *observation, err error) {
	start := time.Now()
	seen = &observation{poll: poll, triedNewer: options.preferNewer, check: wire.Check{At: store.Now()}}
	defer r.containPanic(seen)
	crawler.Release(ctx)
	source, err := r.source(poll, options)
	source.BeforeParse = func(bodyBytes int) error {
		seen.reserved = true
		return r.reserve(ctx, poll.Seq, bodyBytes)
	}
	source.IsStored = func(sha256 string) bool {
		_, err := r.store.VersionBytes(ctx, poll.Seq, sha256, false)
		return err == nil
	}
	if err == nil && source.Target.URL.Fragment != "" {
		seen.fetched, err = r.fetchInline(ctx, source)
	} else if err == nil {
		seen.fetched, err = r.inspector.Fetcher.Fetch(ctx, source)
	}
	if failure, ok := errors.AsType[*crawler.Failure](err); ok {
		seen.failure, seen.reserved, err = failure, false, nil
	}
	seen.check = wire.Check{At: store.Now(), Millis: int(time.Since(start).Milliseconds())}
	return seen, firstOf(ctx.Err(), err)
}

// containPanic, when deferred, makes a panic that card's failure alone.
func (r *Registry) containPanic(seen *observation) {
	if cause := recover(); cause != nil {
		r.log.Error("reading a card panicked", "domain", seen.poll.Host, "panic", cause, "stack", string(debug.Stack()))
		seen.candidate, seen.rederived = nil, nil
		seen.failure = &crawler.Failure{Finding: card.Finding{
			Level: card.LevelError, Code: "reader-failed", Message: "The registry failed while it read this card.",
			Remedy: "Tell the registry's operator; its log has the cause.",
		}}
	}
}

func (r *Registry) source(poll store.Poll, options fetchOptions) (crawler.Source, error) {
	cardURL, err := url.Parse(poll.CardURL)
	if err != nil {
		return crawler.Source{}, err
	}
	source := crawler.Source{
		Target:      card.Target{URL: cardURL, Host: poll.Host},
		Validators:  crawler.Validators{ETag: poll.ETag, LastModified: poll.LastModified},
		KnownSHA256: poll.SHA256,
		PreferNewer: options.preferNewer, Discover: options.discover, Private: poll.PrivateNetwork,
	}
	if poll.Credentials != nil {
		source.Credentials, err = r.Secrets.OpenCredentials(poll.Credentials, cardURL)
	}
	return source, err
}

// isKnownBody reports whether the host served what it served last time.
func (o *observation) isKnownBody() bool { return o.failure == nil && o.fetched.Document == nil }

// newBytes is the size of the fetched card, or 0 where there is no new one.
func (o *observation) newBytes() int {
	if o.fetched.Document == nil {
		return 0
	}
	return len(o.fetched.Response.Body)
}

func (o *observation) unchangedOutcome() wire.Outcome {
	if o.fetched.NotModified {
		return wire.OutcomeNotModified
	}
	return wire.OutcomeUnchanged
}

// served describes the fetched body.
func (o *observation) served() store.Served {
	served := store.Served{
		SHA256: o.fetched.SHA256, ETag: o.fetched.Validators.ETag, LastModified: o.fetched.Validators.LastModified,
		Lifetime: egress.Printable(o.fetched.Response.Header.Get("Cache-Control")),
	}
	if o.fetched.NotModified && served.Lifetime == "" {
		served.Lifetime = o.poll.Lifetime
	}
	return served
}

// answer returns what the schedule needs of the host's answer.
func (o *observation) answer() crawler.Outcome {
	if o.failure != nil {
		return crawler.Outcome{Header: o.failure.Header, Status: o.failure.Status}
	}
	header := o.fetched.Response.Header
	if lifetime := o.served().Lifetime; lifetime != "" && header.Get("Cache-Control") == "" {
		header = header.Clone()
		header.Set("Cache-Control", lifetime)
	}
	return crawler.Outcome{Header: header, Status: o.fetched.Response.Status}
}

func lifetimeHeader(lifetime string) http.Header { return http.Header{"Cache-Control": {lifetime}} }
