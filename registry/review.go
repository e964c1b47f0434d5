package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

func (r *Registry) worklist(ctx context.Context, caller auth.Caller, list wire.Worklist, page Page) (records []*store.Record, total int, next string, err error) {
	var after int64
	scope := "worklist:" + string(list)
	limit, err := page.Start(scope, &after)
	if err := firstOf(caller.Need(auth.Curator), err); err != nil {
		return nil, 0, "", err
	}
	if !slices.Contains(wire.Worklists, list) {
		return nil, 0, "", fault.Errorf(fault.Invalid, "the list %q is unknown: use one of %v", card.Cut(string(list), validate.MaxName), wire.Worklists)
	}
	found, err := r.store.WorklistPage(ctx, list, after, limit)
	if found.Next != 0 {
		next = cursor.Encode(scope, found.Next)
	}
	return found.Items, found.Total, next, err
}

// Worklist returns the agents of one worklist. It is for curators.
func (r *Registry) Worklist(ctx context.Context, caller auth.Caller, list wire.Worklist, page Page) (wire.AgentPage, error) {
	records, total, next, err := r.worklist(ctx, caller, list, page)
	result := wire.AgentPage{Agents: []wire.Agent{}, Total: total, NextCursor: next}
	for _, record := range records {
		result.Agents = append(result.Agents, r.agent(record).Abridged())
	}
	return result, err
}

// Reviews returns the new agents and the changes that wait. It is for curators.
func (r *Registry) Reviews(ctx context.Context, caller auth.Caller, page Page) (wire.ReviewPage, error) {
	records, total, next, err := r.worklist(ctx, caller, wire.WorklistWaiting, page)
	result := wire.ReviewPage{Reviews: []wire.ReviewItem{}, Total: total, NextCursor: next}
	for _, record := range records {
		agent := r.agent(record).Abridged()
		if agent.Waiting == nil {
			continue // decided since the page was chosen
		}
		var before card.Reading
		if record.Accepted != nil {
			before = record.Accepted.Reading
		}
		item := wire.ReviewItem{
			Agent: agent, Waiting: *agent.Waiting, New: record.Accepted == nil, Number: record.Waiting.Number,
			Diff: wire.Diff{Changes: card.Diff(before, record.Waiting.Reading)}.Abridged(), Findings: record.Waiting.Reading.Findings,
		}
		if item.New && record.PrivateTwin && !record.Private {
			item.Reasons = append(slices.Clone(item.Reasons), reasonPrivateTwin)
		}
		result.Reviews = append(result.Reviews, item)
	}
	return result, err
}

// waitingVersion returns the waiting version, provided that it is the one that the caller saw.
func waitingVersion(record *store.Record, sha256 string) (*store.Version, error) {
	switch {
	case sha256 == "":
		return nil, fault.Errorf(fault.Invalid, "give the sha256 of the version that you reviewed")
	case record.Waiting == nil:
		return nil, fault.Errorf(fault.Conflict, "no version of this agent waits for review")
	case !strings.EqualFold(record.Waiting.SHA256, sha256):
		return nil, fault.Errorf(fault.Conflict, "that is not the version that waits; the card may have changed since you saw it, so review it again")
	}
	return record.Waiting, nil
}

// needCuratorOrOwner lets an owner's token through to the check against the agent's domain.
func needCuratorOrOwner(c auth.Caller) error {
	if c.Domain != "" {
		return nil
	}
	return c.Need(auth.Curator)
}

// Approve accepts the waiting version with this hash. It is for curators, and for the
// domain's owner where it is a change that is newer than their proof.
func (r *Registry) Approve(ctx context.Context, caller auth.Caller, id, sha256, reason string) (wire.Agent, error) {
	if err := firstOf(needCuratorOrOwner(caller), validate.Text("reason", reason, validate.MaxReason)); err != nil {
		return wire.Agent{}, err
	}
	return r.act(ctx, caller, id, func(tx *txn, record *store.Record) error {
		if caller.Role < auth.Curator && !owns(caller, record) {
			return notOwner(caller)
		}
		version, err := waitingVersion(record, sha256)
		if err != nil {
			return err
		}
		if caller.Role < auth.Curator {
			if err := r.ownerMayApprove(caller, record); err != nil {
				return err
			}
		}
		if problem := r.errorsOf(record.Rules, version.Reading); len(problem) > 0 {
			return refused(record.Domain, problem)
		}
		version.Decision = reason
		accept(record)
		tx.audit("agent.approve", id, version.SHA256, reason)
		return nil
	})
}

func (r *Registry) ownerMayApprove(owner auth.Caller, record *store.Record) error {
	switch {
	case record.Accepted == nil:
		return fault.Errorf(fault.Forbidden, "a new agent needs a curator's approval")
	case r.config.Review == ReviewAll:
		return fault.Errorf(fault.Forbidden, "in this registry every change needs a curator's approval")
	case !owner.ProvenAt.Before(record.Waiting.SeenAt):
		return fault.Errorf(fault.Forbidden, "the proof of %s is newer than this change, so a curator must approve it", owner.Domain)
	// Whoever takes over a lapsed domain can prove it first and publish a card after.
	case record.Gone && !owner.ProvenAt.Before(*record.Accepted.AcceptedAt):
		return fault.Errorf(fault.Forbidden, "the agent was gone, and the proof of %s is newer than its listing, so a curator must approve its return", owner.Domain)
	case repeatsRejected(record):
		return fault.Errorf(fault.Forbidden, "a curator has rejected a change with the same risk, so a curator must approve this one")
	}
	return nil
}

// repeatsRejected keeps an owner from overruling a rejection by publishing the change again with another byte.
func repeatsRejected(record *store.Record) bool {
	waitsFor := func(reason card.Reason) bool {
		return slices.ContainsFunc(record.Waiting.Reasons, func(r card.Reason) bool { return r.Code == reason.Code && r.Message == reason.Message })
	}
	return slices.ContainsFunc(record.Versions, func(version *store.Version) bool {
		return version.State == store.VersionRejected && slices.ContainsFunc(version.Reasons, waitsFor)
	})
}

// Reject turns down the waiting version with this hash. It does not wait again when it is fetched again.
func (r *Registry) Reject(ctx context.Context, caller auth.Caller, id, sha256, reason string) (wire.Agent, error) {
	if err := firstOf(caller.Need(auth.Curator), validate.Required("reason", reason, validate.MaxReason)); err != nil {
		return wire.Agent{}, err
	}
	return r.act(ctx, caller, id, func(tx *txn, record *store.Record) error {
		version, err := waitingVersion(record, sha256)
		if err != nil {
			return err
		}
		version.State, version.Decision, record.Crawl.SettledRevision = store.VersionRejected, reason, 0
		if record.Accepted == nil {
			record.Status, record.Reason = wire.Rejected, reason
		} else {
			record.Waiting, record.Behind = nil, true
		}
		tx.audit("agent.reject", id, version.SHA256, reason)
		return nil
	})
}
