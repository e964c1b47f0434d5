//go:build browser

package web

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/demo"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

// startDemo holds the demo's agents, with their history, their queue and their endpoints probed.
func startDemo(t *testing.T) *catalogue {
	samples := must(demo.Start())
	t.Cleanup(samples.Close)
	c := startOn(t, registrytest.Start(t, pgtest.Database(t), nil, samples.Egress(egress.Options{}), registry.Config{}))
	register := func(caller auth.Caller, targets []string) {
		for _, target := range targets {
			must(c.Register(t.Context(), caller, wire.Registration{URL: target}))
		}
	}
	register(c.Admin, samples.Targets())
	register(auth.Caller{}, samples.Unreviewed())
	register(c.Admin, samples.Evolve())
	for _, id := range c.find(search.Query{Filter: only(wire.KeySignature, "verified"), Limit: 3}) {
		must(c.Curate(t.Context(), c.Admin, id, wire.Curation{Featured: new(true)}))
	}
	c.Crawl()
	registrytest.Eventually(t, "most endpoints are probed", func() bool { return len(c.find(search.Query{Filter: only(wire.KeyHealth, "unknown")})) < 10 })
	return c
}

func (c *catalogue) find(query search.Query) (ids []string) {
	for _, hit := range must(c.Search(c.Admin, query)).Hits {
		ids = append(ids, hit.Decode(search.Basics).ID)
	}
	return ids
}

const findViolations = `axe.run({resultTypes: ["violations"], preload: false}).then(result => result.violations
	.filter(v => v.impact === "serious" || v.impact === "critical")
	.map(v => v.id + " at " + v.nodes.slice(0, 3).map(n => n.target + ": " + n.failureSummary).join("; ")))`

// inspect looks at the open page in both themes and both widths. With AGENTDEX_SCREENSHOTS set, it saves pictures there.
func (b *browser) inspect(name string) {
	run(b, chromedp.Evaluate[chromedp.Void](string(must(os.ReadFile("../interop/node_modules/axe-core/axe.min.js")))))
	for _, look := range []struct {
		theme string
		width int64
		audit bool
	}{{"light", 1280, true}, {"dark", 1280, false}, {"light", 360, false}, {"dark", 360, true}} {
		b.emulate(look.theme, look.width)
		where := fmt.Sprintf("%s-%s-%d", name, look.theme, look.width)
		b.fits(where)
		if folder := os.Getenv("AGENTDEX_SCREENSHOTS"); folder != "" {
			if err := os.WriteFile(filepath.Join(folder, where+".png"), run(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
		if look.audit {
			for _, violation := range run(b, chromedp.Evaluate[[]string](findViolations, chromedp.EvalAwaitPromise)) {
				b.t.Errorf("%s: %s", where, violation)
			}
		}
	}
	b.emulate("light", 1280)
}

func (b *browser) fits(where string) {
	if excess := run(b, chromedp.Evaluate[int](`document.documentElement.scrollWidth - innerWidth`)); excess > 0 {
		b.t.Errorf("%s is %d pixels too wide", where, excess)
	}
}

func (b *browser) inspectAll(paths map[string]string) {
	for name, path := range paths {
		b.open(path)
		b.inspect(name)
	}
}

func TestInChromiumTheDemoIsAccessibleAndFits(t *testing.T) {
	c := startDemo(t)
	signed := c.find(search.Query{Filter: append(only(wire.KeySignature, "verified"), only(wire.KeyAuth, "oauth2")...)})[0]
	changed := c.find(search.Query{Text: "weather forecast"})[0]
	b := c.browser()
	b.inspectAll(map[string]string{
		"home": "/", "results": "/?q=invoice+paymnts&signature=verified", "empty": "/?q=weather&auth=mtls", "tags": "/tags",
		"domain": domainURL(must(c.Agent(t.Context(), c.Admin, signed)).Domain), "agent": agentURL(signed), "history": agentURL(changed) + "/history",
		"status": "/status/" + signed, "reference": "/reference#register", "signin": "/signin", "error": missingPage,
	})
	must(c.Suspend(t.Context(), c.Admin, changed, "Its forecasts are for the wrong year"))
	if err := c.Block(t.Context(), c.Admin, "spam.example", "Seventy listings of one card", nil); err != nil {
		t.Fatal(err)
	}
	b.signIn(registrytest.AdminToken)
	b.inspectAll(map[string]string{
		"queue": "/curate", "worklist": "/curate/suspended", "blocks": "/curate/blocks", "audit": "/curate/audit",
		"managed": agentURL(c.waitingChange()),
	})
}

func (c *catalogue) waitingChange() string {
	for _, item := range must(c.Reviews(c.t.Context(), c.Admin, registry.Page{})).Reviews {
		if !item.New {
			return item.Agent.ID
		}
	}
	c.t.Fatal("no change waits")
	return ""
}

func TestInChromiumAwkwardCardsAndFormsAreAccessibleAndFit(t *testing.T) {
	c := start(t)
	paths := map[string]string{"awkward-home": "/", "markup": agentURL(c.Publish("odd.example", cardSaying("odd.example", markup, markupInURL)).ID)}
	for host, body := range awkwardCards() {
		name, _, _ := strings.Cut(host, ".")
		paths[name[:4]] = agentURL(c.Publish(host, body).ID)
	}
	b := c.browser()
	b.inspectAll(paths)

	b.open("/publish?url=korean.example")
	b.inspect("publish")
	b.press("Preview")
	b.inspect("preview")
	c.Network.Host("korean.example").SetFile(manifestPath, manifest(entry("lost", `"url": "/`+strings.Repeat("lost", 30)+`.json"`)))
	c.Network.Host("korean.example").SetCard(simhost.Card("korean.example", "Weather"))
	b.press("Submit")
	b.inspect("registered")
	b.open("/prove?domain=korean.example")
	b.press("Continue")
	b.inspect("prove")
}
