package registry_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/search"
)

const (
	planted = "9f86d081884c7d659a2feaa0" + "c55ad015"
	// harmless takes the secret's place while a test stores what an earlier release would have let in.
	harmless = "YOUR_KEY_GOES_HERE"
)

func withBearer(body []byte, value string) []byte {
	return with(body, `{"description": "Send Bearer `+value+`"}`)
}

func (r *rig) lacksSecret(what string, values ...any) {
	r.t.Helper()
	if text := fmt.Sprintf("%s %s", must(json.Marshal(values)), values); strings.Contains(text, planted) {
		r.t.Fatalf("%s shows the secret: %s", what, text)
	}
}

// plantAsStored leaves the database as an earlier release would have, had it been given the secret in harmless's place.
func (r *rig) plantAsStored() {
	for _, update := range []string{
		`agents SET identity = replace(identity, $1, $2), card_url = replace(card_url, $1, $2), queries = replace(queries::text, $1, $2)::text[]`,
		`versions SET revision = 1, url = replace(url, $1, $2), reading = replace(reading::text, $1, $2)::json,
			body = convert_to(replace(convert_from(body, 'UTF8'), $1, $2), 'UTF8')`,
		`listings SET text = replace(text::text, $1, $2)::json, summary = convert_to(replace(convert_from(summary, 'UTF8'), $1, $2), 'UTF8')`,
		`catalogs SET state = replace(state::text, $1, $2)::json`,
		`audit SET detail = replace(detail, $1, $2)`,
		`delistings SET identity = replace(identity, $1, $2)`,
	} {
		r.exec(`UPDATE `+update, harmless, planted)
	}
}

func TestAddressWithASecretIsRefusedAtEveryWayIn(t *testing.T) {
	r := start(t, registry.Config{})
	host, body := r.Network.Host(acme), simhost.Card(acme, "Tides")
	listed := r.Publish(acme, body)
	header := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"ES256","kid":"k","jku":"https://acme.test/keys?token=` + planted + `"}`))
	host.SetFile("/card.json", body)
	host.SetFile("/signed.json", with(body, `{"signatures": [{"protected": "`+header+`", "signature": "AA"}]}`))

	for _, path := range []string{"/card.json?api_key=" + planted, "/signed.json"} {
		address := "https://" + acme + path
		_, registerErr := r.register(r.Admin, address)
		_, moveErr := r.Move(t.Context(), r.Admin, anonymous, listed.ID, address, nil)
		for _, err := range []error{registerErr, moveErr} {
			if err == nil || !strings.Contains(strings.ToLower(err.Error()), "fetch credentials") {
				t.Fatalf("%s: got %v", path, err)
			}
		}
		report, checkErr := r.Check(t.Context(), anonymous, registry.CheckRequest{URL: address})
		same(t, path+" is listable", report.Listable, false)
		r.lacksSecret(path, registerErr, moveErr, report, checkErr)
	}
	r.keptNowhere(planted)
	r.registered(r.Admin, wire.Registration{URL: "https://" + acme + "/card.json?agent=billing"})
}

func TestRedirectToAPresignedAddressIsFollowedAndNeverRepeated(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	host.SetFile("/card.json", simhost.Card(acme, "Tides"))
	host.Handle("/moved.json", http.RedirectHandler("/card.json?sig="+planted, http.StatusFound))
	host.Handle("/via.json", http.RedirectHandler("/hop?sig="+planted, http.StatusFound))
	host.Handle("/hop", http.RedirectHandler("/card.json", http.StatusFound))
	for _, path := range []string{"/moved.json", "/via.json"} {
		agent := r.registered(r.Admin, wire.Registration{URL: acme + path})
		report := must(r.Check(t.Context(), anonymous, registry.CheckRequest{URL: acme + path}))
		same(t, "listed and listable", agent.Status == wire.Listed && report.Listable, true)
		r.lacksSecret(path, agent, report)
	}
	r.keptNowhere(planted)
}

func TestCatalogueCannotBringInAnAddressWithASecret(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	host.SetFile(ardPath, manifestOf(
		string(with([]byte(r.entry(acme, "plain")), `{"representativeQueries": ["ask with Bearer `+planted+`"]}`)),
		strings.Replace(r.entry(acme, "entry"), "/entry", "/entry?key="+planted, 1), nestedEntry("/nested.json?key="+planted), nestedEntry("/moved.json"),
	))
	host.SetFile("/", []byte(`<head><link rel="ard" href="/nested.json?token=`+planted+`"></head>`))
	host.Handle("/moved.json", http.RedirectHandler("/nested.json?sig="+planted, http.StatusFound))
	host.SetFile("/nested.json", manifestOf(r.entry(acme, "nested")))

	result := must(r.register(r.Admin, acme))
	same(t, "agents, skips", []any{statuses(result), strings.Count(skipped(result), "fetch credentials")}, []any{[]string{"nested listed", "plain listed"}, 3})
	r.lacksSecret("the result", result)
	r.keptNowhere(planted)
}

func TestLikelySecretWaitsInEveryModeAndForEveryRegistrant(t *testing.T) {
	for _, mode := range []agent.ReviewMode{agent.ReviewNone, agent.ReviewNew, agent.ReviewRisky} {
		t.Run(string(mode), func(t *testing.T) {
			r := start(t, registry.Config{Review: mode})
			body := withBearer(simhost.Card(acme, "Tides"), planted)
			r.Publish(acme, body)
			agent := r.Publish(acme, body)
			same(t, "status", agent.Status, wire.Pending)
			if reason := agent.Waiting.Reasons[len(agent.Waiting.Reasons)-1]; reason.Code != card.RiskPossibleCredential || !strings.Contains(reason.Message, "/description") {
				t.Fatalf("the reason is %+v", reason)
			}
			r.lacksSecret("the queue", must(r.Reviews(t.Context(), r.Admin, registry.Page{})))

			agent = must(r.Approve(t.Context(), r.Admin, agent.ID, agent.Waiting.SHA256, ""))
			r.lacksSecret("the agent", agent, must(r.Search(anonymous, search.Query{})))
			same(t, "the bytes", must(r.Card(t.Context(), anonymous, agent.ID, "")).Body, body)
			same(t, "with the approved secret", reasons(r.Change(agent, with(body, `{"version": "2"}`))), nil)
			same(t, "with another", reasons(r.Change(agent, withBearer(body, planted+"ab"))), []string{card.RiskPossibleCredential})
		})
	}
}

func TestUpgradeMasksStoredCardsWithoutAFetch(t *testing.T) {
	r := start(t, registry.Config{})
	body := withBearer(simhost.Card(acme, "Tides"), harmless)
	agent := r.Publish(acme, body)
	r.Change(agent, simhost.Card(acme, "Tides"))
	r.Change(agent, with(body, `{"version": "3"}`))
	pending := r.Submit(anonymous, "new.test", withBearer(simhost.Card("new.test", "Berths"), harmless))
	r.plantAsStored()
	r.Network.SetOffline(true)

	r.ok(r.Upgrade(t.Context()))
	same(t, "readings, listings with the secret", []int{
		r.count(`versions WHERE strpos(reading::text, '` + planted + `') > 0`),
		r.count(`listings WHERE strpos(text::text || convert_from(summary, 'UTF8'), '` + planted + `') > 0`),
	}, []int{0, 0})
	same(t, "description", r.now(agent).Description, "Send Bearer REDACTED")
	same(t, "reasons", reasons(r.now(pending)), []string{"new-agent", card.RiskPossibleCredential})
	r.shows(anonymous, "", "Tides")
	same(t, "the bytes hold it", strings.Contains(string(must(r.Card(t.Context(), anonymous, agent.ID, "")).Body), planted), true)
}

func TestStoredAddressWithASecretIsFetchedButNotShownOrKeptAfterDeletion(t *testing.T) {
	r := start(t, registry.Config{})
	host, owner := r.Network.Host(acme), r.owner(acme)
	var agents []wire.Agent
	for _, name := range []string{"before", "after", "moved"} {
		host.SetFile("/"+name, simhost.Card(acme, name))
		agents = append(agents, r.registered(r.Admin, wire.Registration{URL: "https://" + acme + "/" + name + "?api_key=" + harmless}))
		must(r.Delist(t.Context(), owner, agents[len(agents)-1].ID, ""))
	}
	before, after, moved := agents[0], agents[1], agents[2]
	r.ok(r.Delete(t.Context(), r.Admin, before.ID, ""))
	r.plantAsStored()
	r.ok(r.Upgrade(t.Context()))

	host.Handle("/after", http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Query().Get("api_key") == planted {
			_, _ = w.Write(simhost.Card(acme, "fetched"))
		}
	}))
	after = r.refresh(after)
	same(t, "name, address", []string{after.Name, after.CardURL}, []string{"fetched", "https://acme.test/after?api_key=REDACTED"})
	must(r.Move(t.Context(), r.Admin, anonymous, moved.ID, "https://"+acme+"/moved", nil))
	r.ok(r.Delete(t.Context(), r.Admin, after.ID, ""))
	r.ok(r.Delete(t.Context(), r.Admin, moved.ID, ""))
	r.keptNowhere(planted)
}

func TestCataloguesStoredAddressWithASecretLastsAsLongAsItsAgent(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	entryWith := func(name, value string) string {
		return strings.Replace(r.entry(acme, name), "/"+name, "/"+name+"?api_key="+value, 1)
	}
	host.SetFile(ardPath, manifestOf(r.entry(acme, "plain"), entryWith("stored", harmless)))
	stored := must(r.register(r.Admin, acme)).Agents[1]
	r.plantAsStored()
	r.ok(r.Upgrade(t.Context()))

	host.SetFile(ardPath, manifestOf(r.entry(acme, "plain"), entryWith("stored", planted), entryWith("new", planted)))
	r.work("catalogs")
	r.shows(anonymous, "", "plain", "stored")
	same(t, "agents", r.count("agents"), 2)
	r.ok(r.Delete(t.Context(), r.Admin, stored.ID, ""))
	r.work("catalogs")
	r.keptNowhere(planted)
}

func TestHostsOfOneClusterShareNoQuota(t *testing.T) {
	const pay, sandbox = "pay.finance.svc.cluster.local", "sandbox.interns.svc.cluster.local"
	r := start(t, registry.Config{Quota: 1})
	r.Submit(anonymous, pay, simhost.Card(pay, "Pay"))
	r.exec(`UPDATE agents SET site = 'cluster.local'`)
	r.ok(r.Upgrade(t.Context()))

	r.Submit(anonymous, sandbox, simhost.Card(sandbox, "Sandbox"))
	same(t, "agents whose site is their host", r.count(`agents WHERE site = domain`), 2)
}

func TestSecretThatThePublisherRemovedIsNoLongerServed(t *testing.T) {
	r := start(t, registry.Config{})
	first := r.Publish(acme, simhost.Card(acme, "Tides"))
	leaked := r.Change(first, withBearer(simhost.Card(acme, "Tides"), planted)).Waiting.SHA256
	must(r.Approve(t.Context(), r.Admin, first.ID, leaked, ""))
	must(r.Card(t.Context(), anonymous, first.ID, leaked))

	r.Change(first, simhost.Card(acme, "Tides again"))
	r.fails(errOf(r.Card(t.Context(), anonymous, first.ID, leaked)), fault.Forbidden, "secret")
	must(r.Card(t.Context(), anonymous, first.ID, first.SHA256))
	must(r.Card(t.Context(), r.Admin, first.ID, leaked))
}
