// Package agent is the model of an agent's life in the registry. Apply is the one function that changes an agent,
// and Allowed says what a caller can do to it. The package does no I/O and reads no clock.
package agent

import (
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Agent is all that the registry knows about one agent.
type Agent struct {
	// Seq orders agents by first registration.
	Seq int64
	ID  string
	Source

	// Status, StatusReason, Queued and PendingSince follow from the other fields. Apply keeps them current.
	Status       wire.Status
	StatusReason string
	// Queued is set while Candidate is in the review queue.
	Queued bool
	// PendingSince is set while no curator has ever decided on a new agent.
	PendingSince *time.Time
	// Revision rises with every change that a decision could depend on.
	Revision   int
	LastChange Change

	// Accepted is the version that clients get. Candidate is a newer one, which waits or was rejected.
	// A stored agent has at least one of them.
	Accepted, Candidate *Version
	LastVersion         int

	// Suspension is a curator's reason, and "" where there is none.
	Suspension string
	Rejections []Rejection
	// RejectedFor is the reason of the latest rejection, until a card is accepted.
	RejectedFor string
	// Gone is set once the card has been withdrawn, or the accepted one has long been out of reach.
	Gone bool
	// Deleted asks the store to remove the agent.
	Deleted bool

	Featured    bool
	CuratorTags []string
	CuratorNote string

	Private      bool
	Groups       []string
	RegisteredBy string

	Crawl     Crawl
	Probe     *wire.Probe
	CreatedAt time.Time

	Address
}

// SourceKind says what is at a source's URL.
type SourceKind string

// The kinds of source.
const (
	// AtURL is a card that is served by itself.
	AtURL SourceKind = "url"
	// Inline is a card inside an ARD manifest.
	Inline SourceKind = "inline"
)

// Source is where an agent's card comes from.
type Source struct {
	// Identity is the same for every spelling of the address.
	Identity string
	Kind     SourceKind
	// URL is the document that is fetched.
	URL string
	// Entry is the identifier under which that document holds an inline card.
	Entry  string
	Domain string
	Site   string
	// Credentials are sealed.
	Credentials []byte
	// PrivateNetwork lets fetches use the operator's --allow-private list.
	PrivateNetwork bool

	// Manifest is the origin whose ARD manifest brought the agent in. Dropped is set once that no longer names it.
	Manifest string
	Dropped  bool
	// Identifier and Queries are those of its entry in a manifest that may speak for it.
	Identifier string
	Queries    []string
}

// SourceAt returns the source of a card at a URL.
func SourceAt(target card.Target) Source {
	return Source{Identity: target.Identity(), Kind: AtURL, URL: target.URL.String(), Domain: target.Host, Site: card.Site(target.Host)}
}

// SourceInside returns the source of a card that an ARD manifest holds inline.
func SourceInside(manifest card.Target, entry string) Source {
	source := SourceAt(manifest.Inside(entry))
	source.Kind = Inline
	source.Entry = entry
	source.Identity += card.Fragment(entry)
	return source
}

// CardURL names the card to people and clients.
func (s Source) CardURL() string { return s.URL + card.Fragment(s.Entry) }

// SiblingIdentity is the identity of the same URL with "www." added to its host, or taken away.
func (s Source) SiblingIdentity() string {
	scheme, rest, _ := strings.Cut(s.Identity, "://")
	if apex, found := strings.CutPrefix(rest, "www."); found {
		return scheme + "://" + apex
	}
	return scheme + "://www." + rest
}

// Address is what holds at an agent's address, whether or not an agent is there.
type Address struct {
	Rules Rules
	// Delisted is the wish of the domain's owner. It does not reach private agents.
	Delisted bool
	// HasPublic and HasPrivate say whether another agent of each kind has the address.
	HasPublic, HasPrivate bool
	// HostWasRefused is set while a public agent of the host, with or without "www.", has a rejection or is suspended.
	// It is known only for an agent that was never listed.
	HostWasRefused bool
}

// Rules is what curators, operators and owners have laid down for a host.
type Rules struct {
	// Block is the reason for which the host, or a parent of it, is blocked; "" where it is not.
	Block string
	// Proven is set while an owner's proof of the host stands.
	Proven bool
	// TrustedKeys is a key set, or nil.
	TrustedKeys  []byte
	KeysRequired bool
}

// Shown is the version that stands for the agent: the accepted one, where there is one.
func (a Agent) Shown() *Version {
	if a.Accepted != nil {
		return a.Accepted
	}
	return a.Candidate
}

// Versions returns the accepted version and the candidate, where it has them.
func (a Agent) Versions() (versions []*Version) {
	for _, version := range []*Version{a.Accepted, a.Candidate} {
		if version != nil {
			versions = append(versions, version)
		}
	}
	return versions
}

// live is the version that the host served last.
func (a Agent) live() *Version {
	if a.Candidate != nil {
		return a.Candidate
	}
	return a.Accepted
}

func (a Agent) isDelisted() bool { return a.Delisted && !a.Private }

func (a Agent) isBlocked() bool { return a.Rules.Block != "" }

func (a Agent) candidateIs(state VersionState) bool {
	return a.Candidate != nil && a.Candidate.State == state
}
