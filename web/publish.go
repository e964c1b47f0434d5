package web

import (
	"cmp"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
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

	Report  *wire.Report
	Preview *profile
	// Target is what submitting registers, and is empty for a pasted card without a host.
	Target      string
	CanRestrict bool
}

func newPublishView(r *request) *publishView {
	return &publishView{frame: frame{Title: "Publish an agent", Section: "publish"}, CanRestrict: r.caller.Role >= auth.Publisher}
}

// withholdSecrets empties each field that holds a secret, so that the page does not send it back.
func (p *publishView) withholdSecrets() {
	withhold := func(label string, text *string, holdsSecret bool) {
		if holdsSecret {
			*text = ""
			p.Withheld = append(p.Withheld, label)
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

func (s *site) publishPage(r *request) error {
	page := newPublishView(r)
	page.Indexed = true
	page.URL = r.QueryParam("url")
	page.withholdSecrets()
	if page.Withheld != nil {
		r.Request().URL.RawQuery = "" // the link to sign in would repeat it
	}
	if err := s.Registry.Authorize(r.caller); err != nil {
		return err
	}
	return s.show(r, "publish", page)
}

func (s *site) preview(r *request) error {
	page := newPublishView(r)
	page.URL = r.field("url")
	page.Card = r.field("card")
	page.Host = r.field("host")
	page.KeySet = r.field("keySet")
	report, err := s.Registry.Check(r.ctx(), r.caller, registry.CheckRequest{URL: page.URL, Card: bytesOrNil(page.Card), Host: page.Host, KeySet: bytesOrNil(page.KeySet)})
	page.IsPasted = page.Card != ""
	page.withholdSecrets()
	if err != nil {
		return s.showRefused(r, "publish", page, err)
	}
	page.Report = &report
	page.Target = cmp.Or(page.URL, page.Host)
	if report.Agent != nil {
		page.Preview = new(newProfile(*report.Agent))
	}
	return s.show(r, "publish", page)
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

// Fetch says how the registration's fetch of an agent's card went, and is empty where there was none.
func (v registeredView) Fetch(agent wire.Agent) notice {
	return notices[fetchNotice(agent, v.Notes...)]
}

func (s *site) register(r *request) error {
	registration := wire.Registration{URL: r.field("url"), Groups: wording.SplitList(r.field("groups"))}
	// Without a digest the list is empty and not nil, so that no card counts as seen.
	registration.Previewed = append([]string{}, r.Request().PostForm["previewed"]...)
	if r.field("private") != "" {
		registration.Private = new(true)
	}
	result, err := s.Registry.Register(r.ctx(), r.caller, registration)
	if err != nil {
		page := newPublishView(r)
		page.URL = registration.URL
		page.withholdSecrets()
		return s.showRefused(r, "publish", page, err)
	}
	hasMoreToSay := len(result.Notes) > 0 || len(result.Skipped) > 0 || result.MoreSkipped > 0
	if len(result.Agents) == 1 && !hasMoreToSay {
		name := fetchNotice(result.Agents[0])
		if result.Created {
			name = "created"
		}
		return s.redirectWithNotice(r, statusURL(result.Agents[0].ID), name)
	}
	return s.show(r, "registered", &registeredView{frame: frame{Title: "Cards of " + result.Domain, Section: "publish"}, Registered: result})
}
