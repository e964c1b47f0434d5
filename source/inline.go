package source

import (
	"context"
	"errors"
	"net/http"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/crawler"
)

// fetchInline takes a card out of the ARD manifest that holds it.
func (c *Cards) fetchInline(ctx context.Context, request Request, wanted crawler.Source, fetch *Fetch) error {
	body := request.Entry.Card
	if body != nil {
		fetch.URL = request.Source.URL
		fetch.Served.Lifetime = lifetimeOf(request.Entry.Header)
		fetch.Answer = crawler.Outcome{Header: request.Entry.Header, Status: http.StatusOK}
		return fetch.parseInline(body, wanted)
	}
	response, validators, err := c.Inspector.Fetcher.Get(ctx, request.Source.URL, wanted.Validators, wanted.Private)
	if err != nil {
		return err
	}
	fetch.noteAnswer(request.Source.URL, response, validators, request.Known)
	if fetch.NotModified {
		fetch.Served.SHA256 = request.Known.SHA256
		return nil
	}
	body, err = manifest.InlineCard(response.Body, response.URL, request.Source.Entry)
	if errors.Is(err, manifest.ErrNoEntry) {
		return &crawler.Failure{Status: response.Status, Finding: card.Finding{
			Level: card.LevelError, Code: agent.CodeEntryMissing, Message: "The ARD manifest no longer holds this card.",
			Remedy: "Put the entry back, with the same identifier.",
		}}
	}
	if err != nil {
		return &crawler.Failure{Status: response.Status, Finding: card.Finding{
			Level: card.LevelError, Code: "catalog-unreadable", Message: "The card cannot be read, because " + err.Error() + ".",
			Remedy: "Repair the ARD manifest that holds it.",
		}}
	}
	return fetch.parseInline(body, wanted)
}

func (f *Fetch) parseInline(body []byte, wanted crawler.Source) error {
	sha256 := card.Hash(body)
	if sha256 == wanted.KnownSHA256 {
		f.noteCard(sha256, body, nil)
		return nil
	}
	if err := wanted.BeforeParse(len(body)); err != nil {
		return err
	}
	document, err := wanted.Parse(body)
	if refusal, ok := errors.AsType[*card.Refusal](err); ok {
		return &crawler.Failure{Finding: refusal.Finding, Status: http.StatusOK}
	}
	f.noteCard(sha256, body, document)
	return err
}
