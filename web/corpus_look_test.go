//go:build browser && corpus

package web

import (
	"slices"
	"testing"

	"github.com/agentdex-project/agentdex/client/wire"
)

func TestInChromiumPublishedCardsFitAPhone(t *testing.T) {
	c := start(t)
	agents, b := c.publishCorpus(), c.browser()
	mostSchemes := slices.MaxFunc(agents, func(x, y wire.Agent) int { return len(x.Auth.Schemes) - len(y.Auth.Schemes) })
	b.inspectAll(map[string]string{"corpus-results": "/?q=pay+for+market+data", "corpus-agent": agentURL(mostSchemes.ID)})
	b.emulate("light", 360)
	for _, agent := range agents {
		b.open(agentURL(agent.ID))
		b.fits(agent.Name)
	}
}
