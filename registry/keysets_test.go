package registry_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/verify"
)

// serveKeys publishes a key set under headers of its own.
func (r *rig) serveKeys(cacheControl string, signer verify.Signer) {
	r.Network.Host(acme).Handle(keysPath, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", cacheControl)
		_, _ = w.Write(signer.KeySet())
	}))
}

func TestMarksFollowAKeySetAndCardsAreFetchedOnlyBeforeAMarkIsLost(t *testing.T) {
	for cacheControl, longestWait := range map[string]time.Duration{
		"no-store": 330 * time.Second, "max-age=1200": 20 * time.Minute, "max-age=86400": time.Hour, "": time.Hour,
	} {
		t.Run(cacheControl, func(t *testing.T) {
			r := start(t, registry.Config{})
			signer, usurper, host := newKey(), newKey(), r.Network.Host(acme)
			usurper.Key.KeyID = signer.Key.KeyID
			host.SetHeader("Cache-Control", "max-age=86400")
			r.serveKeys(cacheControl, signer)
			names := []string{"A", "B", "C"}
			for _, name := range names {
				host.SetFile("/"+name, signed(signer, name))
				r.registered(r.Admin, wire.Registration{URL: acme + "/" + name})
			}
			same(t, "key sets that are due within the wait", r.count(`key_sets WHERE next_at < now() + '330 seconds'`), 1)

			crawler := r.restart(registry.Config{})
			crawler.poll()
			for i, step := range []struct {
				keys verify.Signer
				want card.Verdict
			}{{signer, card.Verified}, {newKey(), card.Unverifiable}, {signer, card.Verified}, {usurper, card.Unverifiable}, {signer, card.Verified}} {
				r.serveKeys(cacheControl, step.keys)
				before := len(host.Requests())
				crawler.work("key_sets")
				r.shows(anonymous, "signature="+string(step.want), names...)
				same(t, fmt.Sprint("requests in step ", i), len(host.Requests())-before, map[card.Verdict]int{card.Verified: 1, card.Unverifiable: 1 + len(names)}[step.want])
				onTime := fmt.Sprintf(`key_sets WHERE next_at - now() BETWEEN '%.0f seconds' AND '%.0f seconds'`, 0.8*longestWait.Seconds(), longestWait.Seconds())
				same(t, "key sets that are next due on time", r.count(onTime), 1)
			}
		})
	}
}

func TestUnchangedPollFetchesNoKeySet(t *testing.T) {
	r := start(t, registry.Config{})
	r.Publish(acme, signed(r.newSigner(acme), "A"))
	before := len(r.requests(acme, keysPath))
	r.poll()
	same(t, "fetches of the key set", len(r.requests(acme, keysPath)), before)
}

func TestReplicaWithOlderKeysInItsCacheDoesNotUndoAVerdict(t *testing.T) {
	r := start(t, registry.Config{})
	signer := newKey()
	r.serveKeys("max-age=3600", signer)
	agent := r.Publish(acme, signed(signer, "A"))
	crawler := r.restart(registry.Config{})
	for _, keys := range []verify.Signer{newKey(), signer, newKey()} {
		r.serveKeys("max-age=3600", keys)
		crawler.work("key_sets")
		want := r.now(agent).Signature.Status
		same(t, "after a refresh on the other replica", r.refresh(agent).Signature.Status, want)
	}
}

func TestCardVerifiedWithOlderKeysMakesTheKeySetDueEarly(t *testing.T) {
	r := start(t, registry.Config{})
	signer := newKey()
	r.serveKeys("max-age=3600", signer)
	r.Publish(acme, signed(signer, "A"))
	r.serveKeys("max-age=3600", newKey())
	r.restart(registry.Config{}).work("key_sets")

	r.Network.Host(acme).SetFile("/b", signed(signer, "B"))
	same(t, "from the cache", r.registered(r.Admin, wire.Registration{URL: acme + "/b"}).Signature.Status, card.Verified)
	same(t, "key sets due within a minute", r.count(`key_sets WHERE next_at <= now() + '1 minute'`), 1)
}

func TestUnreachableKeySetDoesNotShieldAKeyWithdrawnFromAnother(t *testing.T) {
	r := start(t, registry.Config{})
	signer, away := r.newSigner(acme), newKey()
	away.KeySetURL = "https://" + acme + "/away"
	r.Network.Host(acme).Handle("/away", status(http.StatusServiceUnavailable))
	agent := r.Publish(acme, must(signer.Sign(signed(away, "A"))))
	same(t, "verdict", agent.Signature.Status, card.Verified)
	r.newSigner(acme)
	r.work("key_sets")
	same(t, "after the withdrawal", r.now(agent).Signature.Status, card.Unverifiable)
}

func TestChangeThatWaitedOnlyForItsKeyIsAcceptedWhenThatAppears(t *testing.T) {
	r := start(t, registry.Config{})
	next := newKey()
	agent := r.Change(r.Publish(acme, signed(r.newSigner(acme), "A")), signed(next, "B"))
	same(t, "reasons", reasons(agent), []string{card.RiskWeakerSignature})
	r.serveKeys("no-store", next)
	r.work("key_sets")
	r.shows(anonymous, "signature=verified", "B")
}

func TestRestoredKeyListsAgainWhereSignaturesAreRequired(t *testing.T) {
	r := start(t, registry.Config{RequireSignature: true})
	signer := r.newSigner(acme)
	agent := r.Publish(acme, signed(signer, "A"))
	r.newSigner(acme)
	same(t, "without the key", r.refresh(agent).Status, wire.Suspended)
	r.serveKeys("no-store", signer)
	r.work("key_sets")
	r.shows(anonymous, "signature=verified", "A")
}

func TestKeySetIsDroppedWithItsLastUser(t *testing.T) {
	for name, leave := range map[string]func(*rig, wire.Agent){
		"blocked": func(r *rig, _ wire.Agent) { r.ok(r.Block(r.t.Context(), r.Admin, acme, "abuse", nil)) },
		"deleted": func(r *rig, agent wire.Agent) { r.ok(r.Delete(r.t.Context(), r.Admin, agent.ID, "abuse")) },
		"unsigned": func(r *rig, agent wire.Agent) {
			must(r.Approve(r.t.Context(), r.Admin, agent.ID, r.Change(agent, simhost.Card(acme, "B")).Waiting.SHA256, ""))
			r.refresh(agent)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, registry.Config{})
			leave(r, r.Publish(acme, signed(r.newSigner(acme), "A")))
			before := len(r.requests(acme, keysPath))
			r.work("key_sets")
			same(t, "key sets, fetches", []int{r.count("key_sets"), len(r.requests(acme, keysPath))}, []int{0, before})
		})
	}
}
