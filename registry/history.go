package registry

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/store"
)

// CardBytes is a card as it was served.
type CardBytes = store.CardBytes

// Card returns the bytes of the version with a hash or, for "", of the one that stands for the agent.
func (r *Registry) Card(ctx context.Context, caller Caller, id, sha256 string) (CardBytes, error) {
	if sha256 == "" && isID(id) && r.Admit(caller) == nil {
		if found, err := r.store.PublicCard(ctx, id); !errors.Is(err, store.ErrNotFound) {
			return found, err
		}
	}
	record, err := r.load(ctx, caller, id, store.ToShow, r.reads)
	if err := firstOf(err, checkText("hash", sha256, maxName)); err != nil {
		return CardBytes{}, err
	}
	if sha256 == "" {
		sha256 = record.Shown().SHA256
	}
	found, err := r.store.VersionBytes(ctx, record.Seq, sha256, !caller.manages(record))
	return found, orNotFound(err, Errorf(NotFound, "the agent has no version with this hash"))
}

// Version is one entry of an agent's history.
type Version struct {
	Number int    `json:"number"`
	SHA256 string `json:"sha256"`
	// State is accepted, waiting, rejected or superseded.
	State string `json:"state"`
	// Current is set on the accepted version that is on show.
	Current    bool         `json:"current"`
	Version    string       `json:"version"`
	Signature  card.Verdict `json:"signatureStatus"`
	SeenAt     time.Time    `json:"seenAt"`
	AcceptedAt *time.Time   `json:"acceptedAt,omitempty"`
	// Reasons and Decision, which say why it waited and what was said of it, are for those who manage the agent.
	Reasons  []card.Reason `json:"reasons,omitempty"`
	Decision string        `json:"decision,omitempty"`
	// Changes compares it with the accepted version before it, and is empty where none is kept.
	Changes []card.Difference `json:"changes"`
}

// Versions returns an agent's history, newest first. The public sees the accepted versions alone.
func (r *Registry) Versions(ctx context.Context, caller Caller, id string) ([]Version, error) {
	record, err := r.load(ctx, caller, id, store.ToShow, r.reads)
	if err != nil {
		return nil, err
	}
	history, err := r.store.History(ctx, record.Seq)
	manages, versions := caller.manages(record), []Version{}
	var before *card.Reading
	for _, stored := range history {
		version := Version{
			Number: stored.Number, SHA256: stored.SHA256, State: string(stored.State),
			Current: record.Accepted != nil && stored.Number == record.Accepted.Number,
			Version: stored.Reading.Card.Version, Signature: stored.Reading.Signature.Status,
			SeenAt: stored.SeenAt, AcceptedAt: stored.AcceptedAt, Changes: []card.Difference{},
		}
		accepted := stored.State == store.VersionAccepted
		if !accepted && !manages {
			continue
		}
		if manages {
			version.Reasons, version.Decision = stored.Reasons, stored.Decision
		}
		if before != nil {
			version.Changes = card.Diff(*before, stored.Reading)
		}
		if accepted {
			before = &stored.Reading
		}
		versions = append(versions, version)
	}
	slices.Reverse(versions)
	return versions, err
}
