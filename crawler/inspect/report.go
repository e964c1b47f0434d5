package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/verify"
)

var errBusy = &crawler.Failure{Finding: card.Finding{
	Level: card.LevelError, Code: "timeout", Message: "The registry was busy with other large cards.", Remedy: "Check the card again.",
}}

// CheckLive fetches a card as a registration would, and reports on it and on how it is served.
func (i *Inspector) CheckLive(ctx context.Context, target card.Target, trusted verify.KeySet, private bool) wire.Report {
	source := crawler.Source{Target: target, Discover: true, Private: private}
	source.BeforeParse = func(bodyBytes int) error {
		if crawler.Reserve(ctx, bodyBytes) != nil {
			return errBusy
		}
		return nil
	}
	fetched, err := i.Fetcher.Fetch(ctx, source)
	if failure, ok := errors.AsType[*crawler.Failure](err); ok {
		return wire.Report{Findings: []card.Finding{failure.Finding}}
	}
	report := i.Place(fetched.URL, fetched.Response.URL.Host, trusted, private).report(ctx, fetched.Document, fetched.SHA256)
	crawler.Release(ctx)
	report.FinalURL = egress.Place(fetched.Response.URL)
	if target.Entry != "" {
		report.Agent.CardURL += card.Fragment(target.Entry)
		return report // how its manifest is served is no finding about the card
	}
	serving, findings := i.Fetcher.Serving(ctx, source, fetched)
	report.Serving = &serving
	report.Add(findings...)
	return report
}

// File is a card that is given, and not fetched.
type File struct {
	Body []byte
	// Host is where it would be served, and KeySet is that host's. Both may be nil.
	Host   *card.Target
	KeySet *verify.KeySet
	// HostKeys, which may be nil, fetches Host's key set where KeySet is nil. Nothing else makes a request.
	HostKeys verify.KeySource
	// Trusted and AllowsPrivate are the operator's, and may be empty.
	Trusted       verify.KeySet
	AllowsPrivate func(host string) bool
}

// CheckFile reports on a card's bytes.
func CheckFile(ctx context.Context, file File) wire.Report {
	document, err := card.Parse(file.Body)
	if refusal, ok := errors.AsType[*card.Refusal](err); ok {
		return wire.Report{Findings: []card.Finding{refusal.Finding}}
	}
	place := Place{Trusted: file.Trusted, AllowsPrivate: file.AllowsPrivate}
	if file.Host != nil {
		place.URL = file.Host.URL
	}
	if file.KeySet != nil {
		place.Keys = fixedKeys(*file.KeySet)
	} else if file.Host != nil && file.HostKeys != nil {
		place.Keys = &fewKeySets{source: file.HostKeys}
	}
	return place.report(ctx, document, card.Hash(file.Body))
}

// fixedKeys answers for every key-set URL that the verifier allows.
type fixedKeys verify.KeySet

func (k fixedKeys) KeySet(context.Context, string, bool) (verify.KeySet, error) {
	return verify.KeySet(k), nil
}

// maxFileKeySets bounds the requests that a card can aim at a host which its author need not control.
const maxFileKeySets = 2

var errTooManyKeySets = fmt.Errorf("only %d are fetched for a pasted card, so give it with the card", maxFileKeySets)

// fewKeySets fetches the first key sets that one card names.
type fewKeySets struct {
	source verify.KeySource
	urls   []string
}

func (k *fewKeySets) KeySet(ctx context.Context, url string, refresh bool) (verify.KeySet, error) {
	if !slices.Contains(k.urls, url) {
		if len(k.urls) == maxFileKeySets {
			return verify.KeySet{}, errTooManyKeySets
		}
		k.urls = append(k.urls, url)
	}
	return k.source.KeySet(ctx, url, refresh)
}

func (p Place) report(ctx context.Context, document *card.Document, sha string) wire.Report {
	reading := p.Read(document, p.Verify(ctx, document))
	agent := &wire.Agent{SHA256: sha, Card: reading.Card, Signature: reading.Signature, Health: wire.HealthUnknown, UpdatedAt: time.Now().UTC()}
	if p.URL != nil {
		agent.Domain = p.URL.Hostname()
		agent.CardURL = p.URL.String()
	}
	report := wire.Report{IsCard: true, Agent: agent, Reading: reading}
	report.Add(slices.Concat(SecretKeyURL(document), reading.Findings)...)
	return report
}

const codeSecretAddress = "secret-in-address"

// SecretKeyURL returns an error finding where a signature names its key set by an address with a secret.
// It stops a new registration. An agent that is stored already goes on being fetched.
func SecretKeyURL(document *card.Document) []card.Finding {
	if document == nil || !document.NamesKeysWithSecret() {
		return nil
	}
	return []card.Finding{{
		Level: card.LevelError, Code: codeSecretAddress, Pointer: "/signatures", Message: "The URL of a signature's key set (jku) holds what looks like a secret.",
		Remedy: "Revoke it, serve the public key set without authentication, and sign again. Fetch credentials are for the card alone.",
	}}
}
