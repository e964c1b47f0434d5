//go:build corpus

package web

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// publishCorpus serves each published card from a simulated host, and returns those that can be listed.
func (c *catalogue) publishCorpus() (listed []wire.Agent) {
	paths := must(filepath.Glob(filepath.Join(os.Getenv("AGENTDEX_CORPUS"), "cards", "real", "*.json")))
	if len(paths) == 0 {
		c.t.Fatal("set AGENTDEX_CORPUS to the folder that holds cards/real")
	}
	for i, path := range paths {
		host := fmt.Sprintf("card%d.example", i)
		c.Network.Host(host).SetCard(must(os.ReadFile(path)))
		c.visitor().get("/publish").submit("Preview", "url", host).hasStatus(http.StatusOK)
		if result, err := c.Register(c.t.Context(), c.Admin, wire.Registration{URL: host}); err == nil {
			listed = append(listed, result.Agents...)
		}
	}
	if len(listed) < len(paths)/2 {
		c.t.Fatalf("only %d of %d cards were listed", len(listed), len(paths))
	}
	c.t.Logf("%d of %d cards were listed", len(listed), len(paths))
	return listed
}

func TestPublishedCardsHavePages(t *testing.T) {
	c := start(t)
	for _, agent := range c.publishCorpus() {
		c.visitor().get(domainURL(agent.Domain)).shows("1 agent")
		c.visitor().get(agentURL(agent.ID)).hasStatus(http.StatusOK).shows(card.Plain(agent.Name)).lacks("ZgotmplZ")
	}
}
