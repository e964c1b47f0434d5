// Package inspect takes a card through the steps that need no database: fetch, parse, verify and read.
package inspect

import (
	"context"
	"net/url"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/verify"
)

// Inspector fetches cards and key sets through one guarded client.
type Inspector struct {
	Fetcher crawler.Fetcher
	Keys    *crawler.KeyCache
}

// New returns an Inspector with an empty key cache.
func New(client *egress.Client) *Inspector {
	return &Inspector{Fetcher: crawler.Fetcher{Client: client}, Keys: crawler.NewKeyCache(client)}
}

// Place is where a card is served, which decides its keys and which of its endpoints are usable.
type Place struct {
	// URL is nil where that is not known.
	URL *url.URL
	// FinalHost is the host after redirects.
	FinalHost     string
	Trusted       verify.KeySet
	Keys          verify.KeySource
	AllowsPrivate func(host string) bool
}

// Place describes a card that was fetched from a URL. private is whether its fetches may use the allowlist.
func (i *Inspector) Place(cardURL *url.URL, finalHost string, trusted verify.KeySet, private bool) Place {
	place := Place{URL: cardURL, FinalHost: finalHost, Trusted: trusted, Keys: i.Keys.Source(private)}
	if private {
		place.AllowsPrivate = i.Fetcher.Client.AllowsPrivate
	}
	return place
}

// Verify judges a card's signatures.
func (p Place) Verify(ctx context.Context, document *card.Document) verify.Result {
	verifier := verify.Verifier{FinalHost: p.FinalHost, Trusted: p.Trusted, Keys: p.Keys}
	if p.URL != nil {
		verifier.Host = p.URL.Host
	}
	return verifier.Verify(ctx, document.Tree)
}

// Read derives a card's reading under a verdict, with the findings of both.
func (p Place) Read(document *card.Document, verdict verify.Result) card.Reading {
	reading := document.Read(card.Origin{CardURL: p.URL, AllowsPrivate: p.AllowsPrivate}, verdict.Signature, verdict.Findings...)
	card.SortFindings(reading.Findings)
	return reading
}
