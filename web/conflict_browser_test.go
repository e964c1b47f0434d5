//go:build browser

package web

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func (c *catalogue) curatorsBrowser() *browser {
	token, _ := c.Token(auth.Curator)
	b := c.browser()
	b.signIn(token)
	return b
}

func (b *browser) unfold(summary string) {
	b.t.Helper()
	run(b, chromedp.Click(chromedp.JSPath(startingWith("summary", summary))))
}

func TestInChromiumTwoCuratorsWithStalePagesLoseNothing(t *testing.T) {
	c := start(t)
	id := c.pending("tides.example")
	first, second := c.curatorsBrowser(), c.curatorsBrowser()
	for _, b := range []*browser{first, second} {
		b.open(agentURL(id))
		b.unfold("Feature")
	}
	first.fill("note", "Checked\nby one")
	first.press("Save")
	first.sees("[role=status]", "Saved.")
	second.fill("tags", "sea")
	second.press("Save")
	second.sees("[role=alert]", "has changed since you saw it")
	second.inspect("conflict")
	second.press("Save")
	second.sees(".about-list", "sea")
	second.sees(".notice", "by one")

	// The first one's page is now out of date.
	first.fill("reason", "No provider")
	first.press("Reject")
	first.sees("[role=alert]", "tags and note were saved")
	first.sees(".about-list", "sea")
	first.inspect("conflict-review")
	first.press("Reject")
	first.sees("[role=status]", "Rejected.")
	second.press("Approve")
	second.sees("[role=alert]", "No provider")
	second.inspect("conflict-over")
	c.hasStatus(id, wire.Rejected)
}

func TestInChromiumADoubleClickCountsOnce(t *testing.T) {
	c := start(t)
	// The first click's answer is held back until the browser gives up on it, so that both clicks are sent.
	var armed, held atomic.Bool
	c.router.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(e echo.Context) error {
			err := next(e)
			if e.Request().Method == http.MethodPost && armed.CompareAndSwap(true, false) {
				held.Store(true)
				<-e.Request().Context().Done()
			}
			return err
		}
	})
	id := c.pending("tides.example")
	b := c.curatorsBrowser()
	doubleClick := func(label, notice string) {
		t.Helper()
		at := run(b, chromedp.Evaluate[[]float64](`{
			const button = `+startingWith("button", label)+`; button.scrollIntoView({block: "center", behavior: "instant"});
			const box = button.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }`))
		armed.Store(true)
		run(b, chromedp.MouseClickXY(at[0], at[1]))
		registrytest.Eventually(t, "the first click is answered", func() bool { return held.Swap(false) })
		b.load(chromedp.MouseClickXY(at[0], at[1]))
		b.sees("[role=status]", notice)
	}
	b.open("/curate")
	doubleClick("Approve", "Approved.")
	b.open(blocksPath)
	b.fill("domain", "tides.example")
	b.fill("reason", "Spam")
	doubleClick("Block", "Blocked.")
	doubleClick("Unblock", "Unblocked.")
	b.open(agentURL(id))
	b.unfold("Delete")
	run(b, chromedp.Click(chromedp.CSS(`[type="checkbox"][required]`)))
	doubleClick("Delete", "Deleted")

	audit := textOf(c.signedIn(registrytest.AdminToken).get("/curate/audit").root)
	for _, action := range []string{"agent.approve", "domain.block", "domain.unblock", "agent.delete"} {
		if count := strings.Count(audit, action); count != 1 {
			t.Errorf("the audit log has %s %d times", action, count)
		}
	}
}
