package web

import (
	"cmp"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/verify"
)

type publishView struct {
	frame
	// URL names a live card. Card is a pasted one, which Host would serve with KeySet.
	URL, Card, Host, KeySet string
	IsPasted                bool
	// Withheld names the fields that were emptied, because they held a secret.
	Withheld []string

	Report  *inspect.Report
	Preview *profile
	// Target is what submitting registers, and is empty for a pasted card without a host.
	Target      string
	CanRestrict bool
}

func newPublishView(v *visit) *publishView {
	return &publishView{frame: frame{Title: "Publish an agent", Section: "publish"}, CanRestrict: v.caller.Role >= auth.Publisher}
}

// withholdSecrets empties each field that holds a secret, so that the page does not send it back.
func (p *publishView) withholdSecrets() {
	withhold := func(label string, text *string, holdsSecret bool) {
		if holdsSecret {
			*text, p.Withheld = "", append(p.Withheld, label)
		}
	}
	withhold("address", &p.URL, card.AddressHoldsSecret(p.URL) || card.HoldsSecret(p.URL))
	withhold("card", &p.Card, card.HoldsSecret(p.Card))
	withhold("domain", &p.Host, card.AddressHoldsSecret(p.Host) || card.HoldsSecret(p.Host))
	withhold("key set", &p.KeySet, p.KeySet != "" && !isPublicKeySet(p.KeySet))
}

// isPublicKeySet is false of all that is no key set, as a private key can be written in any form.
func isPublicKeySet(text string) bool {
	_, err := verify.ParseKeySet([]byte(text))
	return err == nil && !card.HoldsSecret(text)
}

func (s *site) publishPage(v *visit) error {
	page := newPublishView(v)
	page.Indexed, page.URL = true, v.QueryParam("url")
	if page.withholdSecrets(); page.Withheld != nil {
		v.Request().URL.RawQuery = "" // the link to sign in would repeat it
	}
	if err := s.Registry.Authorize(v.caller); err != nil {
		return err
	}
	return s.show(v, "publish", page)
}

func (s *site) preview(v *visit) error {
	page := newPublishView(v)
	page.URL, page.Card, page.Host, page.KeySet = v.field("url"), v.field("card"), v.field("host"), v.field("keySet")
	report, err := s.Registry.Check(v.ctx(), v.caller, registry.CheckRequest{URL: page.URL, Card: bytesOrNil(page.Card), Host: page.Host, KeySet: bytesOrNil(page.KeySet)})
	page.IsPasted = page.Card != ""
	page.withholdSecrets()
	if err != nil {
		return s.showRefused(v, "publish", page, err)
	}
	page.Report, page.Target = &report, cmp.Or(page.URL, page.Host)
	if report.Agent != nil {
		page.Preview = new(newProfile(*report.Agent))
	}
	return s.show(v, "publish", page)
}

func bytesOrNil(text string) []byte {
	if text == "" {
		return nil
	}
	return []byte(text)
}

type registeredView struct {
	frame
	wire.Registered
}

func (s *site) register(v *visit) error {
	request := wire.Registration{URL: v.field("url"), Groups: v.listField("groups")}
	if v.field("private") != "" {
		request.Private = new(true)
	}
	result, err := s.Registry.Register(v.ctx(), v.caller, request)
	if err != nil {
		page := newPublishView(v)
		page.URL = request.URL
		page.withholdSecrets()
		return s.showRefused(v, "publish", page, err)
	}
	if len(result.Agents) == 1 && len(result.Skipped) == 0 {
		return v.redirect("/status/" + result.Agents[0].ID)
	}
	return s.show(v, "registered", &registeredView{frame: frame{Title: "Cards of " + result.Domain, Section: "publish"}, Registered: result})
}

type statusView struct {
	frame
	wire.AgentStatus
	// CanOpen is set where the agent's own page answers the caller.
	CanOpen bool
	Badge   badgeSnippet
}

func (s *site) status(v *visit) error {
	standing, err := s.Registry.Standing(v.ctx(), v.caller, v.Param("id"))
	if err != nil {
		return err
	}
	page := &statusView{frame: frame{Title: "Status of the agent on " + standing.Domain, Section: "publish"}, AgentStatus: standing}
	switch agent, err := s.Registry.Agent(v.ctx(), v.caller, standing.ID); {
	case err == nil:
		page.CanOpen = true
		if s.isPublic(agent) {
			page.Badge = s.badgeSnippet(agent.ID)
		}
	case registry.Explain(err).Kind != fault.NotFound:
		return err
	}
	return s.show(v, "status", page)
}

// isPublic reports whether anyone at all can see the agent.
func (s *site) isPublic(agent wire.Agent) bool {
	return agent.Status == wire.Listed && !agent.Private && !s.Registry.IsPrivate()
}
