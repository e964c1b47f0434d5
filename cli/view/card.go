// Package view describes cards, agents and findings in plain words.
package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

const mostUnsignedPaths = 12

func list(items []string) string { return strings.Join(items, ", ") }

func remark(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

func describeCard(p *terminal.Printer, agent wire.Agent) {
	p.Heading(terminal.Bold, "Card")
	p.Field("Name", agent.Name)
	p.Field("Description", agent.Description)
	p.Field("Version", agent.Version)
	p.Field("Provider", agent.Provider.Organization+remark(agent.Provider.URL))
	p.Field("Documentation", agent.DocumentationURL)
	p.Field("Written for", wording.Labelled("A2A ", agent.Generation))
	p.Field("Interfaces", interfaces(agent.Interfaces)...)
	p.Field("Capabilities", capabilities(agent.Capabilities)...)
	p.Field("Takes", list(agent.InputModes))
	p.Field("Gives", list(agent.OutputModes))
	p.Field("Tags", list(agent.Tags))
	p.Field("Authentication", authentication(agent.Auth)...)
	p.Field("Signature", wording.Signature(agent.Signature)...)
	p.Field("Left unsigned", unsignedPaths(agent.Signature))

	p.Heading(terminal.Bold, wording.Count(len(agent.Skills), "skill"))
	for _, skill := range agent.Skills {
		p.Paragraph(2, terminal.Normal, skill.Name+remark(skill.ID))
		p.Paragraph(4, terminal.Faint, skill.Description)
		p.Paragraph(4, terminal.Faint, wording.Labelled("Tags: ", list(skill.Tags)))
		p.Paragraph(4, terminal.Faint, wording.Labelled("Needs: ", wording.Requirements(skill.Requirements)))
	}
}

func interfaces(all []card.Interface) []string {
	if len(all) == 0 {
		return []string{"none that a client can use"}
	}
	lines := make([]string, len(all))
	for i, each := range all {
		lines[i] = each.Binding + " at " + each.URL + wording.Labelled(", A2A ", each.ProtocolVersion) + wording.Labelled(", tenant ", each.Tenant)
	}
	if len(lines) > 1 {
		lines[0] += remark("preferred")
	}
	return lines
}

// authentication says what a client must bring, and then what each scheme is.
func authentication(auth card.Auth) []string {
	lines := []string{wording.Authentication(auth)}
	for _, scheme := range auth.Schemes {
		lines = append(lines, scheme.Name+": "+wording.Scheme(scheme)+wording.Labelled(", discovered at ", scheme.MetadataURL))
		for _, flow := range scheme.Flows {
			lines = append(lines, wording.Flow(flow)+remark(cmp.Or(flow.TokenURL, flow.AuthorizationURL)))
		}
	}
	return lines
}

func capabilities(c card.Capabilities) []string {
	var names []string
	if c.Streaming {
		names = append(names, "streaming")
	}
	if c.PushNotifications {
		names = append(names, "push notifications")
	}
	if c.ExtendedAgentCard {
		names = append(names, "an extended card")
	}
	lines := []string{list(names)}
	for _, extension := range c.Extensions {
		kind := "optional"
		if extension.Required {
			kind = "required"
		}
		lines = append(lines, kind+" extension "+extension.URI)
	}
	return lines
}

func unsignedPaths(s card.Signature) string {
	switch paths := s.UnsignedPaths; {
	case !s.Status.Holds():
		return ""
	case len(paths) == 0:
		return "nothing"
	case len(paths) > mostUnsignedPaths:
		return fmt.Sprintf("%s and %d more, which --json lists", list(paths[:mostUnsignedPaths]), len(paths)-mostUnsignedPaths)
	default:
		return list(paths)
	}
}
