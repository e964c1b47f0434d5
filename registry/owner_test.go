package registry_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

const (
	proofPath = "/.well-known/agentdex-proof.txt"
	renamed   = "renamed.test"
)

func TestFailedProofSaysWhatWasAskedWantedAndFound(t *testing.T) {
	r := start(t, registry.Config{})
	challenge := must(r.Challenge(anonymous, "ACME.test", ""))
	r.Network.SetTXT(challenge.DNSName, "agentdex-proof=stale")
	r.Network.Host("elsewhere.test").SetFile("/proof", []byte(challenge.Value))
	r.Network.Host(acme).Handle(proofPath, http.RedirectHandler("https://elsewhere.test/proof", http.StatusFound))
	r.fails(errOf(r.Prove(t.Context(), anonymous, acme, challenge.Secret)), fault.Refused,
		challenge.DNSName, challenge.Value, "agentdex-proof=stale", challenge.FileURL, "no redirect")
}

func TestPublishedProofYieldsNoTokenToItsReaders(t *testing.T) {
	r := start(t, registry.Config{})
	challenge := must(r.Challenge(anonymous, acme, ""))
	for _, host := range []string{acme, renamed} {
		r.Network.Host(host).SetFile(proofPath, []byte("\ufeff"+challenge.Value+"\r\n"))
	}
	r.fails(errOf(r.Prove(t.Context(), anonymous, acme, challenge.Value)), fault.Refused)
	r.fails(errOf(r.Prove(t.Context(), anonymous, renamed, challenge.Secret)), fault.Refused)
	r.fails(errOf(r.Challenge(anonymous, acme, "password")), fault.Refused, "guessed")

	first := must(r.Prove(t.Context(), anonymous, acme, challenge.Secret))
	second := must(r.Prove(t.Context(), anonymous, acme, challenge.Secret))
	r.fails(errOf(r.Authenticate(t.Context(), first.Token)), fault.Unauthenticated)
	owner := must(r.Authenticate(t.Context(), second.Token))
	same(t, "method, domain, role", []any{second.Method, owner.Domain, owner.Role}, []any{"file", acme, auth.Anonymous})
	r.keptNowhere(second.Token)
	r.keptNowhere(challenge.Secret)
}

func TestProofLapsesOnceItIsNoLongerPublished(t *testing.T) {
	r := start(t, registry.Config{})
	publishMany(r, "acme", "sub.acme")
	token, _ := r.Owner(acme)
	r.work("proofs")
	r.shows(anonymous, "domainVerified=true", "acme")
	r.Network.SetTXT("_agentdex." + acme)
	r.work("proofs")
	r.shows(anonymous, "domainVerified=true")
	r.fails(errOf(r.Authenticate(t.Context(), token)), fault.Unauthenticated)
	same(t, "acts", len(r.acts(acme)), 2)
}

func TestProofThatCannotBeLookedForStandsThreeDays(t *testing.T) {
	r := start(t, registry.Config{})
	challenge := must(r.Challenge(anonymous, acme, ""))
	r.Network.Host(acme).SetFile(proofPath, []byte(challenge.Value))
	must(r.Prove(t.Context(), anonymous, acme, challenge.Secret))
	r.Network.Host(acme).Handle(proofPath, status(http.StatusBadGateway))
	for range 3 {
		r.work("proofs")
		same(t, "proofs at first", r.count("proofs"), 1)
		// However long the registry was away, that counts as one day.
		r.exec(`UPDATE proofs SET seen_at = seen_at - interval '8 days', failed_at = failed_at - interval '8 days'`)
	}
	r.work("proofs")
	same(t, "proofs later", r.count("proofs"), 0)
}

func TestProvenDomainsCanBeListedWithoutReview(t *testing.T) {
	r := start(t, registry.Config{ListProven: true})
	r.Submit(anonymous, acme, simhost.Card(acme, "Before"))
	r.Submit(anonymous, "sub."+acme, simhost.Card("sub."+acme, "Unproven"))
	r.owner(acme)
	r.Network.Host(acme).SetFile("/b", simhost.Card(acme, "After"))
	must(r.register(anonymous, acme+"/b"))
	r.shows(anonymous, "", "After", "Before")
}

func TestDelistedAgentStaysOffWhoeverRegistersIt(t *testing.T) {
	r := start(t, registry.Config{})
	agent, owner := r.Publish(acme, simhost.Card(acme, "A")), r.owner(acme)
	r.fails(errOf(r.Delist(t.Context(), r.owner(renamed), agent.ID, "")), fault.Forbidden)
	r.fails(errOf(r.Delist(t.Context(), anonymous, agent.ID, "")), fault.Unauthenticated)
	must(r.Delist(t.Context(), owner, agent.ID, "not ready"))
	r.poll()
	r.shows(anonymous, "")
	same(t, "the delisted", r.worklist(wire.WorklistDelisted), []string{"A"})
	for _, address := range []string{acme, acme + card.LegacyPath, acme + card.WellKnownPath + "?again"} {
		r.fails(errOf(r.register(r.Admin, address)), fault.Conflict, "delisted")
	}
	same(t, "by its owner", must(r.register(owner, acme)).Agents[0].Status, wire.Listed)
	same(t, "acts", r.acts(agent.ID)[1:], []string{"agent.delist by owner:acme.test: not ready", "agent.relist by owner:acme.test"})

	must(r.Delist(t.Context(), owner, agent.ID, ""))
	r.ok(r.Delete(t.Context(), r.Admin, agent.ID, ""))
	r.fails(errOf(r.register(anonymous, acme)), fault.Conflict, "delisted")
}

func TestOwnerCanListAgainInAPrivateRegistry(t *testing.T) {
	r := start(t, registry.Config{Private: true})
	agents, owner := publishMany(r, "acme", "other"), r.owner(acme)
	must(r.Delist(t.Context(), owner, agents[0].ID, ""))
	same(t, "status", must(r.register(owner, acme)).Agents[0].Status, wire.Listed)
	r.fails(errOf(r.register(owner, "other.test")), fault.Forbidden)
	r.fails(errOf(r.Agent(t.Context(), owner, agents[1].ID)), fault.NotFound)
}

func TestOwnerMovesAnAgentWithItsIDAndHistory(t *testing.T) {
	r := start(t, registry.Config{})
	stranger := r.caller(auth.Publisher)
	agent := r.Submit(stranger, acme, simhost.Card(acme, "Old"))
	must(r.Approve(t.Context(), r.Admin, agent.ID, agent.SHA256, ""))
	from, to := r.owner(acme), r.owner(renamed)
	squatter := r.Submit(anonymous, renamed, simhost.Card(renamed, "New"))
	r.fails(errOf(r.Move(t.Context(), from, anonymous, agent.ID, renamed, nil)), fault.Forbidden, "prove renamed.test")
	r.fails(errOf(r.Move(t.Context(), to, to, agent.ID, renamed, nil)), fault.Forbidden)
	r.fails(errOf(r.Move(t.Context(), from, to, agent.ID, renamed+"/missing", nil)), fault.Refused, "404")
	same(t, "after a refused move", []any{r.now(agent).Domain, r.now(agent).Crawl.Failures}, []any{acme, 0})

	moved := must(r.Move(t.Context(), from, to, agent.ID, renamed, nil))
	same(t, "id, states", []any{moved.ID, r.states(anonymous, agent)}, []any{agent.ID, []string{"accepted", "accepted"}})
	r.poll()
	r.shows(anonymous, "domain=renamed.test&domainVerified=true", "New")
	r.fails(errOf(r.Agent(t.Context(), r.Admin, squatter.ID)), fault.NotFound)
	r.Change(moved, risky("Unreviewed"))
	same(t, "what the first registrant sees", r.states(stranger, agent), []string{"accepted", "accepted"})

	r.Publish(acme, simhost.Card(acme, "Successor"))
	r.fails(errOf(r.Move(t.Context(), to, from, agent.ID, acme, nil)), fault.Conflict, "already")
}

func TestFetchOfTheOldURLDoesNotUndoAMove(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "Old"))
	r.Network.Host(renamed).SetCard(simhost.Card(renamed, "New"))
	arrived, release := hold(r.Network.Host(acme), card.WellKnownPath, simhost.Card(acme, "Late"))
	var slow sync.WaitGroup
	slow.Go(func() { must(r.Refresh(t.Context(), r.Admin, agent.ID)) })
	<-arrived
	must(r.Move(t.Context(), r.Admin, anonymous, agent.ID, renamed, nil))
	// As if the fetch had begun while the move was being committed.
	r.exec(`UPDATE crawls SET fence = 1`)
	release()
	slow.Wait()
	same(t, "name, URL", []string{r.now(agent).Name, r.now(agent).CardURL}, []string{"New", "https://" + renamed + card.WellKnownPath})
}

func TestOwnerApprovesOnlyAChangeThatIsNewerThanTheProof(t *testing.T) {
	r := start(t, registry.Config{})
	approve := func(owner auth.Caller, agent wire.Agent) error {
		return errOf(r.Approve(t.Context(), owner, agent.ID, agent.Waiting.SHA256, ""))
	}
	agent := r.Change(r.Publish(acme, simhost.Card(acme, "A")), risky("Before"))
	owner := r.owner(acme)
	r.fails(approve(owner, agent), fault.Forbidden, "newer than this change")
	agent = r.Change(agent, risky("After"))
	r.fails(approve(r.owner(renamed), agent), fault.Forbidden)
	r.ok(approve(owner, agent))
	r.shows(anonymous, "", "After")

	agent = r.Change(agent, simhost.Card("third-cloud.net", "Rejected"))
	must(r.Reject(t.Context(), r.Admin, agent.ID, agent.Waiting.SHA256, "a known bad host"))
	again := simhost.Card("b.third-cloud.net", "Rejected.")
	r.Change(agent, again)
	r.fails(errOf(r.Approve(t.Context(), owner, agent.ID, card.Hash(again), "")), fault.Forbidden, "has rejected")

	r.Network.Host(acme).Handle(card.WellKnownPath, status(http.StatusGone))
	r.refresh(agent)
	newcomer := r.owner(acme)
	r.fails(approve(newcomer, r.Change(agent, simhost.Card(acme, "Taken over"))), fault.Forbidden, "was gone")

	r.Network.Host(acme).SetFile("/new", simhost.Card(acme, "New"))
	r.fails(approve(owner, r.registered(owner, wire.Registration{URL: acme + "/new"})), fault.Forbidden, "new agent")
}

func TestProofListsNothingWhileACuratorRefusesAnAgentOfTheHost(t *testing.T) {
	r := start(t, registry.Config{ListProven: true})
	rejected := r.Submit(anonymous, acme, simhost.Card(acme, "Scam"))
	must(r.Reject(t.Context(), r.Admin, rejected.ID, rejected.Waiting.SHA256, "phishing"))
	again := r.registered(r.owner(acme), wire.Registration{URL: acme + card.WellKnownPath + "?x=1"})
	same(t, "registered, refreshed", []wire.Status{again.Status, r.refresh(again).Status}, []wire.Status{wire.Pending, wire.Pending})
	r.ok(r.Delete(t.Context(), r.Admin, rejected.ID, ""))
	same(t, "once no refusal stands", r.refresh(again).Status, wire.Listed)
}

func TestProofDoesNotListARejectedChangeAtAnotherAddress(t *testing.T) {
	for _, host := range []string{acme, "www." + acme} {
		t.Run(host, func(t *testing.T) {
			r := start(t, registry.Config{ListProven: true})
			agent, parked := r.Publish(acme, simhost.Card(acme, "A")), simhost.Card("parked.test", "A")
			must(r.Reject(t.Context(), r.Admin, agent.ID, r.Change(agent, parked).Waiting.SHA256, "parked"))
			r.Change(agent, simhost.Card(acme, "A"))
			r.Network.Host(host).SetFile("/other", parked)
			same(t, "status", r.registered(r.owner(host), wire.Registration{URL: host + "/other"}).Status, wire.Pending)
		})
	}
}
