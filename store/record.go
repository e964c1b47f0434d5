package store

import (
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

// Record is all that is stored about one agent. The registry locks it, changes it and saves it.
type Record struct {
	Seq      int64
	ID       string
	Identity string
	CardURL  string
	Domain   string
	Site     string
	// Status is the curators' decision: pending, listed, rejected or suspended.
	Status wire.Status
	Reason string
	Gone   bool
	Behind bool

	Featured    bool
	CuratorTags []string
	CuratorNote string

	Private bool
	Groups  []string
	// Credentials are sealed.
	Credentials []byte
	// PrivateNetwork lets fetches for this agent use the operator's --allow-private list.
	PrivateNetwork bool
	RegisteredBy   string

	// Catalog is the origin whose catalogue brought the agent in, and Withdrawn is set once it no longer names it.
	Catalog   string
	Withdrawn bool
	Queries   []string

	Probe     *wire.Probe
	CreatedAt time.Time

	// Accepted and Waiting are among Versions. At least one of them is set.
	Accepted, Waiting *Version
	// Versions holds those two and the rejected ones.
	Versions []*Version
	Crawl    Crawl

	// The rest is read from other tables, and not saved.
	Rules       DomainRules
	Delisted    bool
	PrivateTwin bool

	acceptedNumber, waitingNumber, lastNumber int
	published                                 *search.Listing
	usesKeySets                               bool
}

// Shown is the version that stands for the agent: the accepted one, where there is one.
func (r *Record) Shown() *Version {
	if r.Accepted != nil {
		return r.Accepted
	}
	return r.Waiting
}

// Add gives a new version its number and adds it to Versions.
func (r *Record) Add(version *Version) {
	r.lastNumber++
	version.Number = r.lastNumber
	r.Versions = append(r.Versions, version)
}

// Version returns the loaded version with this number, or nil.
func (r *Record) Version(number int) *Version {
	for _, version := range r.Versions {
		if version.Number == number {
			return version
		}
	}
	return nil
}

var agentColumns = []string{
	"seq", "id", "identity", "card_url", "domain", "site", "status", "reason", "gone", "behind",
	"featured", "curator_tags", "curator_note", "private", "groups", "credentials", "private_network", "registered_by",
	"catalog", "withdrawn", "queries", "probe", "created_at", "accepted_version", "waiting_version", "last_version",
}

// fields points at the values of agentColumns, for reading and writing alike.
func (r *Record) fields() []any {
	return []any{
		&r.Seq, &r.ID, &r.Identity, &r.CardURL, &r.Domain, &r.Site, &r.Status, &r.Reason, &r.Gone, &r.Behind,
		&r.Featured, &r.CuratorTags, &r.CuratorNote, &r.Private, &r.Groups, &r.Credentials, &r.PrivateNetwork, &r.RegisteredBy,
		&r.Catalog, &r.Withdrawn, &r.Queries, &r.Probe, &r.CreatedAt, &r.acceptedNumber, &r.waitingNumber, &r.lastNumber,
	}
}
