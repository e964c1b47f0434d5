package web

import (
	"net/url"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/internal/simhost"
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
