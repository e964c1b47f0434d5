package registry_test

import (
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

func TestCheckNamesTheDecisionThatKeepsACardUnlisted(t *testing.T) {
	r := start(t, registry.Config{})
	owner := r.owner(acme)
	agent := r.Change(r.Publish(acme, simhost.Card(acme, "A")), risky("B"))
	obstacles := func(caller auth.Caller) string {
		report := must(r.Check(t.Context(), caller, registry.CheckRequest{URL: acme}))
		var codes []string
		for _, finding := range report.Findings {
			if finding.Level == card.LevelError {
				codes = append(codes, finding.Code)
			}
		}
		same(t, "listable", report.Listable, codes == nil)
		return strings.Join(codes, " ")
	}
	same(t, "while it waits", obstacles(anonymous), "")
	must(r.Reject(t.Context(), r.Admin, agent.ID, agent.Waiting.SHA256, "parked"))
	must(r.Suspend(t.Context(), r.Admin, agent.ID, "spam"))
	must(r.Delist(t.Context(), owner, agent.ID, ""))
	same(t, "to a stranger", obstacles(anonymous), "agent-delisted agent-suspended card-rejected")
	same(t, "to its owner", obstacles(owner), "agent-suspended card-rejected")
}

func TestRegistrationSaysWhenItFetchedNothingOrListedNothing(t *testing.T) {
	r := start(t, registry.Config{})
	notes := func(caller auth.Caller, previewed []string) []string {
		result := must(r.Register(t.Context(), caller, wire.Registration{URL: acme, Previewed: previewed}))
		return append(each(result.Notes, func(n wire.Note) string { return n.Code }), string(result.Agents[0].Status))
	}
	preview := func() []string {
		return []string{must(r.Check(t.Context(), r.Admin, registry.CheckRequest{URL: acme})).Digest}
	}
	r.Network.Host(acme).SetCard(simhost.Card(acme, "Shown"))
	shown := preview()
	notes(anonymous, nil)
	r.Network.Host(acme).SetCard(simhost.Card(acme, "Swapped"))
	same(t, "another card than the preview's", notes(r.Admin, shown), []string{wire.NoteNotPreviewed, "pending"})
	same(t, "a stranger's first refresh", notes(anonymous, nil), []string{"pending"})
	same(t, "and second", notes(anonymous, nil), []string{wire.NoteNotFetched, "pending"})
	same(t, "the preview's card", notes(r.Admin, preview()), []string{"listed"})
}
