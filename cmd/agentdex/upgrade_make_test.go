//go:build fixture

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

// TestMakeReleasedBackup fills a registry through a released binary, and writes testdata/released.
func TestMakeReleasedBackup(t *testing.T) {
	if binary = os.Getenv("RELEASED_BINARY"); binary == "" {
		t.Fatal("set RELEASED_BINARY to the absolute path of the release's agentdex")
	}
	m := &backupMaker{t: t, world: newWorld(t), ids: map[string]string{}, release: release{
		Files: map[string]map[string]string{},
		Access: access{
			CredentialsKey: "the-credentials-key-of-the-released-backup", Tokens: map[string]string{},
			FetchKey: "the-fetch-key-of-the-ledger", QueryKey: "5f3a9c1e7b2d48e6a0c4f81d93b7e265",
		},
	}}
	database := pgtest.Empty(t)
	m.server = m.world.serve(m.flags(database)...)
	m.addTokens()
	m.addListedAgents()
	m.Cursor = readAs[struct{ NextCursor string }](m.server, "/v1/changes?cursor=latest").NextCursor
	m.addAgentsOfEveryStatus()
	m.addUnusualAgents()
	m.addWebhook()

	m.Changes = m.server.changesAfter(m.Cursor)
	m.Answers = m.server.ask(m.ids, m.Access.Tokens)
	m.MadeAt = time.Now().UTC().Truncate(time.Second)
	m.server.run("backup", must(filepath.Abs(releasedBackup))(t), "--database-url", database)
	if err := os.WriteFile(releasedAnswers, append(must(json.MarshalIndent(m.release, "", " "))(t), '\n'), 0o644); err != nil {
		t.Fatal(err)
	}
}

type backupMaker struct {
	release
	t      *testing.T
	world  *world
	server *instance
	ids    map[string]string
}

// send makes a request that must succeed, with the token of a name.
func (m *backupMaker) send(name, method, path, body string) []byte {
	m.t.Helper()
	status, answer, err := m.server.try(method, path, m.Access.Tokens[name], body)
	if err != nil || status/100 != 2 {
		m.t.Fatalf("%s %s: %d %s %v", method, path, status, answer, err)
	}
	return answer
}

// serveFile serves a body, or 410 for none.
func (m *backupMaker) serveFile(host, path string, body []byte) {
	if m.Files[host] == nil {
		m.Files[host] = map[string]string{}
	}
	m.Files[host][path] = string(body)
	m.publish(m.world, host, path)
}

func (m *backupMaker) register(part, by, request string) {
	m.t.Helper()
	m.ids[part] = decode[agentList](m.t, m.send(by, http.MethodPost, "/v1/registrations", request)).Agents[0].ID
}

func (m *backupMaker) add(part, by, host string, body []byte) {
	m.t.Helper()
	m.serveFile(host, card.WellKnownPath, body)
	m.register(part, by, registration(host))
}

func (m *backupMaker) perform(by, part, action, body string) {
	m.t.Helper()
	m.send(by, http.MethodPost, "/v1/agents/"+m.ids[part]+"/"+action, body)
}

func (m *backupMaker) change(part, host string, body []byte) {
	m.t.Helper()
	m.serveFile(host, card.WellKnownPath, body)
	m.perform("admin", part, "refresh", "")
}

func (m *backupMaker) decide(part, action, reason string) {
	m.t.Helper()
	waiting := readAs[agentFacts](m.server, "/v1/agents/"+m.ids[part]).Waiting
	m.perform("editor", part, action, fmt.Sprintf(`{"sha256":%q,"reason":%q}`, waiting.SHA256, reason))
}

// sign returns a card with a signature by a new key, and that key's set.
func (m *backupMaker) sign(host string, body []byte) (signed, keySet []byte) {
	folder := m.t.TempDir()
	cardFile, keyFile, setFile := filepath.Join(folder, "card.json"), filepath.Join(folder, "key.jwk"), filepath.Join(folder, "jwks.json")
	if err := os.WriteFile(cardFile, body, 0o600); err != nil {
		m.t.Fatal(err)
	}
	m.server.run("keygen", "--key", keyFile, "--jwks", setFile)
	m.server.run("sign", cardFile, "--key", keyFile, "--host", host, "--out", cardFile)
	return must(os.ReadFile(cardFile))(m.t), must(os.ReadFile(setFile))(m.t)
}

func (m *backupMaker) addTokens() {
	m.Access.Tokens["admin"] = m.server.token
	inAYear := time.Now().AddDate(1, 0, 0).Format(time.RFC3339)
	for _, request := range []string{
		`{"name":"editor","role":"curator","expiresAt":"` + inAYear + `"}`,
		`{"name":"builder","role":"publisher","groups":["finance"]}`,
		`{"name":"finance","role":"reader","groups":["finance"]}`,
		`{"name":"leaver","role":"admin"}`,
	} {
		token := decode[struct{ Name, Token string }](m.t, m.send("admin", http.MethodPost, "/v1/tokens", request))
		m.Access.Tokens[token.Name] = token.Token
	}
	m.send("admin", http.MethodDelete, "/v1/tokens/leaver", "")
}

func (m *backupMaker) addListedAgents() {
	m.add("listed", "", "tides.test", simhost.Card("tides.test", "Tides", "marine"))
	m.decide("listed", "approve", "It does what it says.")
	m.change("listed", "tides.test", simhost.Card("tides.test", "Tides", "marine", "coastal"))
	m.change("listed", "tides.test", simhost.Card("tides.test", "Tides et marées", "marine", "coastal"))
	m.send("editor", http.MethodPatch, "/v1/agents/"+m.ids["listed"], `{"featured":true,"curatorTags":["picked"],"curatorNote":"Good on estuaries."}`)

	signed, keySet := m.sign("notary.test", simhost.Card("notary.test", "Notary", "legal"))
	m.serveFile("notary.test", "/.well-known/jwks.json", keySet)
	m.add("signed", "editor", "notary.test", signed)

	signed, keySet = m.sign("vault.test", simhost.Card("vault.test", "Vault", "storage"))
	m.send("admin", http.MethodPut, "/v1/trusted-keys/vault.test", fmt.Sprintf(`{"keySet":%s,"required":true}`, keySet))
	m.add("signed with a trusted key", "editor", "vault.test", signed)

	m.serveFile("weather.test", "/agents/rain.json", simhost.Card("weather.test", "Rain", "weather"))
	m.serveFile("weather.test", "/.well-known/ard.json", []byte(`{"entries":[{"identifier":"urn:air:weather.test:rain","displayName":"Rain",
		"type":"application/a2a-agent-card+json","url":"https://weather.test/agents/rain.json","representativeQueries":["do I need an umbrella"]}]}`))
	m.register("from a catalogue", "editor", registration("weather.test"))
}

func (m *backupMaker) addAgentsOfEveryStatus() {
	m.add("pending", "", "newcomer.test", simhost.Card("newcomer.test", "Newcomer"))

	m.add("with a waiting change", "editor", "parcels.test", simhost.Card("parcels.test", "Parcels", "shipping"))
	m.change("with a waiting change", "parcels.test", simhost.Card("elsewhere.test", "Parcels", "shipping"))

	m.add("with a rejected change", "editor", "recipes.test", simhost.Card("recipes.test", "Recipes", "food"))
	m.change("with a rejected change", "recipes.test", simhost.Card("parked.test", "Recipes", "food"))
	m.decide("with a rejected change", "reject", "The endpoint is on a parked domain.")

	m.add("rejected", "", "lottery.test", simhost.Card("lottery.test", "Lottery"))
	m.decide("rejected", "reject", "It promises prizes.")

	m.add("suspended", "editor", "loans.test", simhost.Card("loans.test", "Loans"))
	m.perform("editor", "suspended", "suspend", `{"reason":"Complaints are being looked into."}`)

	m.add("gone", "editor", "almanac.test", simhost.Card("almanac.test", "Almanac"))
	m.change("gone", "almanac.test", nil)

	m.add("blocked", "editor", "agent.spam.test", simhost.Card("agent.spam.test", "Offers"))
	m.send("editor", http.MethodPut, "/v1/blocks/spam.test", `{"reason":"It sends spam."}`)

	const owned = "harbour.test"
	m.add("on a proven domain", "editor", owned, simhost.Card(owned, "Harbour", "marine"))
	m.serveFile(owned, "/retired.json", simhost.Card(owned, "Lighthouse", "marine"))
	m.register("delisted", "editor", registration("https://"+owned+"/retired.json"))
	challenge := decode[struct{ Secret, Value string }](m.t, m.send("", http.MethodPost, "/v1/proofs", fmt.Sprintf(`{"domain":%q}`, owned)))
	m.serveFile(owned, "/.well-known/agentdex-proof.txt", []byte(challenge.Value))
	claim := fmt.Sprintf(`{"domain":%q,"secret":%q}`, owned, challenge.Secret)
	m.Access.Tokens["owner"] = decode[struct{ Token string }](m.t, m.send("", http.MethodPost, "/v1/proofs/verify", claim)).Token
	m.perform("owner", "delisted", "delist", `{"reason":"The lamp is out."}`)
}

func (m *backupMaker) addUnusualAgents() {
	m.serveFile(protectedHost, card.WellKnownPath, simhost.Card(protectedHost, "Ledger", "accounts"))
	m.register("private, with credentials", "builder",
		fmt.Sprintf(`{"url":%q,"groups":["finance"],"credentials":{"header":{"name":"X-API-Key","value":%q}}}`, protectedHost, m.Access.FetchKey))
	m.decide("private, with credentials", "approve", "")

	m.add("in a cluster", "editor", "pay.finance.svc.cluster.local", simhost.Card("pay.finance.svc.cluster.local", "Payments", "money"))

	m.serveFile(queryHost, "/card.json", simhost.Card(queryHost, "Ferries", "marine"))
	m.register("with a secret in its address", "editor", registration("https://"+queryHost+"/card.json?access_token="+m.Access.QueryKey))

	tags := make([]string, 3000)
	for i := range tags {
		tags[i] = fmt.Sprintf("t%d", i)
	}
	m.add("with 3,000 tags", "editor", "thesaurus.test", simhost.Card("thesaurus.test", "Thesaurus", tags...))
}

// addWebhook leaves a webhook that has had one delivery.
func (m *backupMaker) addWebhook() {
	receiver := m.world.Host(hookHost)
	receiver.Handle("/agents", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	request := `{"url":"https://` + hookHost + `/agents","filter":"tag=marine","groups":["finance"]}`
	m.Access.WebhookSecret = decode[struct{ Secret string }](m.t, m.send("admin", http.MethodPost, "/v1/webhooks", request)).Secret
	m.change("on a proven domain", "harbour.test", []byte(strings.Replace(m.Files["harbour.test"][card.WellKnownPath], "1.0.0", "1.1.0", 1)))
	registrytest.Eventually(m.t, "the webhook has a delivery", func() bool { return len(receiver.Requests()) > 0 })
}
