package crawler

import (
	"cmp"
	"context"
	"fmt"
	"mime"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

// Serving examines how a fetched card is served, with up to two more requests. No finding is an error.
func (f Fetcher) Serving(ctx context.Context, source Source, fetched Fetched) (wire.Serving, []card.Finding) {
	response := fetched.Response
	serving := wire.Serving{
		URL:          egress.Printable(fetched.URL.String()),
		FinalURL:     egress.Place(response.URL),
		Millis:       int(response.Elapsed.Milliseconds()),
		Bytes:        len(response.Body),
		ContentType:  egress.Printable(response.Header.Get("Content-Type")),
		CacheControl: egress.Printable(strings.Join(response.Header.Values("Cache-Control"), ", ")),
		ETag:         egress.Printable(fetched.Validators.ETag),
		LastModified: egress.Printable(fetched.Validators.LastModified),
	}
	for _, hop := range response.Hops {
		serving.Redirects = append(serving.Redirects, wire.Hop{URL: egress.Printable(hop.URL), Status: hop.Status})
	}
	if fresh, ok := Freshness(response.Header, time.Now()); ok {
		serving.FreshSeconds = new(int(fresh.Seconds()))
	}
	source.KnownSHA256 = fetched.SHA256
	serving.Revalidation = f.revalidate(ctx, source, fetched)
	serving.OlderPath = f.olderPath(ctx, source, fetched)
	return serving, servingFindings(serving)
}

func (f Fetcher) revalidate(ctx context.Context, source Source, fetched Fetched) wire.Revalidation {
	validators := fetched.Validators
	if validators == (Validators{}) {
		return wire.RevalidationNotOffered
	}
	if validators.ETag != "" {
		// Alone, or a server that reads only If-Modified-Since would pass.
		validators.LastModified = ""
	}
	again, failure := f.fetchAt(ctx, source, fetched.URL, validators)
	switch {
	case failure != nil:
		return wire.RevalidationFailed
	case again.NotModified:
		return wire.RevalidationWorks
	case again.SHA256 == fetched.SHA256:
		return wire.RevalidationIgnored
	default:
		return wire.RevalidationBodyChanged
	}
}

func (f Fetcher) olderPath(ctx context.Context, source Source, fetched Fetched) wire.OlderPath {
	alternate, ok := card.Target{URL: fetched.URL, Host: source.Target.Host}.Alternate()
	if !ok {
		return ""
	}
	other, failure := f.fetchAt(ctx, source, alternate, Validators{})
	switch {
	case failure != nil && strings.HasSuffix(alternate.Path, card.WellKnownPath):
		return wire.OlderPathOnly
	case failure != nil:
		return wire.OlderPathAbsent
	case other.SHA256 == fetched.SHA256:
		return wire.OlderPathSame
	default:
		return wire.OlderPathDifferent
	}
}

func servingFindings(s wire.Serving) []card.Finding {
	var findings []card.Finding
	add := func(level card.Level, code, message, remedy string) {
		findings = append(findings, card.Finding{Level: level, Code: code, Message: message, Remedy: remedy})
	}
	if len(s.Redirects) > 0 {
		add(card.LevelNote, "serving-redirect", fmt.Sprintf("The card is at %s, after %s.", s.FinalURL, egress.Hop(s.Redirects[len(s.Redirects)-1])),
			"Serve it without a redirect if you can: some clients follow none.")
	}
	if media, _, _ := mime.ParseMediaType(s.ContentType); media != "application/json" && !strings.HasSuffix(media, "+json") {
		add(card.LevelWarning, "serving-content-type", fmt.Sprintf("The card is served as %s.", cmp.Or(s.ContentType, "no content type")),
			"Send Content-Type: application/json.")
	}
	if s.FreshSeconds == nil {
		add(card.LevelNote, "serving-no-freshness", "No readable Cache-Control or Expires header says how long the card stays fresh.",
			"Send a header such as Cache-Control: max-age=3600.")
	}
	switch s.Revalidation {
	case wire.RevalidationNotOffered:
		add(card.LevelNote, "serving-no-validators", "The card has no ETag or Last-Modified, so every poll downloads it.",
			"Send an ETag, and answer a matching If-None-Match with 304.")
	case wire.RevalidationIgnored, wire.RevalidationFailed:
		add(card.LevelWarning, "serving-no-304", "A conditional request for the unchanged card did not get 304.",
			"Answer 304 when If-None-Match or If-Modified-Since matches what the server sent.")
	case wire.RevalidationBodyChanged:
		add(card.LevelNote, "serving-body-varies", "The card's bytes changed between two requests, so it cannot be cached.",
			"Build and sign the card once, not for each request.")
	}
	switch s.OlderPath {
	case wire.OlderPathOnly:
		add(card.LevelWarning, "serving-older-path-only", "The card is only at "+card.LegacyPath+", where current clients do not look.",
			"Serve it at "+card.WellKnownPath+" too.")
	case wire.OlderPathDifferent:
		add(card.LevelNote, "serving-paths-differ", card.WellKnownPath+" and "+card.LegacyPath+" serve different bytes.",
			"Keep the two in step, unless the older path is meant for older clients.")
	}
	return findings
}
