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
	offered := agent.Interfaces[:min(len(agent.Interfaces), maxInterfaceChoices)]
	for i, endpoint := range offered {
		if strconv.Itoa(i+1) == asked && snippet.Supports(endpoint) {
			chosen = i
		}
	}
	for i, endpoint := range offered {
		if snippet.Supports(endpoint) {
			address := agentURL(agent.ID) + "?interface=" + strconv.Itoa(i+1) + "#call"
			e.Choices = append(e.Choices, link{Label: endpoint.Binding + " " + endpoint.ProtocolVersion, URL: address, Current: i == chosen})
		}
	}
	e.Set, err = snippet.For(agent.Card, agent.Interfaces[chosen])
	return e, err
}
