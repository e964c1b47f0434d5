//go:build browser

package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/agentdex-project/agentdex/registry/registrytest"
)

// browser is a Chromium tab that fails the test on any console error.
type browser struct {
	*catalogue
	ctx context.Context
}

func (c *catalogue) browser() *browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		c.t.Fatal("these tests need chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	patience, giveUp := context.WithTimeout(context.Background(), 10*time.Minute)
	allocator, release := chromedp.NewExecAllocator(patience, options...)
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(func(event any) {
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			c.t.Errorf("a script threw: %v", &chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails})
		case *runtime.EventConsoleAPICalled:
			c.t.Errorf("console.%s was called", event.Type)
		case *log.EventEntryAdded:
			isExpected := strings.HasSuffix(event.Entry.URL, missingPage) || strings.Contains(event.Entry.Text, "status of 409")
			if event.Entry.Level == "error" && !isExpected {
				c.t.Errorf("console error at %s: %s", event.Entry.URL, event.Entry.Text)
			}
		}
	}))
	c.t.Cleanup(func() { closeTab(); release(); giveUp() })
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1280, 860)); err != nil {
		c.t.Fatal(err)
	}
	return &browser{catalogue: c, ctx: ctx}
}

// missingPage is the one address whose status the console may complain of, apart from a conflict.
const missingPage = "/no-such-page"

func run[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

func (b *browser) open(path string) {
	b.t.Helper()
	run(b, chromedp.Navigate(b.url+path))
}

// load does something that leads to another page, and waits for that.
func (b *browser) load(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.RunResponse(ctx, action)
		return err
	}))
}

// press clicks the link or button whose text starts with a label.
func (b *browser) press(label string) {
	b.t.Helper()
	b.load(chromedp.Click(chromedp.JSPath(startingWith("a, button", label))))
}

// startingWith is a script for the first element whose text starts with a label.
func startingWith(selector, label string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].find(e => e.textContent.startsWith(%q))`, selector, label)
}

func (b *browser) fill(name, text string) {
	b.t.Helper()
	run(b, chromedp.SendKeys(chromedp.CSS(fmt.Sprintf("[name=%q]", name)), text))
}

func (b *browser) signIn(token string) {
	b.t.Helper()
	b.open("/signin")
	b.fill("token", token)
	b.press("Sign in")
}

func (b *browser) sees(selector, text string) {
	b.t.Helper()
	if got := run(b, chromedp.Evaluate[string](fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join()`, selector))); !strings.Contains(got, text) {
		b.t.Fatalf("%s shows %q, want %q", selector, got, text)
	}
}

func (b *browser) waitUntil(expression string) {
	b.t.Helper()
	registrytest.Eventually(b.t, expression, func() bool { return run(b, chromedp.Evaluate[bool](expression, chromedp.EvalAwaitPromise)) })
}

func (b *browser) emulate(theme string, width int64) {
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}}))
	run(b, chromedp.EmulateViewport(width, 860))
}
