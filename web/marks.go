package web

import (
	"html/template"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// marks are the short statements beside an agent's name. The agent's page says what each establishes.
// They are made of constants alone, so no publisher's text passes unescaped.
func marks(agent wire.Agent) template.HTML {
	var html strings.Builder
	add := func(applies bool, class, meaning, label string) {
		if applies {
			html.WriteString(`<li class="mark ` + class + `" title="` + meaning + `">` + label + `</li>`)
		}
	}
	signed := agent.Signature.Status == card.Verified
	trusted := agent.Signature.KeySource == card.KeyTrusted
	add(agent.Private, "locked", "Only curators and named groups can see this agent", "Private")
	add(agent.Featured, "starred", "Chosen by a curator of this registry", "Featured")
	add(signed && trusted, "signed good", "The card is signed with a key that the operator trusts for this domain", "Signed, trusted key")
	add(signed && !trusted, "signed good", "The card is signed with a key from its own host, which shows control of that host", "Signed by host")
	add(agent.Signature.Status == card.Partial, "signed warn", "The signature leaves out an authentication address", "Partly signed")
	add(agent.Signature.Status == card.Unverifiable, "alert warn", "The card has a signature that cannot be checked", "Signature unchecked")
	add(agent.Signature.Status == card.Invalid, "alert bad", "The signature does not match the card", "Invalid signature")
	add(agent.DomainVerified, "proven good", "Someone showed this registry that they control the domain", "Domain proven")
	add(agent.Health == wire.HealthUnreachable, "alert bad", "The endpoint did not answer the last probe", "Endpoint down")
	add(agent.Health == wire.HealthNotA2A, "alert warn", "The endpoint answered the last probe, but not as an A2A agent", "Endpoint is not A2A")
	if html.Len() == 0 {
		return ""
	}
	return template.HTML(`<ul class="marks">` + html.String() + `</ul>`)
}
