package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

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
