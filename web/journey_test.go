//go:build browser

package web

import (
	"bytes"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestInChromiumAnAgentIsRegisteredApprovedFoundAndCompared(t *testing.T) {
	for name, withoutScripts := range map[string]bool{"with scripts": false, "without scripts": true} {
		t.Run(name, func(t *testing.T) {
			c := start(t)
			c.publish("ledger.example", "Ledger", "money")
			first := simhost.Card("tides.example", "Tides", "sea")
			c.Network.Host("tides.example").SetCard(first)
			b := c.browser()
			must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: withoutScripts}))

			b.open("/")
			b.press("Publish")
			b.fill("url", "Tides.example")
			b.press("Preview")
			b.sees(".preview", "Tides")
			b.press("Submit")
			b.sees("h2", "Waiting for review")

			b.signIn(registrytest.AdminToken)
			b.press("Curate")
			b.press("Approve")
			b.sees("main", "Nothing waits")

			b.press("Agents")
			b.press("sea")
			b.sees("#count", "1 agent")
			b.press("Tides")
			c.Network.Host("tides.example").SetCard(bytes.Replace(first, []byte(`"Tides"`), []byte(`"Tides and currents"`), 1))
			b.press("Fetch the card now")
			b.sees("#history .after", "Tides and currents")

			b.sees(".snippet", "curl --globoff")
			run(b, chromedp.Focus(chromedp.CSS(`[name="language"]:checked`)))
			run(b, chromedp.KeyEvent(kb.ArrowRight))
			b.sees(".snippet", "package main")
		})
	}
}

func TestInChromiumSearchFollowsTypingAndTheKeyboard(t *testing.T) {
	c := start(t)
	c.publish("ledger.example", "Ledger", "money")
	c.publish("tides.example", "Tides", "sea")
	b := c.browser()
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		must(chromedp.CallBrowser(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: "granted"}))
	}
	b.open("/")
	run(b, chromedp.KeyEvent("\t"))
	b.sees(":focus", "Skip to the content")
	run(b, chromedp.KeyEvent("/"))
	// chromedp types the character even where its key press was cancelled.
	run(b, chromedp.KeyEvent(kb.Backspace+"tides"))
	b.waitUntil(`location.search === "?q=tides"`)
	b.sees("#count", "1 agent")
	b.sees(".results", "Tides")

	run(b, chromedp.Focus(chromedp.CSS(".results h3 a")))
	b.load(chromedp.KeyEvent(kb.Enter))
	b.sees("h1", "Tides")
	run(b, chromedp.Click(chromedp.CSS(".snippet.curl button")))
	b.waitUntil(`navigator.clipboard.readText().then(text => text.startsWith("curl --globoff"))`)
}

func TestInChromiumACardCanBePasted(t *testing.T) {
	b := start(t).browser()
	b.open("/publish")
	run(b, chromedp.Click(chromedp.CSS("details.panel > summary")))
	run(b, chromedp.SetValue(chromedp.CSS(`[name="card"]`), string(cardSaying("odd.example", markup, markupInURL))))
	b.fill("host", "odd.example")
	b.press("Check the card")
	b.sees(".preview h2", markup)
}
