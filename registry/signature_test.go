package registry_test

import (
	"bytes"
	"fmt"
	"net/http"
	"testing"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/verify"
)

const keysPath = "/.well-known/jwks.json"

func newKey() verify.Signer { return verify.Signer{Key: must(verify.GenerateKey("ES256"))} }

// newSigner replaces a host's key set with one new key, which is not to be cached.
func (r *rig) newSigner(host string) verify.Signer {
	signer := newKey()
	r.Network.Host(host).SetHeader("Cache-Control", "max-age=0")
	r.Network.Host(host).SetFile(keysPath, signer.KeySet())
	return signer
}

func signed(signer verify.Signer, name string) []byte {
	return must(signer.Sign(simhost.Card(acme, name)))
}

func TestCardSignedAfreshIsNoNewVersion(t *testing.T) {
	r := start(t, registry.Config{Review: agent.ReviewAll})
	signer := r.newSigner(acme)
	r.Network.Host(acme).Handle(card.WellKnownPath, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(signed(signer, "A")) }))
	agent := r.registered(r.Admin, wire.Registration{URL: acme})
	r.poll()
	after := r.refresh(agent)
	same(t, "verdict, hash, outcome", []any{after.Signature.Status, after.SHA256, after.Crawl.Recent[0].Outcome}, []any{card.Verified, agent.SHA256, wire.OutcomeUnchanged})
	same(t, "versions, changes", []int{r.count("versions"), r.count("changes")}, []int{1, 1})
}

func TestTamperedOrStrippedCardLeavesTheGoodVersionOnShow(t *testing.T) {
	r := start(t, registry.Config{})
	good := signed(r.newSigner(acme), "Honest")
	agent := r.Change(r.Publish(acme, good), bytes.ReplaceAll(good, []byte("Honest"), []byte("Forged")))
	same(t, "tampered: behind, versions", []any{agent.Behind, r.count("versions")}, []any{true, 1})
	same(t, "stripped", reasons(r.Change(agent, simhost.Card(acme, "Forged"))), []string{card.RiskWeakerSignature})
	r.shows(anonymous, "signature=verified", "Honest")
}

func TestKeyOnAnotherDomainVerifiesNothing(t *testing.T) {
	r := start(t, registry.Config{})
	signer := r.newSigner("keys.test")
	signer.KeySetURL = "https://keys.test" + keysPath
	same(t, "verdict", r.Publish(acme, signed(signer, "A")).Signature.Status, card.Unverifiable)
}

func TestRotatedKeyIsAcceptedAtOnceThoughTheOldSetIsCached(t *testing.T) {
	r := start(t, registry.Config{})
	old := r.newSigner(acme)
	r.Network.Host(acme).SetHeader("Cache-Control", "max-age=3600")
	agent := r.Publish(acme, signed(old, "A"))
	rotated := r.Change(agent, signed(r.newSigner(acme), "A"))
	same(t, "verdict, waiting, versions", []any{rotated.Signature.Status, rotated.ChangeWaiting, r.count("versions")}, []any{card.Verified, false, 2})
	same(t, "the same key", rotated.Signature.KeyID == agent.Signature.KeyID, false)
}

func TestWithdrawnKeyIsNoticedForSiblingCards(t *testing.T) {
	r := start(t, registry.Config{})
	signer := r.newSigner(acme)
	agent := r.Publish(acme, signed(signer, "A"))
	r.Network.Host(acme).SetFile("/b", signed(signer, "B"))
	sibling := r.registered(r.Admin, wire.Registration{URL: acme + "/b"})

	r.newSigner(acme)
	r.crawl()
	r.refresh(agent)
	registrytest.Eventually(t, "both are verified again", func() bool {
		return r.now(agent).Signature.Status == card.Unverifiable && r.now(sibling).Signature.Status == card.Unverifiable
	})
	r.shows(anonymous, "signature=unverifiable", "A", "B")
	same(t, "versions", r.count("versions"), 2)
	same(t, "an unsigned card after it", reasons(r.Change(agent, simhost.Card(acme, "C"))), []string{card.RiskWeakerSignature})

	r.Network.Host(acme).SetFile(keysPath, signer.KeySet())
	r.work("key_sets")
	r.shows(anonymous, "signature=verified", "A", "B")
}

func TestRefreshSeesAChangedKeySetUnlessItsHostGaveALifetime(t *testing.T) {
	for header, afterWithdrawal := range map[string]card.Verdict{"": card.Unverifiable, "max-age=3600": card.Verified} {
		t.Run(header, func(t *testing.T) {
			r := start(t, registry.Config{})
			signer, host := r.newSigner(acme), r.Network.Host(acme)
			host.SetHeader("Cache-Control", header)
			agent := r.Publish(acme, signed(signer, "A"))
			host.SetFile(keysPath, newKey().KeySet())
			same(t, "withdrawn", r.refresh(agent).Signature.Status, afterWithdrawal)
			host.SetFile(keysPath, signer.KeySet())
			same(t, "published again", r.registered(r.Admin, wire.Registration{URL: acme}).Signature.Status, card.Verified)
		})
	}
}

func TestKeyReplacedUnderTheSameIDMakesTheCardUnverifiableNotInvalid(t *testing.T) {
	r := start(t, registry.Config{})
	signer, usurper := r.newSigner(acme), newKey()
	agent := r.Publish(acme, signed(signer, "A"))
	usurper.Key.KeyID = signer.Key.KeyID
	r.Network.Host(acme).SetFile(keysPath, usurper.KeySet())
	agent = r.refresh(agent)
	same(t, "status, verdict", []any{agent.Status, agent.Signature.Status}, []any{wire.Listed, card.Unverifiable})
}

func TestUnreachableKeySetChangesNoVerdictForADay(t *testing.T) {
	r := start(t, registry.Config{})
	signer := r.newSigner(acme)
	agent := r.Publish(acme, signed(signer, "A"))
	r.Network.Host(acme).Handle(keysPath, status(http.StatusServiceUnavailable))
	r.Network.Host(acme).SetCard(signed(signer, "A"))
	cold := r.restart(registry.Config{})
	agent = cold.refresh(agent)
	same(t, "verdict, waiting, versions", []any{agent.Signature.Status, agent.ChangeWaiting, r.count("versions")}, []any{card.Verified, false, 1})

	for hour := range 26 {
		cold.work("key_sets")
		same(t, fmt.Sprint("verified after hour ", hour), cold.now(agent).Signature.Status == card.Verified, hour < 24)
		// However long the registry was away, that counts as one wait.
		r.exec(`UPDATE key_sets SET failed_at = failed_at - interval '8 days'`)
	}
	same(t, "after a refresh", cold.refresh(agent).Signature.Status, card.Unverifiable)
	r.Network.Host(acme).SetFile(keysPath, signer.KeySet())
	cold.work("key_sets")
	r.shows(anonymous, "signature=verified", "A")
}

func TestKeySetThatWasNeverReachedIsTriedAgain(t *testing.T) {
	r := start(t, registry.Config{})
	signer := newKey()
	r.Network.Host(acme).Handle(keysPath, status(http.StatusServiceUnavailable))
	agent := r.Publish(acme, signed(signer, "A"))
	same(t, "verdict", agent.Signature.Status, card.Unverifiable)
	r.Network.Host(acme).SetFile(keysPath, signer.KeySet())
	r.restart(registry.Config{}).work("key_sets")
	r.shows(anonymous, "signature=verified", "A")
}

func TestTrustedKeysCanBeDemandedAndWithdrawn(t *testing.T) {
	r := start(t, registry.Config{})
	trusted, own := newKey(), r.newSigner(acme)
	agent := r.Publish(acme, signed(trusted, "A"))
	keys := wire.TrustedKeys{Domain: "ACME.test", KeySet: trusted.KeySet()}
	r.fails(errOf(r.Trust(t.Context(), r.caller(auth.Curator), keys)), fault.Forbidden)
	must(r.Trust(t.Context(), r.Admin, keys))
	same(t, "key source", r.now(agent).Signature.KeySource, card.KeyTrusted)
	same(t, "the host's own key", reasons(r.Change(agent, signed(own, "B"))), []string{card.RiskWeakerKeySource})

	keys.Required = true
	must(r.Trust(t.Context(), r.Admin, keys))
	r.fails(errOf(r.Approve(t.Context(), r.Admin, agent.ID, r.now(agent).Waiting.SHA256, "")), fault.Refused)
	same(t, "problems", problems(r.Change(agent, signed(own, "C"))), []string{"signature-required"})
	r.Network.Host(acme).SetFile("/d", signed(own, "D"))
	r.fails(errOf(r.register(r.Admin, acme+"/d")), fault.Refused, "trusts")
	r.shows(anonymous, "signature=verified", "A")

	keys.KeySet = newKey().KeySet()
	must(r.Trust(t.Context(), r.Admin, keys))
	r.shows(anonymous, "")
	same(t, "the suspended", r.worklist(wire.WorklistSuspended), []string{"A"})
	r.ok(r.Distrust(t.Context(), r.Admin, acme))
	r.shows(anonymous, "signature=unverifiable", "A")
	r.fails(r.Distrust(t.Context(), r.Admin, acme), fault.NotFound)
	same(t, "the last act", r.acts(acme)[3:], []string{"domain.distrust by admin-token"})
}

func TestDemandForASignatureReachesAgentsListedBefore(t *testing.T) {
	before := start(t, registry.Config{})
	before.Publish("plain.test", simhost.Card("plain.test", "Plain"))
	before.Publish(acme, signed(before.newSigner(acme), "Signed"))
	r := before.restart(registry.Config{RequireSignature: true})
	r.poll()
	r.shows(anonymous, "", "Signed")
	r.Network.Host(acme).Remove(keysPath)
	r.work("key_sets")
	r.shows(anonymous, "")
}
