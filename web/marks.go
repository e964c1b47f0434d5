package web

import (
	"html/template"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// marks are the short statements beside an agent's name. The agent's page says what each establishes.
type marks struct {
	Signature                 card.Verdict
	KeySource                 card.KeySource
	Health                    wire.Health
	Proven, Featured, Private bool
}

func marksOf(agent wire.Agent) marks {
	return marks{
		Signature: agent.Signature.Status, KeySource: agent.Signature.KeySource, Health: agent.Health,
		Proven: agent.DomainVerified, Featured: agent.Featured, Private: agent.Private,
	}
}

// HTML is made of constants alone, so no publisher's text passes unescaped.
func (m marks) HTML() template.HTML {
	var html strings.Builder
	add := func(applies bool, class, meaning, label string) {
		if applies {
			html.WriteString(`<li class="mark ` + class + `" title="` + meaning + `">` + label + `</li>`)
		}
	}
	signed := m.Signature == card.Verified
	trusted := m.KeySource == card.KeyTrusted
	add(m.Private, "locked", "Only curators and named groups can see this agent", "Private")
	add(m.Featured, "starred", "Chosen by a curator of this registry", "Featured")
	add(signed && trusted, "signed good", "The card is signed with a key that the operator trusts for this domain", "Signed, trusted key")
	add(signed && !trusted, "signed good", "The card is signed with a key from its own host, which shows control of that host", "Signed by host")
	add(m.Signature == card.Partial, "signed warn", "The signature leaves out an authentication address", "Partly signed")
	add(m.Signature == card.Unverifiable, "alert warn", "The card has a signature that cannot be checked", "Signature unchecked")
	add(m.Signature == card.Invalid, "alert bad", "The signature does not match the card", "Invalid signature")
	add(m.Proven, "proven good", "Someone showed this registry that they control the domain", "Domain proven")
	add(m.Health == wire.HealthUnreachable, "alert bad", "The endpoint did not answer the last probe", "Endpoint down")
	add(m.Health == wire.HealthNotA2A, "alert warn", "The endpoint answered the last probe, but not as an A2A agent", "Endpoint is not A2A")
	if html.Len() == 0 {
		return ""
	}
	return template.HTML(`<ul class="marks">` + html.String() + `</ul>`)
}
