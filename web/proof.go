package web

import (
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// proofView is at its first step without a Challenge, and at its last with an Ownership.
type proofView struct {
	frame
	Domain    string
	Challenge *wire.Challenge
	Ownership *wire.Ownership
}

func newProofView(domain string) *proofView {
	return &proofView{frame: frame{Title: "Prove a domain", Section: "publish"}, Domain: domain}
}

func (s *site) proofPage(r *request) error {
	if err := s.Registry.Authorize(r.caller); err != nil {
		return err
	}
	return s.show(r, "prove", newProofView(r.QueryParam("domain")))
}

// challenge is a POST, so that the secret is in no address.
func (s *site) challenge(r *request) error {
	page, err := s.challengeView(r)
	if err != nil {
		return s.showRefused(r, "prove", page, err)
	}
	return s.show(r, "prove", page)
}

func (s *site) challengeView(r *request) (*proofView, error) {
	page := newProofView(r.field("domain"))
	challenge, err := s.Registry.Challenge(r.caller, page.Domain, r.field("secret"))
	if card.AddressHoldsSecret(page.Domain) {
		page.Domain = "" // it was refused, and is not sent back
	}
	if err == nil {
		page.Challenge = &challenge
	}
	return page, err
}

func (s *site) prove(r *request) error {
	page, err := s.challengeView(r)
	if err != nil {
		return s.showRefused(r, "prove", page, err)
	}
	ownership, err := s.Registry.Prove(r.ctx(), r.caller, page.Domain, page.Challenge.Secret)
	if err != nil {
		return s.showRefused(r, "prove", page, err)
	}
	page.Ownership = &ownership
	return s.show(r, "prove", page)
}
