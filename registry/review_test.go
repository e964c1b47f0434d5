package registry_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

func TestReviewModeDecidesWhatWaits(t *testing.T) {
	t.Parallel()
	for mode, want := range map[agent.ReviewMode][][]string{
		agent.ReviewRisky: {{"new-agent"}, nil, {card.RiskEndpointDomain}},
		agent.ReviewAll:   {{"new-agent"}, {"every-change"}, {card.RiskEndpointDomain}},
		agent.ReviewNew:   {{"new-agent"}, nil, nil},
		agent.ReviewNone:  {nil, nil, nil},
	} {
		t.Run(string(mode), func(t *testing.T) {
			r := start(t, registry.Config{Review: mode})
			stranger := r.Submit(r.caller(auth.Publisher), "new.test", simhost.Card("new.test", "New"))
			agent := r.Publish(acme, simhost.Card(acme, "A"))
			got := [][]string{reasons(stranger), reasons(r.Change(agent, simhost.Card(acme, "B"))), reasons(r.Change(agent, risky("C")))}
			same(t, "reasons for a new agent, a plain change and a risky one", got, want)
		})
	}
}

func TestNewAgentIsHiddenUntilApprovedAndItsRegistrantSeesWhy(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Submit(anonymous, acme, simhost.Card(acme, "A"))
	r.shows(anonymous, "")
	r.fails(errOf(r.Card(t.Context(), anonymous, agent.ID, agent.SHA256)), fault.NotFound)
	must(r.Reject(t.Context(), r.Admin, agent.ID, agent.SHA256, "say what it does"))
	r.poll()
	status := must(r.Status(t.Context(), anonymous, agent.ID))
	same(t, "status", []any{status.Status, status.Reason, r.worklist(wire.WorklistRejected)}, []any{wire.Rejected, "say what it does", []string{"A"}})
	same(t, "the same card again", r.Submit(r.caller(auth.Reader), acme, simhost.Card(acme, "A")).Status, wire.Rejected)

	mended := r.Submit(anonymous, acme, simhost.Card(acme, "B"))
	item := must(r.Reviews(t.Context(), r.Admin, registry.Page{})).Reviews[0]
	same(t, "the queue", []any{item.New, item.SHA256, len(item.Changes) > 0}, []any{true, mended.SHA256, true})
	must(r.Approve(t.Context(), r.Admin, agent.ID, strings.ToUpper(item.SHA256), "better"))
	r.shows(anonymous, "", "B")
	same(t, "acts", r.acts(agent.ID), []string{
		"agent.register by anonymous", "agent.reject by admin-token: say what it does", "agent.resubmit by anonymous", "agent.approve by admin-token: better",
	})
}

func TestPublicSeesThatAChangeWaitsButNothingOfIt(t *testing.T) {
	r := start(t, registry.Config{})
	accepted := simhost.Card(acme, "A")
	agent := r.Change(r.Publish(acme, accepted), risky("Unreviewed"))
	public := must(r.Agent(t.Context(), anonymous, agent.ID))
	same(t, "waiting, versions", []any{public.ChangeWaiting, r.states(anonymous, agent)}, []any{true, []string{"accepted"}})
	same(t, "the card", must(r.Card(t.Context(), anonymous, agent.ID, "")).Body, accepted)
	r.fails(errOf(r.Card(t.Context(), anonymous, agent.ID, agent.Waiting.SHA256)), fault.NotFound)
	for _, unreviewed := range []string{"other-cloud", "Unreviewed"} {
		same(t, "the public reads "+unreviewed, strings.Contains(r.surfaces(anonymous, agent), unreviewed), false)
	}
	item := must(r.Reviews(t.Context(), r.Admin, registry.Page{})).Reviews[0]
	same(t, "the diff has the name", slices.Contains(item.Changes, card.Difference{Path: "name", Kind: card.DiffChanged, Before: "A", After: "Unreviewed"}), true)
}

func TestSmallStepsCarryNoRiskyChangeThrough(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	r.Change(agent, with(simhost.Card(acme, "A"), `{"documentationUrl": "https://other-cloud.net/docs"}`))
	for _, name := range []string{"A", "B", "C"} {
		same(t, "step "+name, reasons(r.Change(agent, risky(name))), []string{card.RiskEndpointDomain})
	}
	same(t, "withdrawing the change", r.Change(agent, simhost.Card(acme, "D")).ChangeWaiting, false)
	same(t, "states", r.states(r.Admin, agent), []string{"accepted", "superseded", "superseded", "superseded", "accepted", "accepted"})
}

func TestRejectedChangeDoesNotReturnUntilRestored(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Change(r.Publish(acme, simhost.Card(acme, "A")), risky("B"))
	must(r.Reject(t.Context(), r.Admin, agent.ID, agent.Waiting.SHA256, "unknown host"))
	r.poll()
	r.Change(agent, simhost.Card(acme, "A"))
	again := r.Change(agent, risky("B"))
	same(t, "behind, queue, states", []any{again.Behind, r.worklist(wire.WorklistWaiting), r.states(r.Admin, agent)},
		[]any{true, []string{}, []string{"rejected", "rejected", "accepted"}})
	same(t, "rejection", must(r.Status(t.Context(), anonymous, agent.ID)).Rejection, "unknown host")
	same(t, "restored", must(r.Restore(t.Context(), r.Admin, agent.ID, "")).Waiting.SHA256, agent.Waiting.SHA256)
}

func TestOnlyOneOfSeveralCuratorsDecidesAVersion(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Change(r.Publish(acme, simhost.Card(acme, "A")), risky("B"))
	r.fails(errOf(r.Approve(t.Context(), r.Admin, agent.ID, "", "")), fault.Invalid)
	r.fails(errOf(r.Approve(t.Context(), r.Admin, agent.ID, agent.SHA256, "")), fault.Conflict)
	var curators sync.WaitGroup
	results := make([]error, 6)
	for i := range results {
		decide := r.Approve
		if i%2 == 0 {
			decide = r.Reject
		}
		curators.Go(func() { _, results[i] = decide(t.Context(), r.Admin, agent.ID, agent.Waiting.SHA256, "seen") })
	}
	curators.Wait()
	losers := slices.DeleteFunc(results, func(err error) bool { return err == nil })
	for _, err := range losers {
		r.fails(err, fault.Conflict)
	}
	same(t, "losers, acts", []int{len(losers), len(r.acts(agent.ID))}, []int{5, 2})
}

func TestCuratorRacingTheCrawlerApprovesNoUnseenVersion(t *testing.T) {
	r := start(t, registry.Config{Review: agent.ReviewAll})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	for round := range 20 {
		seen := r.Change(agent, simhost.Card(acme, fmt.Sprint("Seen ", round))).Waiting.SHA256
		var crawler sync.WaitGroup
		crawler.Go(func() { r.Change(agent, simhost.Card(acme, fmt.Sprint("Unseen ", round))) })
		if round%4 == 0 {
			crawler.Wait()
		}
		if _, err := r.Approve(t.Context(), r.Admin, agent.ID, seen, ""); err != nil || round%4 == 0 {
			r.fails(err, fault.Conflict)
		}
		crawler.Wait()
		if now := r.now(agent); strings.HasPrefix(now.Name, "Unseen") || !now.ChangeWaiting {
			t.Fatalf("round %d: %q is listed, and a change waits: %t", round, now.Name, now.ChangeWaiting)
		}
	}
}

func TestEachActOfACuratorIsAudited(t *testing.T) {
	r := start(t, registry.Config{})
	curator, agent := r.caller(auth.Curator), r.Publish(acme, simhost.Card(acme, "A", "own"))
	r.fails(errOf(r.Suspend(t.Context(), curator, agent.ID, " ")), fault.Invalid, "reason")
	r.fails(errOf(r.Restore(t.Context(), curator, agent.ID, "")), fault.Conflict)
	must(r.Suspend(t.Context(), curator, agent.ID, "abuse"))
	same(t, "a registration while suspended", r.Submit(curator, acme, simhost.Card(acme, "A", "own")).Status, wire.Suspended)
	r.shows(anonymous, "")
	must(r.Restore(t.Context(), curator, agent.ID, "resolved"))

	must(r.Curate(t.Context(), curator, agent.ID, wire.Curation{Featured: new(true), Tags: &[]string{"Staff Pick"}, Note: new("Tried it.")}))
	r.fails(errOf(r.Curate(t.Context(), curator, agent.ID, wire.Curation{Note: new("bell\a")})), fault.Invalid)
	changed := r.Change(agent, simhost.Card(acme, "B", "own"))
	same(t, "tags and note", []any{changed.Tags, changed.CuratorTags, changed.CuratorNote}, []any{[]string{"own"}, []string{"Staff Pick"}, "Tried it."})
	r.shows(anonymous, "tag=staff-pick&featured=true", "B")

	r.ok(r.Delete(t.Context(), curator, agent.ID, "asked for"))
	r.shows(r.Admin, "")
	by := " by " + curator.Subject
	same(t, "acts", r.acts(agent.ID), []string{
		"agent.register by admin-token", "agent.suspend" + by + ": abuse", "agent.restore" + by + ": resolved", "agent.curate" + by, "agent.delete" + by + ": asked for",
	})
	first := must(r.Audit(t.Context(), curator, agent.ID, registry.Page{Limit: 3}))
	same(t, "the second page", len(must(r.Audit(t.Context(), curator, agent.ID, registry.Page{Cursor: first.NextCursor})).Entries), 2)
}

func TestActIsUndoneWhereItsAuditEntryCannotBeWritten(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	r.exec(`ALTER TABLE audit ADD CHECK (action <> 'agent.suspend')`)
	r.fails(errOf(r.Suspend(t.Context(), r.Admin, agent.ID, "abuse")), fault.Internal)
	r.shows(anonymous, "", "A")
}

func TestBlockedDomainIsOffShowOutOfTheQueueAndNotContacted(t *testing.T) {
	r := start(t, registry.Config{})
	const sub = "sub.acme.test"
	agent := publishMany(r, "sub.acme", "notacme")[0]
	r.Submit(anonymous, acme, simhost.Card(acme, "pending"))
	r.ok(r.Block(t.Context(), r.Admin, acme, "malware", nil))
	r.shows(anonymous, "", "notacme")
	same(t, "waiting, suspended", [][]string{r.worklist(wire.WorklistWaiting), r.worklist(wire.WorklistSuspended)}, [][]string{nil, {"sub.acme", "pending"}})

	before := len(r.Network.Host(sub).Requests())
	r.fails(errOf(r.register(r.Admin, sub+"/other")), fault.Forbidden, "malware")
	r.fails(errOf(r.Refresh(t.Context(), r.Admin, agent.ID)), fault.Forbidden)
	r.fails(errOf(r.Check(t.Context(), anonymous, registry.CheckRequest{URL: sub})), fault.Forbidden)
	r.poll()
	r.work("catalogs")
	same(t, "requests while blocked", len(r.Network.Host(sub).Requests()), before)

	r.fails(r.Unblock(t.Context(), r.Admin, sub, nil), fault.NotFound)
	r.ok(r.Unblock(t.Context(), r.Admin, acme, nil))
	r.shows(anonymous, "", "notacme", "sub.acme")
	same(t, "waiting", r.worklist(wire.WorklistWaiting), []string{"pending"})
	same(t, "acts", r.acts(acme), []string{"domain.block by admin-token: malware", "domain.unblock by admin-token"})
}

func TestBlockOfAHostingServiceMissesNoRegistrationUnderWay(t *testing.T) {
	r := start(t, registry.Config{})
	for round := range 5 {
		var tasks sync.WaitGroup
		for i := range 6 {
			host := fmt.Sprintf("user%d-%d.github.io", round, i)
			r.Network.Host(host).SetCard(simhost.Card(host, "A"))
			tasks.Go(func() { _, _ = r.register(r.Admin, host+card.WellKnownPath) })
		}
		for r.count("agents") == 0 {
			continue
		}
		r.ok(r.Block(t.Context(), r.Admin, "github.io", "spam", nil))
		tasks.Wait()
		r.shows(anonymous, "")
		r.exec(`DELETE FROM agents; DELETE FROM blocks`)
	}
}
