package web

import (
	"errors"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
)

const blocksPath = "/curate/blocks"

type blocksView struct {
	curatorPage
	Blocks []wire.Block
	Form   blockForm
}

type blockForm struct {
	Domain, Reason string
	// Replaces is the revision of the block that a conflict has shown.
	Replaces string
}

func (s *site) blocksView(r *request) (*blocksView, error) {
	found, err := s.Registry.Blocks(r.ctx(), r.caller, r.QueryParam("cursor"))
	return &blocksView{curatorPage: newCuratorPage(r, blocksPath, found.NextCursor), Blocks: found.Blocks}, err
}

func (s *site) blocks(r *request) error {
	page, err := s.blocksView(r)
	if err != nil {
		return err
	}
	return s.show(r, "blocks", page)
}

func (s *site) block(r *request) error {
	typed := blockForm{Domain: r.field("domain"), Reason: r.field("reason")}
	err := s.Registry.Block(r.ctx(), r.caller, typed.Domain, typed.Reason, new(r.field("revision")))
	if err == nil {
		return s.redirectWithNotice(r, r.next(blocksPath), "block")
	}
	if conflict, ok := errors.AsType[registry.BlockConflict](err); ok {
		typed.Replaces = registry.BlockRevision(conflict.Current)
	}
	if card.AddressHoldsSecret(typed.Domain) {
		typed.Domain = ""
	}
	typed.Reason = card.Mask(typed.Reason)
	return s.showBlocksRefused(r, typed, err)
}

func (s *site) unblock(r *request) error {
	if err := s.Registry.Unblock(r.ctx(), r.caller, r.field("domain"), new(r.field("revision"))); err != nil {
		return s.showBlocksRefused(r, blockForm{}, err)
	}
	return s.redirectWithNotice(r, r.next(blocksPath), "unblock")
}

func (s *site) showBlocksRefused(r *request, typed blockForm, refusal error) error {
	if !explain.Is(refusal, fault.Conflict, fault.Invalid) {
		return refusal
	}
	page, err := s.blocksView(r)
	if err != nil {
		return err
	}
	page.Form = typed
	return s.showRefused(r, "blocks", page, refusal)
}
