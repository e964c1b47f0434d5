package web

import (
	"slices"
	"strconv"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/web/snippet"
)

// maxInterfaceChoices is more than any published card has.
const maxInterfaceChoices = 12

// examples are the snippets for one of an agent's interfaces.
type examples struct {
	snippet.Set
	// Choices lead to the snippets for each interface.
	Choices []link
}

// newExamples takes the number of an interface from the address, or else the first that the SDKs speak.
func newExamples(agent wire.Agent, asked string) (e examples, err error) {
	chosen := slices.IndexFunc(agent.Interfaces, snippet.Supports)
	if chosen < 0 {
		return e, nil
	}
	for i, endpoint := range agent.Interfaces[:min(len(agent.Interfaces), maxInterfaceChoices)] {
		if !snippet.Supports(endpoint) {
			continue
		}
		place := strconv.Itoa(i + 1)
		if place == asked {
			chosen = i
		}
		e.Choices = append(e.Choices, link{
			Label: endpoint.Binding + " " + endpoint.ProtocolVersion, URL: agentURL(agent.ID) + "?interface=" + place + "#call", Current: place == asked,
		})
	}
	if len(e.Choices) > 0 && !slices.ContainsFunc(e.Choices, func(choice link) bool { return choice.Current }) {
		e.Choices[0].Current = true
	}
	e.Set, err = snippet.For(agent.Card, agent.Interfaces[chosen])
	return e, err
}
