package web

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func TestTheSignaturePanelSaysWhatEachVerdictEstablishes(t *testing.T) {
	pages := loadTemplates(nil)
	const authCaveat = "That the agent needs no authentication"
	for _, test := range []struct {
		status                card.Verdict
		source                card.KeySource
		mark, says, saysNever string
	}{
		{card.Verified, card.KeyFromHost, "Signed by host", "Whoever takes over the host can sign too", "operator trusts"},
		{card.Verified, card.KeyTrusted, "Signed, trusted key", "operator trusts for the domain", "takes over"},
		{card.Partial, card.KeyTrusted, "Partly signed", "An authentication address is outside the signature", "Signed with"},
		{card.Unverifiable, "", "Signature unchecked", "It establishes nothing", "This shows"},
		{card.Unsigned, "", "", "The card has no signature", "This shows"},
	} {
		var panel strings.Builder
		if err := pages["agent"].ExecuteTemplate(&panel, "signature", card.Signature{Status: test.status, KeySource: test.source}); err != nil {
			t.Fatal(err)
		}
		text := panel.String()
		_, notShown, _ := strings.Cut(text, "This does not show")
		if !strings.Contains(text, test.says) || strings.Contains(text, test.saysNever) || strings.Contains(notShown, authCaveat) != test.status.Holds() {
			t.Errorf("%s under a %s key reads: %s", test.status, test.source, text)
		}
		mark := marks(wire.Agent{Signature: card.Signature{Status: test.status, KeySource: test.source}})
		if got := textOf(must(html.Parse(strings.NewReader(string(mark))))); got != test.mark {
			t.Errorf("%s under a %s key is marked %q, want %q", test.status, test.source, got, test.mark)
		}
	}
}

func TestTheAgentPageExplainsAuthenticationAndFitsItsSnippets(t *testing.T) {
	c := start(t)
	agent := c.Publish("odd.example", cardSaying("odd.example", "tides", "a2a"))
	c.visitor().get(agentURL(agent.ID)).shows(
		"otides with the scope tides, together with qtides", "sent in the query parameter tides", "a person signs in and consents",
		`"tenant": "tides"`, `-H 'Authorization: Bearer '"$A2A_TOKEN"`, "Export A2A_TOKEN as an OAuth 2.0 access token")
}

func TestEachInterfaceHasItsSnippets(t *testing.T) {
	c := start(t)
	body := `{"name": "Tides", "supportedInterfaces": [
		{"url": "wss://tides.example/ws", "protocolBinding": "WEBSOCKET", "protocolVersion": "1.0"},
		{"url": "https://tides.example/rest", "protocolBinding": "HTTP+JSON", "protocolVersion": "0.3"},
		{"url": "tides.example:8443", "protocolBinding": "GRPC", "protocolVersion": "1.0"}]}`
	address := agentURL(c.Publish("tides.example", []byte(body)).ID)
	c.visitor().get(address).shows("https://tides.example/rest/v1/message:send").
		follow("GRPC 1.0").shows("'tides.example:8443' lf.a2a.v1.A2AService/SendMessage").lacks("message:send")
}

func TestHistoryAndTheExactBytesAreALinkAway(t *testing.T) {
	c := start(t)
	agent := c.Publish("tides.example", simhost.Card("tides.example", "Tides"))
	var body []byte
	for _, name := range []string{"Tides II", "Tides III", "Tides IV"} {
		body = simhost.Card("tides.example", name)
		c.Change(agent, body)
	}
	page := c.visitor().get(agentURL(agent.ID)).lacks("Version 1")
	page.follow("All 4 versions").shows("Version 1", "name Tides II Tides III")
	if got := page.follow("Open the exact bytes").body; got != string(body) {
		t.Errorf("got %s, want %s", got, body)
	}
	c.visitor().get(agentURL(agent.ID) + "/badge.svg").shows("agentdex: listed")
}

func TestADiffMarksOnlyTheChangeAndLosesNoText(t *testing.T) {
	row := sideBySide([]card.Difference{{Before: "to https://a.example by day", After: "to https://b.example by day"}})[0]
	if row.Before.Changed != "https://a.example " || row.After.Changed != "https://b.example " {
		t.Errorf("marked %q and %q", row.Before.Changed, row.After.Changed)
	}
	random := rand.New(rand.NewPCG(3, 4))
	text := func() (text string) {
		for range random.IntN(8) {
			text += []string{"a", "b", " ", "é"}[random.IntN(4)]
		}
		return text
	}
	for range 2000 {
		d := card.Difference{Before: text(), After: text()}
		row := sideBySide([]card.Difference{d})[0]
		if b, a := row.Before, row.After; b.Start+b.Changed+b.End != d.Before || a.Start+a.Changed+a.End != d.After || b.Start != a.Start || b.End != a.End {
			t.Fatalf("%+v became %+v", d, row)
		}
	}
}

func TestTimesAreWorded(t *testing.T) {
	for offset, want := range map[time.Duration]string{
		0: "just now", -90 * time.Minute: "1 hour ago", -60 * time.Hour: "2 days ago", 150 * time.Minute: "in 2 hours",
	} {
		if got := ago(time.Now().Add(offset)); got != want {
			t.Errorf("%v from now is %q, want %q", offset, got, want)
		}
	}
}

func TestTheReferenceShowsEveryRouteOfTheAPI(t *testing.T) {
	c := start(t)
	page := c.visitor().get("/reference").shows("facetLimit", "list of Agent", `"relevance", "name", "updated"`)
	for _, route := range c.router.Routes() {
		if strings.HasPrefix(route.Path, "/v1/") && route.Method != http.MethodOptions && !strings.HasSuffix(route.Path, "*") {
			segments := strings.Split(route.Path, "/")
			for i, segment := range segments {
				if name, ok := strings.CutPrefix(segment, ":"); ok {
					segments[i] = "{" + name + "}"
				}
			}
			page.shows(strings.ToLower(route.Method) + strings.Join(segments, "/"))
		}
	}
	for _, a := range elements(page.root, "a") {
		if id, ok := strings.CutPrefix(attribute(a, "href"), "#"); ok && !strings.Contains(page.body, `id="`+id+`"`) {
			t.Errorf("the link to #%s leads nowhere", id)
		}
	}
}
