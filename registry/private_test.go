package registry_test

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/search"
)

const (
	marker    = "zanzibar"
	apiSecret = "the-key-to-the-card"
)

var keyHeader = &wire.Credentials{Header: &wire.HeaderCredential{Name: "X-Key", Value: apiSecret}}

// surfaces returns, as text, every answer that a caller can get about all agents and about one.
func (r *rig) surfaces(caller auth.Caller, agent wire.Agent) string {
	var text strings.Builder
	add := func(answer any, err error) { fmt.Fprintf(&text, "%s %v\n", must(json.Marshal(answer)), err) }
	ctx := r.t.Context()
	for _, query := range []string{"", "domain=" + agent.Domain, "tag=" + marker} {
		list, err := r.List(ctx, caller, filterOf(query), registry.Page{})
		add(string(list.AppendJSON(nil)), err)
	}
	for _, words := range []string{"", marker[:5], "zanzibat"} {
		result, err := r.Search(caller, search.Query{Text: words, Facets: wire.FacetKeys})
		add(string(result.AppendJSON(nil)), err)
	}
	add(r.Tags(caller, search.TagQuery{}))
	add(r.Agent(ctx, caller, agent.ID))
	add(r.Status(ctx, caller, agent.ID))
	add(r.Versions(ctx, caller, agent.ID, registry.Page{}))
	for _, sha256 := range []string{"", agent.SHA256} {
		found, err := r.Card(ctx, caller, agent.ID, sha256)
		add(string(found.Body), err)
	}
	page, err := r.Changes(ctx, caller, feed.Query{})
	add(page.Changes, err)
	add(r.Refresh(ctx, caller, agent.ID))
	add(r.Delist(ctx, caller, agent.ID, ""))
	add(r.Approve(ctx, caller, agent.ID, agent.SHA256, ""))
	add(r.Move(ctx, caller, caller, agent.ID, agent.Domain+"/moved", nil))
	add(r.Reviews(ctx, caller, registry.Page{}))
	add(r.Audit(ctx, caller, "", registry.Page{}))
	return text.String()
}

// protect serves a card to the requests that pass a test, and 401 to others.
func (r *rig) protect(host, name string, passes func(*http.Request) bool) {
	r.Network.Host(host).Handle(card.WellKnownPath, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !passes(request) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write(simhost.Card(host, name, name))
	}))
}

func hasKey(request *http.Request) bool { return request.Header.Get("X-Key") == apiSecret }

func TestPrivateAgentLeavesNoTraceForOthers(t *testing.T) {
	r := start(t, registry.Config{})
	owner := r.owner(acme)
	outsiders := []auth.Caller{anonymous, r.caller(auth.Reader, "sales"), r.caller(auth.Publisher), owner}
	r.Publish("open.test", simhost.Card("open.test", "Open"))
	before := each(outsiders, func(c auth.Caller) string {
		return r.surfaces(c, wire.Agent{ID: "absent", Domain: acme, SHA256: "0"})
	})

	r.protect(acme, marker, hasKey)
	agent := r.registered(r.Admin, wire.Registration{URL: acme, Groups: []string{"finance"}, Credentials: keyHeader})
	for i, outsider := range outsiders {
		same(t, "the answers to "+outsider.Subject, r.surfaces(outsider, agent), before[i])
		r.fails(errOf(r.register(outsider, acme)), fault.Refused, "401")
	}
	same(t, "fetches with the key", len(r.requests(acme, card.WellKnownPath))-len(outsiders), 1)
	member := r.caller(auth.Reader, "sales", "finance")
	r.shows(member, "tag="+marker, marker)
	same(t, "the groups that a member sees", must(r.Agent(t.Context(), member, agent.ID)).Groups, nil)
}

func TestPublicCopyOfAPrivateAgentIsAnotherAgentAndWaits(t *testing.T) {
	r := start(t, registry.Config{Review: agent.ReviewNone})
	publisher := r.caller(auth.Publisher, "finance")
	r.Network.Host(acme).SetCard(simhost.Card(acme, "A"))
	r.fails(errOf(r.Register(t.Context(), anonymous, wire.Registration{URL: acme, Private: new(true)})), fault.Unauthenticated)
	r.fails(errOf(r.Register(t.Context(), publisher, wire.Registration{URL: acme, Groups: []string{"legal"}})), fault.Forbidden)
	private := r.registered(publisher, wire.Registration{URL: acme, Groups: []string{"finance"}})
	same(t, "its registrant's again", r.registered(publisher, wire.Registration{URL: acme}).ID, private.ID)

	result := must(r.register(anonymous, acme))
	public := result.Agents[0]
	same(t, "created, same id, reasons", []any{result.Created, public.ID == private.ID, reasons(public)}, []any{true, false, []string{"new-agent"}})
	same(t, "the curator's warning", must(r.Reviews(t.Context(), r.Admin, registry.Page{})).Reviews[0].Reasons[1].Code, "private-twin")
	r.fails(errOf(r.Curate(t.Context(), r.Admin, private.ID, wire.Curation{Private: new(false)})), fault.Conflict)
	same(t, "a curator's public one", r.registered(r.Admin, wire.Registration{URL: acme, Private: new(false), Credentials: keyHeader}).ID, public.ID)
}

func TestFirstRegistrantLosesSightOfAnAgentThatACuratorHides(t *testing.T) {
	t.Parallel()
	for name, hide := range map[string]func(*rig, wire.Agent){
		"by curating": func(r *rig, agent wire.Agent) {
			must(r.Curate(r.t.Context(), r.Admin, agent.ID, wire.Curation{Groups: &[]string{"finance"}}))
			r.Change(agent, simhost.Card(acme, marker))
		},
		"by credentials": func(r *rig, _ wire.Agent) {
			r.protect(acme, marker, hasKey)
			r.registered(r.Admin, wire.Registration{URL: acme, Credentials: keyHeader})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, registry.Config{Review: agent.ReviewNone})
			first := r.caller(auth.Publisher)
			agent := r.Submit(first, acme, simhost.Card(acme, "Open"))
			hide(r, agent)
			r.shows(r.Admin, "", marker)
			same(t, "the first registrant reads it", strings.Contains(r.surfaces(first, agent), marker), false)
		})
	}
}

func TestFirstRegistrantCannotGiveAPublicAgentCredentials(t *testing.T) {
	r := start(t, registry.Config{Review: agent.ReviewNone})
	first := r.caller(auth.Publisher)
	r.Submit(first, acme, simhost.Card(acme, "Open"))
	r.fails(errOf(r.Register(t.Context(), first, wire.Registration{URL: acme, Private: new(false), Credentials: keyHeader})), fault.Conflict)
}

func TestRegistrantWhoIsNoLongerAPublisherLosesTheirPrivateAgent(t *testing.T) {
	r := start(t, registry.Config{Review: agent.ReviewNone})
	person := auth.Caller{Subject: "oidc:person", Role: auth.Publisher}
	r.protect(acme, marker, hasKey)
	agent := r.registered(person, wire.Registration{URL: acme, Credentials: keyHeader})
	r.shows(person, "", marker)
	person.Role = auth.Reader
	same(t, "they read it", strings.Contains(r.surfaces(person, agent), marker), false)
}

func TestHidingADelistedAgentKeepsItsListingInStep(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	must(r.Delist(t.Context(), r.owner(acme), agent.ID, ""))
	must(r.Curate(t.Context(), r.Admin, agent.ID, wire.Curation{Private: new(true)}))
	r.shows(r.Admin, "", "A")
	same(t, "public again", must(r.Curate(t.Context(), r.Admin, agent.ID, wire.Curation{Private: new(false)})).Status, wire.Delisted)
	r.shows(r.Admin, "")
}

func TestProtectedCardsOfEachKindArePolledAndTheirSecretsSealed(t *testing.T) {
	r := start(t, registry.Config{})
	const clientSecret, accessToken = "the-secret-of-the-client", "the-token-that-it-gets"
	r.Network.Host("login.test").Handle("/token", http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if _, basic, _ := request.BasicAuth(); basic == clientSecret || request.PostFormValue("client_secret") == clientSecret {
			fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer"}`, accessToken)
		}
	}))
	issued := must(r.Network.Issue(x509.Certificate{Subject: pkix.Name{CommonName: "registry"}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}))
	certificate := &wire.CertificateCredential{
		CertificatePEM: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issued.Certificate[0]})),
		KeyPEM:         string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(issued.PrivateKey))})),
	}
	for name, kind := range map[string]struct {
		credentials *wire.Credentials
		passes      func(*http.Request) bool
	}{
		"header": {keyHeader, hasKey},
		"oauth": {
			&wire.Credentials{OAuth: &wire.OAuthCredential{TokenURL: "https://login.test/token", ClientID: "registry", ClientSecret: clientSecret}},
			func(request *http.Request) bool { return request.Header.Get("Authorization") == "Bearer "+accessToken },
		},
		"certificate": {&wire.Credentials{Certificate: certificate}, func(request *http.Request) bool { return len(request.TLS.PeerCertificates) > 0 }},
	} {
		r.protect(name+".test", "first", kind.passes)
		r.registered(r.Admin, wire.Registration{URL: name + ".test", Credentials: kind.credentials})
		r.protect(name+".test", name, kind.passes)
	}
	r.poll()
	r.shows(r.Admin, "", "certificate", "header", "oauth")
	r.shows(anonymous, "")
	for _, secret := range []string{apiSecret, clientSecret, accessToken, strings.Split(certificate.KeyPEM, "\n")[1]} {
		r.keptNowhere(secret)
	}
}

func TestCredentialsAreReplacedOnlyByOnesThatWorkAndStayAtTheirOrigin(t *testing.T) {
	r := start(t, registry.Config{})
	r.protect(acme, "A", hasKey)
	agent := r.registered(r.Admin, wire.Registration{URL: acme, Credentials: keyHeader})
	wrong := &wire.Credentials{Header: &wire.HeaderCredential{Name: "X-Key", Value: "wrong"}}
	r.fails(errOf(r.Register(t.Context(), r.Admin, wire.Registration{URL: acme, Credentials: wrong})), fault.Refused, "credentials")
	same(t, "problems", problems(r.refresh(agent)), nil)

	rekeyed := r.restart(registry.Config{CredentialsKey: strings.Repeat("k", 32)})
	same(t, "under another key", problems(rekeyed.refresh(agent)), []string{"credentials-unreadable"})
	rekeyed = r.restart(registry.Config{CredentialsKey: strings.Repeat("k", 32), LostCredentialsKey: true})
	r.ok(rekeyed.EncryptSecrets(t.Context()))
	rekeyed.registered(r.Admin, wire.Registration{URL: acme, Credentials: keyHeader})
	same(t, "given again", []any{problems(rekeyed.refresh(agent)), r.acts(agent.ID)[1:]}, []any{[]string{}, []string{"agent.credentials by admin-token"}})

	r.protect(renamed, "B", hasKey)
	r.fails(errOf(rekeyed.Move(t.Context(), r.Admin, anonymous, agent.ID, renamed, nil)), fault.Refused, "401")
	r.Network.Host(acme).Handle(card.WellKnownPath, http.RedirectHandler("https://"+renamed+card.WellKnownPath, http.StatusFound))
	same(t, "after a redirect elsewhere", rekeyed.refresh(agent).Name, "A")
}
