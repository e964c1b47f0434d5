package cli

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestACuratorDecidesTheVersionThatWasShown(t *testing.T) {
	w := newWorld(t)
	agent := w.Submit(auth.Caller{}, "acme.com", simhost.Card("acme.com", "Tides"))
	w.anyone("status", agent.ID).exits(0, "is pending.")
	w.anyone("review").exits(1, "curator", "AGENTDEX_TOKEN")
	w.admin("review").exits(0, "New agent: Tides", "+ name: Tides", "agentdex approve "+agent.ID+" "+agent.SHA256)
	w.admin("approve", agent.ID, strings.Repeat("0", 64)).exits(1, "not the version that waits")
	w.admin("approve", "acme.com", agent.SHA256).exits(2, "the agent's id")
	w.admin("approve", agent.ID, agent.SHA256).exits(0, "Tides is listed.")

	risky := w.Change(agent, simhost.Card("elsewhere.com", "Tides")).Waiting
	w.admin("review").exits(0, "Change to Tides", risky.Reasons[0].Message, "- interfaces[JSONRPC].url: https://acme.com/a2a", "+ interfaces[JSONRPC].url: https://elsewhere.com/a2a")
	w.admin("reject", agent.ID, risky.SHA256).exits(2, "--reason")
	w.admin("reject", agent.ID, risky.SHA256, "--reason", "unknown host").exits(0, "Behind")
	w.anyone("status", agent.ID).exits(0, "unknown host")
	w.admin("review").exits(0, "0 waiting versions.")
}

func TestAgentsAreSuspendedBlockedAndDeletedOnTheRecord(t *testing.T) {
	w := newWorld(t)
	agent := w.list("agents.acme.com", "Tides")
	id := agent.ID
	risky := w.Change(agent, simhost.Card("elsewhere.com", "Tides")).Waiting
	w.admin("worklist", "waiting").exits(0, id, risky.Reasons[0].Message)
	w.admin("suspend", id, "--reason", "spam").exits(0, "is suspended.", "spam")
	w.admin("worklist", "suspended").exits(0, id, "spam")
	w.admin("worklist", "lost").exits(2, "delisted")
	w.admin("reinstate", id).exits(0, "is listed.")
	w.admin("block", "acme.com/card.json", "--reason", "fraud").exits(2, "whole host")
	w.admin("block", "https://Acme.com/", "--reason", "fraud").exits(0, "Blocked acme.com")
	w.admin("blocks").exits(0, "acme.com", "fraud")
	w.anyone("search").exits(0, "0 agents.")
	w.admin("unblock", "acme.com").exits(0)
	w.admin("blocks").exits(0, "No domain is blocked.")
	w.admin("delete", id, "--reason", "asked to").exits(0)
	w.admin("show", id).exits(1)
	w.admin("audit", id).exits(0, "agent.suspend", "(spam)", "agent.delete", "(asked to)").omits("fraud")
	w.admin("audit", "--limit", "1").exits(0, "--cursor=")
}

func TestCurateChangesOnlyWhatIsNamed(t *testing.T) {
	w := newWorld(t)
	id := w.list("acme.com", "Tides").ID
	w.admin("curate", id).exits(2, "name what to change")
	w.admin("curate", id, "--featured", "--tags", "pick, marine", "--note", "Fast").exits(0, "pick, marine", "Fast")
	w.admin("curate", id, "--groups", "ops").exits(0, "the groups ops", "Featured", "Fast")
	w.anyone("show", id).exits(1)
	got := decoded[wire.Agent](w.admin("curate", id, "--no-featured", "--tags", "", "--no-private", "--json").exits(0))
	if got.Featured || got.Private || len(got.CuratorTags) > 0 || got.CuratorNote != "Fast" {
		t.Errorf("got %+v", got)
	}
	w.admin("curate", id, "--note", "").exits(0).omits("Fast")
}

func TestARequiredKeyKeepsUnsignedCardsOut(t *testing.T) {
	t.Chdir(t.TempDir())
	w := newWorld(t)
	w.host("acme.com")
	execute(t, "", "keygen").exits(0)
	w.admin("trust", "add", "acme.com", "signing-key.jwk").exits(2, "private")
	w.admin("trust", "add", "acme.com", "jwks.json", "--require").exits(0, "required")
	w.admin("register", "acme.com").exits(1, "failed")
	w.Network.Host("acme.com").SetCard([]byte(execute(t, string(simhost.Card("acme.com", "Tides")), "sign", "-").exits(0).out))
	w.admin("register", "acme.com").exits(0)
	w.anyone("show", "acme.com").exits(0, "verified, with a key that the registry's operator trusts")
	w.admin("trust", "list").exits(0, "acme.com", signatureOf(t, w.anyone("show", "acme.com", "--card").out, "jwks.json").KeyID)
	w.admin("trust", "remove", "acme.com").exits(0)
	w.admin("trust", "list").exits(0, "No key is trusted.")
}

func TestATokenWorksUntilItIsRevoked(t *testing.T) {
	w := newWorld(t)
	token := w.admin("token", "create", "ci", "--role", "publisher", "--group", "ops,dev", "--expires", "2999-01-01").exits(0, "shown this once").out
	w.as(token, "whoami").exits(0, "token:ci", "publisher", "ops", "2999-01-01T00:00:00Z")
	w.as(token, "token", "list").exits(1, "admin")
	w.admin("token", "list").exits(0, "ci", "publisher").omits(strings.TrimSpace(token))
	w.admin("token", "create", "x", "--role", "king").exits(2, "curator")
	w.admin("token", "revoke", "ci").exits(0)
	w.as(token, "whoami").exits(1)
}

func TestExpiryIsALifetimeOrADate(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for text, hours := range map[string]float64{"12h": 12, "2d": 48, "2030-01-02": 24, "2030-01-01T05:00:00+02:00": 3} {
		if got, err := parseExpiry(text, now); err != nil || got.Sub(now).Hours() != hours {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"01/02/2030", "90", "d"} {
		if got, err := parseExpiry(text, now); err == nil {
			t.Errorf("%s gave %v", text, got)
		}
	}
}

func TestWebhooksAreAddedWithAFilterAndRemoved(t *testing.T) {
	w := newWorld(t)
	w.admin("webhook", "add", "https://hooks.acme.com/all").exits(0, "whsec_")
	hook := decoded[wire.Webhook](w.admin("webhook", "add", "https://hooks.acme.com/a", "--tag", "c++", "--featured", "--group", "ops", "--json").exits(0))
	w.admin("webhook", "list").exits(0, hook.ID, "featured=true&tag=c%2B%2B", "ops").omits("whsec_")
	w.admin("webhook", "remove", hook.ID).exits(0)
	w.admin("webhook", "list").exits(0).omits(hook.ID)
}

func TestAnOwnerProvesDelistsAndMoves(t *testing.T) {
	w := newWorld(t)
	id := w.list("old.com", "Tides").ID
	w.anyone("prove", "old.com").exits(0, "_agentdex.old.com", "agentdex prove old.com --secret ")
	challenge := decoded[wire.Challenge](w.anyone("prove", "old.com", "--json").exits(0))
	w.anyone("prove", "old.com", "--secret", challenge.Secret).exits(1, "not proven yet", challenge.Value)
	w.Network.SetTXT(challenge.DNSName, challenge.Value)
	owner := w.anyone("prove", "old.com", "--secret", challenge.Secret).exits(0, "Proved old.com by dns").out
	w.as(owner, "whoami").exits(0, "Owner of")

	w.anyone("delist", id).exits(1, "prove the domain")
	w.as(owner, "delist", id, "--reason", "paused").exits(0, "is delisted.")
	w.as(owner, "register", "old.com").exits(0, " listed")

	w.host("new.com")
	w.as(owner, "move", id, "new.com").exits(1, "prove new.com too")
	target, _ := w.Owner("new.com")
	w.as(owner, "move", id, "new.com", "--target-token", target).exits(0, id, "https://new.com/")
}

func TestADecisionOnAnEarlierRevisionDoesNothing(t *testing.T) {
	w := newWorld(t)
	agent := w.Submit(auth.Caller{}, "acme.com", simhost.Card("acme.com", "Tides"))
	owner, _ := w.Owner("acme.com")
	w.Network.Host("acme.com").SetFile("/moved.json", simhost.Card("acme.com", "Tides"))
	revision := func() string {
		number := strconv.Itoa(decoded[wire.AgentStatus](w.anyone("status", agent.ID, "--json")).Revision)
		w.anyone("status", agent.ID).exits(0, "Revision        "+number)
		w.admin("show", agent.ID).exits(0, "Revision        "+number)
		return number
	}
	admin := registrytest.AdminToken
	for i, step := range []struct {
		token string
		args  []string
	}{
		{admin, []string{"reject", agent.ID, agent.SHA256, "--reason", "no provider"}},
		{admin, []string{"reinstate", agent.ID}},
		{admin, []string{"approve", agent.ID, agent.SHA256}},
		{admin, []string{"curate", agent.ID, "--featured"}},
		{owner, []string{"delist", agent.ID}},
		{owner, []string{"relist", agent.ID}},
		{admin, []string{"move", agent.ID, "acme.com/moved.json"}},
		{admin, []string{"suspend", agent.ID, "--reason", "spam"}},
		{admin, []string{"delete", agent.ID}},
	} {
		stale := revision()
		w.admin("curate", agent.ID, "--note", fmt.Sprint("note ", i)).exits(0)
		current := revision()
		w.as(step.token, append(step.args, "--revision", stale)...).exits(1, "has changed since you saw it")
		w.as(step.token, append(step.args, "--revision", current)...).exits(0)
	}
}

func TestReviewHasTheFactsOfTheWaitingCard(t *testing.T) {
	w := newWorld(t)
	w.host("acme.com")
	w.admin("register", "acme.com", "--group", "staff").exits(0)
	agent := w.Submit(auth.Caller{}, "acme.com", simhost.Card("acme.com", "Tides"))
	w.admin("reject", agent.ID, agent.SHA256, "--reason", "no provider").exits(0)
	w.admin("approve", agent.ID, agent.SHA256).exits(1, "no provider")
	agent = w.Change(agent, simhost.Card("acme.com", "Tides, by Acme"))
	command := fmt.Sprintf("agentdex approve %s %s --revision %d", agent.ID, agent.SHA256, agent.Revision)
	w.admin("review").exits(0, "makes that card public", "Signature       unsigned", "Visibility      public", "Registered by   anonymous", "no provider", command)
	w.anyone("status", agent.ID).exits(0, "is pending.", "no provider")
}
