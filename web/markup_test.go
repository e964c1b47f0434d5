package web

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

// skeleton is a page's elements and the names of their attributes, in order.
func (p *page) skeleton() (shape []string) {
	for _, node := range elements(p.root, "*") {
		line := node.Parent.Data + " > " + node.Data
		for _, a := range node.Attr {
			line += " " + a.Key
		}
		shape = append(shape, line)
	}
	return shape
}

// everyPage fills a registry with one text wherever a publisher or a curator can write, and fetches each page that shows it.
func everyPage(t *testing.T, text, inURL string) map[string]*page {
	c, ctx := start(t), t.Context()
	listed := c.Publish("odd.example", cardSaying("odd.example", text, inURL))
	c.Change(listed, cardSaying("odd.example", "2"+text, inURL))
	must(c.Curate(ctx, c.Admin, listed.ID, wire.Curation{Featured: new(true), Tags: &[]string{"word" + inURL}, Note: &text}))
	pending := c.Submit(auth.Caller{}, "new.example", cardSaying("new.example", text, inURL))
	rejected := c.Submit(auth.Caller{}, "bad.example", cardSaying("bad.example", text, inURL))
	must(c.Reject(ctx, c.Admin, rejected.ID, rejected.SHA256, text))
	if err := c.Block(ctx, c.Admin, "spam.example", text, nil); err != nil {
		t.Fatal(err)
	}
	v, pages := c.signedIn(registrytest.AdminToken), map[string]*page{}
	for name, path := range map[string]string{
		"home": "/", "results": "/?q=word&facet=provider,version,skill&provider=" + escape(text), "tags": "/tags", "domain": "/domains/odd.example",
		"empty": "/?q=" + escape(text) + "&tag=absent", "no tags": "/tags?prefix=z" + escape(text), "agent": agentURL(listed.ID), "pending": agentURL(pending.ID),
		"history": agentURL(listed.ID) + "/history", "badge": agentURL(listed.ID) + "/badge.svg", "feed": feedPath, "status": "/status/" + rejected.ID,
		"queue": "/curate", "rejected": "/curate/rejected", "blocks": "/curate/blocks", "audit": "/curate/audit",
		"publish": "/publish?url=" + escape(text), "prove": "/prove?domain=" + escape(text), "sign in": "/signin?next=/" + escape(text), "reference": "/reference",
	} {
		pages[name] = v.get(path).hasStatus(http.StatusOK)
	}
	pages["error"] = v.get("/?signature=" + escape(text)).hasStatus(http.StatusBadRequest)
	pages["preview"] = v.get("/publish").submit("Check the card", "card", string(cardSaying("odd.example", text, inURL)), "host", "odd.example").hasStatus(http.StatusOK)
	return pages
}

func TestMarkupInEveryFieldChangesNoPage(t *testing.T) {
	// A diff treats long names apart, so both texts are as long.
	plain := everyPage(t, "word/"+strings.Repeat("x", len(markup)-len("word/")), "path")
	marked := everyPage(t, markup, markupInURL)
	safeAddress := regexp.MustCompile(`^(#|/$|/[^/\\]|https?://)`)
	for name, p := range marked {
		if diff := cmp.Diff(plain[name].skeleton(), p.skeleton()); diff != "" {
			t.Errorf("markup changed the page %s:\n%s", name, diff)
		}
		if policy := p.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", name, policy)
		}
		for _, node := range elements(p.root, "*") {
			if node.Data == "style" || node.Data == "script" && node.FirstChild != nil {
				t.Errorf("%s has an inline <%s>", name, node.Data)
			}
			for _, a := range node.Attr {
				isAddress, isLoaded := a.Key == "href" || a.Key == "action", a.Key == "src"
				if a.Key == "style" || strings.HasPrefix(a.Key, "on") || isAddress && !safeAddress.MatchString(a.Val) || isLoaded && !strings.HasPrefix(a.Val, "/a") {
					t.Errorf("%s has <%s %s=%q>", name, node.Data, a.Key, a.Val)
				}
			}
		}
	}
	for _, name := range []string{"home", "results", "agent", "pending", "history", "queue", "rejected", "blocks", "audit", "status", "preview", "feed"} {
		marked[name].shows("<script>alert(1)</script>")
	}
	for _, name := range []string{"feed", "badge"} {
		decoder := xml.NewDecoder(strings.NewReader(marked[name].body))
		var err error
		for err == nil {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) {
			t.Errorf("the %s is not well-formed: %v", name, err)
		}
	}
}

func TestOnlyWebAddressesBecomeLinks(t *testing.T) {
	c := start(t)
	agent := c.Publish("odd.example", cardWith("odd.example", object{
		"name": "Odd", "documentationUrl": "javascript://odd.example/%0aalert(1)", "iconUrl": "https://odd.example/icon.png",
		"provider": object{"organization": "Odd", "url": "data:text/html,hello"},
	}))
	c.visitor().get(agentURL(agent.ID)).hasStatus(http.StatusOK).lacks(`href="javascript`, `="data:`, `="https://odd.example/icon.png`)
	for _, address := range []string{"javascript:alert(1)", "mailto:a@b.example", "//odd.example", "grpc://odd.example", "https:odd"} {
		if webURL(address) != "" {
			t.Errorf("%s would be a link", address)
		}
	}
}

func TestAwkwardCardsHavePages(t *testing.T) {
	c := start(t)
	for host, body := range awkwardCards() {
		agent := c.Publish(host, body)
		page := c.visitor().get(agentURL(agent.ID)).shows(agent.Name)
		c.visitor().get(domainURL(host)).lists(agent.Summary().Name)
		for _, skill := range agent.Skills {
			page.shows(skill.Name)
		}
	}
}

func TestAssetsAreKeptOnlyUnderTheirOwnHash(t *testing.T) {
	v := start(t).visitor()
	script := attribute(elements(v.get("/").root, "script")[0], "src")
	for path, want := range map[string]string{script: "public, max-age=31536000, immutable", "/assets/site.0123.js": "no-store"} {
		if got := v.get(path).hasStatus(http.StatusOK).Header.Get("Cache-Control"); got != want {
			t.Errorf("%s has Cache-Control %q, want %q", path, got, want)
		}
	}
	v.get("/assets/other.js").hasStatus(http.StatusNotFound)
}

func TestAPageGrowsNoFasterThanWhatItShows(t *testing.T) {
	c := start(t)
	var modes []string
	var skills []object
	for i := range card.MaxSkills {
		modes = append(modes, fmt.Sprintf("application/vnd.%s%d", strings.Repeat("x", 60), i%card.MaxModes))
		skills = append(skills, object{"id": fmt.Sprint(i), "name": "Convert", "tags": []string{fmt.Sprint(i)}})
	}
	body := cardWith("many.example", object{"name": "Many", "defaultInputModes": modes, "defaultOutputModes": modes, "skills": skills})
	address := agentURL(c.Publish("many.example", body).ID)
	for path, limit := range map[string]int{address: 10 * len(body), "/?facetLimit=100&q=many" + strings.Repeat("%20%EC%95%88", 2000): 300 << 10} {
		if size := len(c.visitor().get(path).hasStatus(http.StatusOK).body); size > limit {
			t.Errorf("%.30s has %d bytes, want at most %d", path, size, limit)
		}
	}
}
