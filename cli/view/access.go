package view

import (
	"cmp"

	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Identity writes who a registry takes the caller for.
func Identity(p *terminal.Printer, identity client.Identity) {
	p.Styledf(terminal.Bold, "You are %s.", cmp.Or(identity.Subject, "anonymous"))
	p.Field("Role", only(identity.Subject != "" && identity.Domain == "", identity.Role))
	p.Field("Owner of", identity.Domain)
	p.Field("Groups", list(identity.Groups))
	p.Field("Until", whenOr(identity.ExpiresAt, ""))
	p.Field("Warning", identity.Warning)
}

// Challenge writes the steps that prove a domain.
func Challenge(p *terminal.Printer, challenge wire.Challenge) {
	p.Styledf(terminal.Bold, "1. Publish this value in one of two places, and leave it there.")
	p.Field("Value", challenge.Value)
	p.Field("In DNS", "as a TXT record at "+challenge.DNSName)
	p.Field("Or on the web", "as a line of "+challenge.FileURL)
	p.Heading(terminal.Bold, "2. Finish with the secret. Do not publish it: whoever has it gets the domain's token.")
	p.Linef("agentdex prove %s --secret %s", challenge.Domain, challenge.Secret)
}

// NewWebhook writes a webhook with the secret that signs its deliveries.
func NewWebhook(p *terminal.Printer, hook wire.Webhook) {
	p.Styledf(terminal.Bold, "Changes will be sent to %s.", hook.URL)
	p.Field("ID", hook.ID)
	p.Field("Filter", hook.Filter)
	p.Field("Groups", list(hook.Groups))
	p.Field("Secret", hook.Secret, "It signs each delivery, and is shown this once.")
}

// AdoptedWebhook writes who answers for a webhook now.
func AdoptedWebhook(p *terminal.Printer, hook wire.Webhook) {
	p.Styledf(terminal.Bold, "The webhook to %s now belongs to %s.", hook.URL, hook.CreatedBy)
	p.Field("Until", whenOr(hook.ExpiresAt, ""))
	p.Field("Paused", hook.PausedReason)
}
