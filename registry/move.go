package registry

import (
	"context"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

// Move gives an agent another card URL, and keeps its id and history. It is for curators, and for
// an owner, who shows the token for the new domain as targetOwner unless the domain stays the same.
func (r *Registry) Move(ctx context.Context, caller, targetOwner auth.Caller, id, address string, revision *int) (wire.Agent, error) {
	ctx, end := r.budgets.requests.Begin(ctx)
	defer end()
	if err := needRoleFor(wire.ActionMove, caller); err != nil {
		return wire.Agent{}, err
	}
	record, err := r.load(ctx, caller, id, agent.Actor.Reads)
	if err != nil {
		return wire.Agent{}, err
	}
	move := agent.Moved{By: caller.Actor(), TargetOwner: targetOwner.Actor(), Revision: revision, Typed: address}
	if move.IsRepeat(record.Agent) {
		return r.view(caller, record), nil
	}
	fetch, err := r.prepareMove(ctx, caller, record.Agent, move)
	if err != nil {
		return wire.Agent{}, err
	}
	move.To, move.Seen = fetch.Source, fetch.Observation
	err = r.transact(ctx, caller, func(tx *txn) (err error) {
		if err := tx.LockSite(ctx, move.To.Site); err != nil {
			return err
		}
		if record, err = tx.Lock(ctx, store.ByID(id)); err != nil {
			return store.OrNotFound(err, agent.ErrNoAgent)
		}
		return tx.move(ctx, record, move, &fetch.Answer)
	})
	if err != nil {
		return wire.Agent{}, err
	}
	return r.view(caller, record), nil
}

func (r *Registry) prepareMove(ctx context.Context, caller auth.Caller, a agent.Agent, move agent.Moved) (*source.Fetch, error) {
	target, err := card.ParseTarget(move.Typed)
	if err != nil {
		return nil, invalid(err)
	}
	if move.To, err = r.sourceOf(ctx, caller, target, move.Typed); err != nil {
		return nil, err
	}
	if move.To.Server() == a.Server() && caller.Role >= auth.Curator {
		move.To.Credentials = a.Credentials
	}
	found, err := r.store.LookUp(ctx, move.To)
	if err != nil {
		return nil, err
	}
	move.Address = found.Address
	if err := move.Check(a, r.policy); err != nil {
		return nil, err
	}
	fetch, err := r.fetch(ctx, 0, source.Request{Source: move.To, Fence: found.Fence, Discover: true})
	if err != nil {
		return nil, err
	}
	return fetch, r.verifyNew(ctx, fetch, found.Address)
}

func (tx *txn) move(ctx context.Context, record *store.Record, move agent.Moved, answer *crawler.Outcome) error {
	if move.IsRepeat(record.Agent) {
		return nil
	}
	found, err := tx.LookUp(ctx, move.To)
	if err != nil {
		return err
	}
	move.Address = found.Address
	if err := move.Check(record.Agent, tx.registry.policy); err != nil {
		return err
	}
	if found.HasPublic && !record.Private {
		if err := tx.makeWay(ctx, move); err != nil {
			return err
		}
	}
	if move.To.Site != record.Site && !move.By.IsCurator {
		if err := tx.checkQuota(ctx, move.To.Site, claim{private: record.Private, owner: true}); err != nil {
			return err
		}
	}
	_, err = tx.take(ctx, arrival{what: move, answer: answer}, record)
	return err
}

// makeWay deletes the public registration at an address, so that a stranger's cannot stop a move.
func (tx *txn) makeWay(ctx context.Context, move agent.Moved) error {
	return tx.LockEach(ctx, store.ByIdentity(move.To.Identity), func(record *store.Record) error {
		if record.Private {
			return nil
		}
		return tx.apply(ctx, record, agent.Displaced{By: move.By})
	})
}
