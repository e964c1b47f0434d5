package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestPublishPageSendsNoSecretBack(t *testing.T) {
	const secret = "q7Zk2Lw9Rt4Vb8Nm3Hc6" + "Jd1Fg5Ps0YaE9uKi"
	clean := string(simhost.Card("acme.test", "Tides"))
	privateKey := `{"kty": "EC", "crv": "P-256", "d": "` + secret + `"}`
	pem := "-----BEGIN PRIVATE" + " KEY-----\r\n" + secret + "\r\n-----END PRIVATE KEY-----"
	v := start(t).visitor()
	for _, form := range []url.Values{
		{"card": {strings.Replace(clean, "Tides", "ghp_"+secret, 1)}},
		{"card": {strings.Replace(clean, "Tides", "Bearer "+secret, 1)}, "host": {"acme.test"}},
		{"card": {`{"name": "Tides", "api_key": "` + secret + `",}`}},
		{"card": {privateKey}},
		{"card": {pem}},
		{"card": {clean}, "host": {"acme.test"}, "keySet": {privateKey}},
		{"card": {clean}, "host": {"acme.test"}, "keySet": {`{"keys": [` + privateKey + `]}`}},
		{"card": {clean}, "keySet": {pem}},
		{"card": {clean}, "host": {"acme.test"}, "keySet": {secret}},
		{"card": {clean}, "host": {"acme.test/?token=" + secret}},
		{"url": {"https://acme.test/card.json?key=" + secret}},
		{"url": {"https://" + secret + "@acme.test"}},
	} {
		v.post("/publish", form).shows("may hold a secret").lacks(secret[:12])
	}
	address := url.Values{"url": {"https://acme.test/card.json?key=" + secret}}
	v.post("/register", address).shows("fetch credentials").lacks(secret[:12])
	v.post("/prove", url.Values{"domain": address["url"]}).shows("secret").lacks(secret[:12])
	v.get("/publish?" + address.Encode()).lacks(secret[:12])
	v.post("/publish", url.Values{"card": {clean + ","}, "host": {"acme.test"}, "keySet": {`{"keys": []}`}}).shows(`"Tides"`, `{"keys": []}`).lacks("may hold a secret")
}

func TestApprovedCardsLikelySecretIsOnNoPage(t *testing.T) {
	const secret = "9f86d081884c7d659a2feaa0" + "c55ad015"
	c := start(t)
	body := strings.Replace(string(simhost.Card("acme.test", "Tides")), "/a2a", "/a2a?api_key="+secret, 1)
	agent := c.Publish("acme.test", []byte(body))
	c.signedIn(registrytest.AdminToken).get("/curate").shows("looks like a secret").lacks(secret)
	must(c.Approve(t.Context(), c.Admin, agent.ID, agent.Waiting.SHA256, ""))
	for _, path := range []string{"/", "/feed.atom", "/agents/" + agent.ID, "/agents/" + agent.ID + "/history"} {
		c.visitor().get(path).hasStatus(http.StatusOK).lacks(secret)
	}
	if served := c.visitor().get("/agents/" + agent.ID + "/card.json").body; served != body {
		t.Errorf("the card's bytes are %s", served)
	}
}

func (v *visitor) preview(address string) *page {
	return v.get("/publish").submit("Preview", "url", address)
}

func TestACuratorsSubmitListsOnlyWhatThePreviewShowed(t *testing.T) {
	c := start(t)
	curator := c.curator()
	c.Network.Host("swapped.example").SetCard(simhost.Card("swapped.example", "Shown"))
	preview := curator.preview("swapped.example")
	c.Network.Host("swapped.example").SetCard(simhost.Card("swapped.example", "Swapped"))
	preview.submit("Submit").shows("Swapped", "pending", "preview")

	host := c.Network.Host("tides.example")
	host.SetFile(manifestPath, manifest(entry("one", `"url": "/one.json"`)))
	host.SetFile("/one.json", simhost.Card("tides.example", "Unseen"))
	must(c.Register(t.Context(), auth.Caller{}, wire.Registration{URL: "tides.example"}))
	curator.preview("tides.example").lacks("Unseen").submit("Submit").shows("Unseen", "pending")
	host.SetCard(simhost.Card("tides.example", "Tides"))
	curator.preview("tides.example").submit("Submit").shows("Tides", "Unseen")
	c.visitor().get("/").lists("Tides")
}

func TestSubmitSaysWhatHappened(t *testing.T) {
	c := start(t)
	host := c.Network.Host("tides.example")
	host.SetCard(simhost.Card("tides.example", "Tides"))
	anonymous := c.visitor().preview("tides.example")
	anonymous.submit("Submit").shows("Submitted.", "Waiting for review")
	anonymous.submit("Submit").shows("the card had not changed")
	anonymous.submit("Submit").shows("Nothing was fetched").lacks("just now").follow("Tides").shows("Waiting for review")

	token, _ := c.Token(auth.Publisher)
	preview := c.signedIn(token).preview("tides.example")
	preview.submit("Submit").shows("the card had not changed")
	host.SetCard(simhost.Card("tides.example", "Tides II"))
	preview.submit("Submit").shows("the host served a new card")
	host.Remove(card.WellKnownPath)
	preview.submit("Submit").shows("404").lacks("notice good")
}

func TestThePreviewDoesNotPromiseWhatADecisionForbids(t *testing.T) {
	c := start(t)
	c.decide(c.pending("rejected.example"), wire.Decision{Action: wire.ActionReject, Reason: "No provider"})
	c.decide(c.publish("suspended.example", "Tides"), wire.Decision{Action: wire.ActionSuspend, Reason: "Wrong ports"})
	token, owner := c.Owner("delisted.example")
	must(c.Decide(t.Context(), owner, c.publish("delisted.example", "Tides"), wire.Decision{Action: wire.ActionDelist}))
	c.curator().get(blocksPath).submit("Block", "domain", "blocked.example", "reason", "Spam")
	for _, v := range []*visitor{c.visitor(), c.curator()} {
		for _, cause := range []string{"rejected", "suspended", "delisted", "blocked"} {
			host := cause + ".example"
			pasted := v.get("/publish").submit("Check the card", "card", string(simhost.Card(host, "Tides")), "host", host)
			for _, page := range []*page{v.preview(host), pasted} {
				page.lacks("can be listed", ">Submit<")
				if !strings.Contains(strings.ReplaceAll(textOf(page.root), host, ""), cause) {
					page.fail("the page does not say %q", cause)
				}
			}
		}
	}
	c.signedIn(token).preview("delisted.example").shows("can be listed").submit("Submit").shows("Listed")
}

func TestWhatIsLeftOutOfAManifestIsNamedOrCounted(t *testing.T) {
	c := start(t)
	host := c.Network.Host("tides.example")
	var entries []string
	for i := range 150 {
		entries = append(entries, entry(fmt.Sprint(i), fmt.Sprintf(`"url": "/lost-%d.json"`, i)))
	}
	host.SetFile(manifestPath, manifest(entries[:3]...))
	preview := c.curator().preview("tides.example")
	preview.submit("Submit").shows("lost-0.json", "lost-1.json", "lost-2.json")

	host.SetCard(simhost.Card("tides.example", "Tides"))
	host.SetFile(manifestPath, manifest(entries...))
	page := preview.submit("Submit")
	named := len(elements(page.find("h2", "Left out").NextSibling.NextSibling, "code"))
	page.shows(fmt.Sprintf("And %d more of the ARD manifest's entries", len(entries)-named))

	host.Handle(manifestPath, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	preview.submit("Submit").shows("Tides", "Left out", manifestPath, "403")
}
