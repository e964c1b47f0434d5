package web

import (
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/registry"
)

// proofView is at its first step without a Challenge, and at its last with an Ownership.
type proofView struct {
	frame
	Domain    string
	Challenge *registry.Challenge
	Ownership *registry.Ownership
}

func newProofView(domain string) *proofView {
	return &proofView{frame: frame{Title: "Prove a domain", Section: "publish"}, Domain: domain}
}

func (s *site) proofPage(v *visit) error {
	if err := s.Registry.Authorize(v.caller); err != nil {
		return err
	}
	return s.show(v, "prove", newProofView(v.QueryParam("domain")))
}

// challenge is a POST, so that the secret is in no address.
func (s *site) challenge(v *visit) error {
	page, err := s.challengeView(v)
	if err != nil {
		return s.showRefused(v, "prove", page, err)
	}
	return s.show(v, "prove", page)
}

func (s *site) challengeView(v *visit) (*proofView, error) {
	page := newProofView(v.field("domain"))
	challenge, err := s.Registry.Challenge(v.caller, page.Domain, v.field("secret"))
	if card.AddressHoldsSecret(page.Domain) {
		page.Domain = "" // it was refused, and is not sent back
	}
	if err == nil {
		page.Challenge = &challenge
	}
	return page, err
}

func (s *site) prove(v *visit) error {
	page, err := s.challengeView(v)
	if err != nil {
		return s.showRefused(v, "prove", page, err)
	}
	ownership, err := s.Registry.Prove(v.ctx(), v.caller, page.Domain, page.Challenge.Secret)
	if err != nil {
		return s.showRefused(v, "prove", page, err)
	}
	page.Ownership = &ownership
	return s.show(v, "prove", page)
}
