package registry

import (
	"context"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

func notOwner(caller auth.Caller) error {
	switch {
	case !caller.Authenticated():
		return fault.Errorf(fault.Unauthenticated, "this needs the token of the domain's owner: prove the domain to get one")
	case caller.Domain == "":
		return fault.Errorf(fault.Forbidden, "this needs the token of the domain's owner: prove the domain to get one")
	}
	return fault.Errorf(fault.Forbidden, "this token is for %s alone", caller.Domain)
}

// Delist takes an agent off show for its owner. It stays off, whoever registers it, until its owner does.
func (r *Registry) Delist(ctx context.Context, caller auth.Caller, id, reason string) (wire.Agent, error) {
	if caller.Domain == "" {
		return wire.Agent{}, notOwner(caller)
	}
	if err := validate.Text("reason", reason, validate.MaxReason); err != nil {
		return wire.Agent{}, err
	}
	return r.act(ctx, caller, id, func(tx *txn, record *store.Record) error {
		if !owns(caller, record) {
			return notOwner(caller)
		}
		if record.Delisted {
			return nil
		}
		record.Delisted = true
		tx.audit("agent.delist", id, record.CardURL, reason)
		return tx.SetDelisted(ctx, record.Identity, true)
	})
}

// Move gives an agent another card URL, and keeps its id and history. It is for curators, and for
// an owner, who shows the token for the new domain as targetOwner unless the domain stays the same.
func (r *Registry) Move(ctx context.Context, caller, targetOwner auth.Caller, id, address string) (wire.Agent, error) {
	ctx, end := r.budgets.requests.Begin(ctx)
	defer end()
	if err := needCuratorOrOwner(caller); err != nil {
		return wire.Agent{}, err
	}
	record, err := r.load(ctx, caller, id, store.ToShow, r.reads)
	if err != nil {
		return wire.Agent{}, err
	}
	target, err := card.ParseTarget(address)
	if err != nil {
		return wire.Agent{}, invalid(err)
	}
	if err := mayMove(caller, targetOwner, record, target); err != nil {
		return wire.Agent{}, err
	}
	// The mover speaks for the new domain, so its own delisting does not bar them.
	app := application{caller: auth.Caller{Subject: auth.OwnerSubject(target.Host), Domain: target.Host}, target: target, private: record.Private, privateNetwork: caller.UsesPrivateNetwork()}
	if caller.Role >= auth.Curator {
		app.caller = caller
	}
	admission, err := r.store.Admission(ctx, target.Host, target.Identity())
	if err := firstOf(err, app.barred(admission)); err != nil {
		return wire.Agent{}, err
	}
	poll := store.Poll{Ticket: admission.Ticket, CardURL: target.URL.String(), Host: target.Host, PrivateNetwork: app.privateNetwork}
	if hostOf(record.CardURL) == target.URL.Host && caller.Role >= auth.Curator {
		poll.Credentials = record.Credentials
	}
	seen, err := r.fetch(ctx, poll, fetchOptions{discover: true})
	if err != nil {
		return wire.Agent{}, err
	}
	if err := r.examineAlone(ctx, seen, admission.Rules); err != nil {
		return wire.Agent{}, err
	}
	return r.actInSite(ctx, caller, card.Site(target.Host), id, func(tx *txn, record *store.Record) error {
		if err := mayMove(caller, targetOwner, record, target); err != nil {
			return err
		}
		return tx.move(ctx, record, app, seen)
	})
}

func mayMove(caller, targetOwner auth.Caller, record *store.Record, target card.Target) error {
	switch {
	case caller.Role < auth.Curator && !owns(caller, record):
		return notOwner(caller)
	case caller.Role < auth.Curator && target.Host != caller.Domain && target.Host != targetOwner.Domain:
		return fault.Errorf(fault.Forbidden, "prove %s too, and show its token as the target's", target.Host)
	case record.Rules.Block != "":
		return blocked(record.Domain, record.Rules)
	case target.Identity() == record.Identity:
		return fault.Errorf(fault.Conflict, "the agent is at this URL already")
	}
	return nil
}

func (tx *txn) move(ctx context.Context, record *store.Record, app application, seen *observation) error {
	host, site := app.target.Host, card.Site(app.target.Host)
	admission, err := tx.Admission(ctx, host, app.identity())
	if err := firstOf(err, app.barred(admission), tx.registry.refusal(seen, admission.Rules)); err != nil {
		return err
	}
	if !record.Private {
		if err := firstOf(tx.clearUnlisted(ctx, app.identity()), tx.SetDelisted(ctx, app.identity(), false)); err != nil {
			return err
		}
	}
	if site != record.Site && tx.caller.Role < auth.Curator {
		if err := tx.checkQuota(ctx, site, claim{private: record.Private, owner: true}); err != nil {
			return err
		}
	}
	tx.audit("agent.move", record.ID, record.CardURL+" to "+seen.fetched.URL.String(), "")
	tx.ForgetSecretDelisting(record)
	record.Identity, record.Domain, record.Site = app.identity(), host, site
	record.Rules, record.PrivateTwin, record.Delisted = admission.Rules, admission.Private, false
	record.Credentials, record.PrivateNetwork = seen.poll.Credentials, app.privateNetwork
	record.Catalog, record.Withdrawn, record.Queries = "", false, nil
	if !record.Private {
		record.RegisteredBy = app.caller.Subject
	}
	// Polls of the old URL may have been saved since the new one was fetched.
	seen.poll.Ticket = admission.Ticket
	tx.registry.apply(record, seen)
	return nil
}

// clearUnlisted makes way at a URL by deleting a registration that was never listed, so that a stranger's cannot stop a move.
func (tx *txn) clearUnlisted(ctx context.Context, identity string) error {
	records, err := tx.LockAll(ctx, store.ByIdentity(identity))
	for _, record := range records {
		switch {
		case record.Private:
		case record.Accepted != nil:
			return fault.Errorf(fault.Conflict, "the agent %s is at that URL already; a curator can delete it", record.ID)
		default:
			tx.delete(record)
			tx.audit("agent.delete", record.ID, record.CardURL, "another agent moved to its URL")
		}
	}
	return err
}
