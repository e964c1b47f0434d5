package registry

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

// fetchInline fetches a card that lives inside a catalogue. Its URL is the catalogue's, with its identifier as the fragment.
func (r *Registry) fetchInline(ctx context.Context, source crawler.Source) (crawler.Fetched, error) {
	cardURL := source.Target.URL
	address, _, _ := strings.Cut(cardURL.String(), "#")
	response, validators, err := r.inspector.Fetcher.Get(ctx, address, source.Validators, source.Private)
	if err != nil {
		return crawler.Fetched{}, err
	}
	if response.Status == http.StatusNotModified {
		return crawler.Fetched{URL: cardURL, Response: response, NotModified: true, SHA256: source.KnownSHA256, Validators: validators}, nil
	}
	missing := &crawler.Failure{Status: http.StatusGone, Finding: card.Finding{
		Level: card.LevelError, Code: "catalog-entry-missing", Message: "The catalogue no longer holds this card.", Remedy: "Put the entry back, with the same identifier.",
	}}
	body, err := manifest.InlineCard(response.Body, response.URL, cardURL.Fragment)
	if err != nil {
		if !errors.Is(err, manifest.ErrNoEntry) {
			missing.Status, missing.Message = http.StatusOK, "The card cannot be read, because "+err.Error()+"."
		}
		return crawler.Fetched{}, missing
	}
	fetched, err := inlineCard(cardURL, response, body, source)
	fetched.Validators = validators
	return fetched, err
}

// inlineCard presents a card from a catalogue as if it had been served alone.
func inlineCard(cardURL *url.URL, from *egress.Response, body []byte, source crawler.Source) (crawler.Fetched, error) {
	response := *from
	response.Body = body
	fetched := crawler.Fetched{URL: cardURL, Response: &response, SHA256: card.Hash(body)}
	if fetched.SHA256 == source.KnownSHA256 {
		return fetched, nil
	}
	var err error
	fetched.Document, err = source.Parse(body)
	if refusal, ok := errors.AsType[*card.Refusal](err); ok {
		return crawler.Fetched{}, &crawler.Failure{Finding: refusal.Finding, Status: http.StatusOK}
	}
	return fetched, err
}
