package registry_test

import (
	"fmt"
	"testing"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/migrations"
	"github.com/agentdex-project/agentdex/registry"
)

func TestUpgradeCompletesWhatTheMigrationBegins(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	const entry = "urn:air:acme.test:a b"
	host.SetFile("/.well-known/ard.json", fmt.Appendf(nil, `{"entries": [{"identifier": %q, "type": "application/a2a-agent-card+json", "data": %s}]}`, entry, simhost.Card(acme, "Inline")))
	inline := r.registered(r.Admin, wire.Registration{URL: acme})
	host.SetFile("/a"+card.LegacyPath, simhost.Card(acme, "Prefixed"))
	prefixed := r.registered(r.Admin, wire.Registration{URL: acme + "/a" + card.LegacyPath})
	host.SetFile("/b", simhost.Card(acme, "Plain"))
	host.SetFile("/c", simhost.Card(acme, "Tracked"))
	plain, tracked := r.registered(r.Admin, wire.Registration{URL: acme + "/b"}), r.registered(r.Admin, wire.Registration{URL: acme + "/c"})
	changed := r.Change(r.Publish("changed.test", simhost.Card("changed.test", "Changed")), risky("Parked"))
	must(r.Reject(t.Context(), r.Admin, changed.ID, changed.Waiting.SHA256, "parked"))
	r.Change(changed, simhost.Card("changed.test", "Changed"))
	fixed := r.Submit(anonymous, "fixed.test", simhost.Card("fixed.test", "Vague"))
	must(r.Reject(t.Context(), r.Admin, fixed.ID, fixed.Waiting.SHA256, "vague"))
	r.Change(fixed, simhost.Card("fixed.test", "Fixed"))

	host.SetFile("/d", simhost.Card(acme, "Renamed"))
	host.SetFile("/e"+card.WellKnownPath, simhost.Card(acme, "Suspended"))
	duplicate := r.registered(r.Admin, wire.Registration{URL: acme + "/d"})
	must(r.Suspend(t.Context(), r.Admin, r.registered(r.Admin, wire.Registration{URL: acme + "/e" + card.WellKnownPath}).ID, "spam"))

	r.exec(string(must(migrations.Files.ReadFile("0009_one_status.down.sql"))))
	r.exec(`UPDATE agents SET identity = $2, card_url = $2 WHERE id = $1`, duplicate.ID, "https://"+acme+"/e"+card.LegacyPath)
	r.exec(`UPDATE agents SET identity = card_url WHERE id = $1`, prefixed.ID)
	r.exec(`UPDATE agents SET identity = $2, card_url = $2 WHERE id = $1`, tracked.ID, plain.CardURL+"?utm_source=x")
	r.exec(`UPDATE agents SET status = 'rejected', reason = 'vague' WHERE id = $1`, fixed.ID)
	r.exec(string(must(migrations.Files.ReadFile("0009_one_status.up.sql"))))
	r = r.restart(registry.Config{})
	r.ok(r.Upgrade(t.Context()))
	r.ok(r.Upgrade(t.Context()))

	same(t, "a second agent for an address keeps to its own URL", problems(r.refresh(duplicate)), []string{"not-found"})
	r.shows(anonymous, "", "Changed", "Inline", "Plain", "Prefixed", "Renamed", "Tracked")
	refreshed := r.refresh(inline)
	same(t, "the inline agent's URL, problems", []any{refreshed.CardURL, len(problems(refreshed))}, []any{inline.CardURL, 0})
	for address, want := range map[string]string{inline.CardURL: inline.ID, acme + "/a" + card.WellKnownPath: prefixed.ID, acme + "/b?utm_source=x": plain.ID} {
		same(t, address, r.registered(r.Admin, wire.Registration{URL: address}).ID, want)
	}
	same(t, "an earlier rejection holds", r.Change(changed, simhost.Card("b.other-cloud.net", "Again")).Behind, true)
	reviews := must(r.Reviews(t.Context(), r.Admin, registry.Page{})).Reviews
	same(t, "the queue, with the earlier rejections", []any{len(reviews), reviews[0].Agent.Name, len(reviews[0].Rejections)}, []any{1, "Fixed", 1})
}

func TestUpgradeJudgesRejectionsAsTheyWereMade(t *testing.T) {
	config := registry.Config{Review: agent.ReviewAll}
	r := start(t, config)
	listed := r.Publish(acme, simhost.Card(acme, "A"))
	must(r.Reject(t.Context(), r.Admin, listed.ID, r.Change(listed, simhost.Card(acme, "Tpyo")).Waiting.SHA256, "a typo"))
	must(r.Approve(t.Context(), r.Admin, listed.ID, r.Change(listed, signed(r.newSigner(acme), "B")).Waiting.SHA256, ""))
	rejected := r.Submit(anonymous, "vague.test", simhost.Card("vague.test", "Vague"))
	must(r.Reject(t.Context(), r.Admin, rejected.ID, rejected.Waiting.SHA256, "vague"))

	r.exec(string(must(migrations.Files.ReadFile("0009_one_status.down.sql"))))
	r.exec(`UPDATE versions SET revision = 2, reading = (reading::jsonb - 'substance' - 'extras')::json`)
	r.exec(string(must(migrations.Files.ReadFile("0009_one_status.up.sql"))))
	r = r.restart(config)
	r.ok(r.Upgrade(t.Context()))

	same(t, "a risk that was never rejected", reasons(r.Change(listed, simhost.Card(acme, "C"))), []string{card.RiskWeakerSignature})
	must(r.Restore(t.Context(), r.Admin, rejected.ID, ""))
	same(t, "restored before its first check", r.refresh(rejected).Status, wire.Pending)
}
