package registry

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

// Suspend takes a listed agent off show until it is restored. It is for curators.
func (r *Registry) Suspend(ctx context.Context, caller auth.Caller, id, reason string) (wire.Agent, error) {
	if err := firstOf(caller.Need(auth.Curator), validate.Required("reason", reason, validate.MaxReason)); err != nil {
		return wire.Agent{}, err
	}
	return r.act(ctx, caller, id, func(tx *txn, record *store.Record) error {
		if record.Accepted == nil {
			return fault.Errorf(fault.Conflict, "the agent was never listed: reject it instead")
		}
		record.Status, record.Reason = wire.Suspended, reason
		tx.audit("agent.suspend", id, record.CardURL, reason)
		return nil
	})
}

// Restore lists a suspended agent again, or returns what was rejected to the review queue. It is for curators.
func (r *Registry) Restore(ctx context.Context, caller auth.Caller, id, reason string) (wire.Agent, error) {
	if err := firstOf(caller.Need(auth.Curator), validate.Text("reason", reason, validate.MaxReason)); err != nil {
		return wire.Agent{}, err
	}
	return r.act(ctx, caller, id, func(tx *txn, record *store.Record) error {
		live := record.Version(record.Crawl.LiveVersion)
		switch {
		case record.Status == wire.Suspended:
			record.Status = wire.Listed
		case record.Status == wire.Rejected:
			record.Status, record.Waiting.State = wire.Pending, store.VersionWaiting
		case live != nil && live.State == store.VersionRejected:
			record.Waiting, live.State, record.Behind = live, store.VersionWaiting, false
		default:
			status, why := r.standing(record)
			return fault.Errorf(fault.Conflict, "no curator has suspended or rejected this agent. It is %s. %s", status, why)
		}
		record.Reason = ""
		tx.audit("agent.restore", id, record.CardURL, reason)
		return nil
	})
}

// Delete removes an agent and its history. It is for curators.
func (r *Registry) Delete(ctx context.Context, caller auth.Caller, id, reason string) error {
	if err := firstOf(caller.Need(auth.Curator), validate.Text("reason", reason, validate.MaxReason)); err != nil {
		return err
	}
	return r.transact(ctx, caller, func(tx *txn) error {
		record, err := tx.lockReadable(ctx, id)
		if err != nil {
			return err
		}
		tx.delete(record)
		tx.audit("agent.delete", id, record.CardURL, reason)
		return nil
	})
}

// Curate features, tags, annotates or hides an agent. It is for curators.
func (r *Registry) Curate(ctx context.Context, caller auth.Caller, id string, change wire.Curation) (wire.Agent, error) {
	if err := caller.Need(auth.Curator); err != nil {
		return wire.Agent{}, err
	}
	var site string
	if makesPublic := change.Private != nil && !*change.Private; makesPublic {
		record, err := r.load(ctx, caller, id, store.ToShow, r.reads)
		if err != nil {
			return wire.Agent{}, err
		}
		site = card.Site(record.Domain)
	}
	return r.actInSite(ctx, caller, site, id, func(tx *txn, record *store.Record) error {
		if site != "" && site != card.Site(record.Domain) {
			return fault.Errorf(fault.Conflict, "the agent has moved meanwhile; look at it again")
		}
		assign(&record.Featured, change.Featured)
		assign(&record.CuratorTags, change.Tags)
		assign(&record.CuratorNote, change.Note)
		if err := firstOf(validate.Names("tag", record.CuratorTags), validate.Text("note", record.CuratorNote, validate.MaxReason)); err != nil {
			return err
		}
		if change.Featured != nil || change.Tags != nil || change.Note != nil {
			tx.audit("agent.curate", id, fmt.Sprintf("featured: %t; tags: %s; note: %s", record.Featured, strings.Join(record.CuratorTags, ", "), record.CuratorNote), "")
		}
		groups := record.Groups
		if change.Private != nil && !*change.Private {
			groups = nil
		}
		assign(&groups, change.Groups)
		private, err := isPrivate(change.Private, groups, record.Private)
		if err != nil {
			return err
		}
		return tx.setVisibility(ctx, record, private, groups)
	})
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// setVisibility needs the site's lock to make an agent public.
func (tx *txn) setVisibility(ctx context.Context, record *store.Record, private bool, groups []string) error {
	if record.Private == private && slices.Equal(record.Groups, groups) {
		return nil
	}
	switch {
	case private && !record.Private:
		// Anyone can be first to register a public card, which must not let them see it once it is hidden.
		record.RegisteredBy, record.Delisted = tx.caller.Subject, false
	case !private && record.Private:
		admission, err := tx.Admission(ctx, record.Domain, record.Identity)
		if err != nil {
			return err
		}
		if admission.Public {
			return fault.Errorf(fault.Conflict, "a public agent has the same card URL: delete one of the two first")
		}
		record.Delisted = admission.Delisted
		tx.WithholdHistory(record)
	}
	record.Private, record.Groups = private, groups
	tx.audit("agent.visibility", record.ID, fmt.Sprintf("private: %t; groups: %s", private, strings.Join(groups, ", ")), "")
	return nil
}
