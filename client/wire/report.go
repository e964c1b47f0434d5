package wire

import (
	"slices"

	"github.com/agentdex-project/agentdex/card"
)

// Report tells a publisher what a registry would make of a card.
type Report struct {
	IsCard   bool `json:"isCard"`
	Listable bool `json:"listable"`
	// Agent is nil for what is no card. It has no id and no status.
	Agent    *Agent         `json:"agent"`
	Findings []card.Finding `json:"findings"`
	// Digest names the card in a registration's Previewed. A registry sets it.
	Digest  string       `json:"digest,omitempty"`
	Reading card.Reading `json:"-"`
	// Serving is set for a live card.
	Serving *Serving `json:"serving,omitempty"`
	// FinalURL is where the fetch of a live card ended, an inline one's too, with any secret masked.
	FinalURL string `json:"-"`
}

// Add joins more findings to a report, and judges again whether the card is listable.
func (r *Report) Add(findings ...card.Finding) {
	// The copy is never nil, and can be sorted without touching the slice that Agent shares.
	r.Findings = append([]card.Finding{}, slices.Concat(r.Findings, findings)...)
	card.SortFindings(r.Findings)
	_, refused := card.FirstError(r.Findings)
	r.Listable = r.IsCard && !refused
}

// Serving is how a host serves its card. Text from the host is bounded and printable.
type Serving struct {
	URL          string `json:"url"`
	FinalURL     string `json:"finalUrl"`
	Redirects    []Hop  `json:"redirects,omitempty"`
	Millis       int    `json:"millis"`
	Bytes        int    `json:"bytes"`
	ContentType  string `json:"contentType"`
	CacheControl string `json:"cacheControl"`
	// FreshSeconds is absent when the headers give no lifetime.
	FreshSeconds *int         `json:"freshSeconds,omitempty"`
	ETag         string       `json:"etag,omitempty"`
	LastModified string       `json:"lastModified,omitempty"`
	Revalidation Revalidation `json:"revalidation"`
	// OlderPath is absent for a card that is not at a well-known path.
	OlderPath OlderPath `json:"olderPath,omitempty"`
}

// Hop is a URL that answered with a redirect.
type Hop struct {
	URL    string `json:"url"`
	Status int    `json:"status"`
}

// Revalidation is what a conditional request for an unchanged card got.
type Revalidation string

// The results of a conditional request.
const (
	RevalidationWorks       Revalidation = "not-modified"
	RevalidationIgnored     Revalidation = "ignored"
	RevalidationBodyChanged Revalidation = "body-changed"
	RevalidationFailed      Revalidation = "failed"
	RevalidationNotOffered  Revalidation = "no-validators"
)

// OlderPath is what /.well-known/agent.json holds.
type OlderPath string

// The states of the older path.
const (
	OlderPathAbsent    OlderPath = "absent"
	OlderPathSame      OlderPath = "same"
	OlderPathDifferent OlderPath = "different"
	OlderPathOnly      OlderPath = "only"
)
