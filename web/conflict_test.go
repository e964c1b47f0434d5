package web

import (
	"net/http"
	"slices"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func (c *catalogue) curator() *visitor {
	token, _ := c.Token(auth.Curator)
	return c.signedIn(token)
}

func (c *catalogue) agent(id string) wire.Agent { return must(c.Agent(c.t.Context(), c.Admin, id)) }

func (c *catalogue) decide(id string, decision wire.Decision) wire.Agent {
	if waiting := c.agent(id).Waiting; waiting != nil {
		decision.SHA256 = waiting.SHA256
	}
	return must(c.Decide(c.t.Context(), c.Admin, id, decision))
}

func (c *catalogue) hasStatus(id string, want wire.Status) {
	c.t.Helper()
	if got := c.agent(id).Status; got != want {
		c.t.Fatalf("the agent is %s, want %s", got, want)
	}
}

func (c *catalogue) pending(host string) string {
	return c.Submit(auth.Caller{}, host, simhost.Card(host, "Tides")).ID
}

func TestAStalePageDoesNotOverruleARejection(t *testing.T) {
	c := start(t)
	id := c.pending("tides.example")
	second := c.curator()
	stale := []*page{second.get("/curate"), second.get(agentURL(id))}
	c.curator().get("/curate").submit("Reject", "reason", "No provider")
	for _, page := range stale {
		for _, button := range []string{"Approve", "Reject"} {
			page.submit(button, "reason", "My own words").hasStatus(http.StatusConflict).
				shows("No provider", "This agent is rejected", "no longer possible", "My own words").lacks(`value="approve"`)
		}
	}
	c.visitor().get(statusURL(id)).shows("Rejected", "No provider").lacks("My own words")
}

func TestAStaleApprovalDoesNotPublishWhatWasShownAsPrivate(t *testing.T) {
	c := start(t)
	id := c.pending("tides.example")
	c.decide(id, wire.Decision{Action: wire.ActionCurate, Curation: wire.Curation{Groups: &[]string{"staff"}}})
	stale := c.curator().get("/curate").shows("private, for curators and the groups staff")
	c.decide(id, wire.Decision{Action: wire.ActionCurate, Curation: wire.Curation{Private: new(false)}})
	again := stale.submit("Approve", "reason", "Looks fine").hasStatus(http.StatusConflict).shows("made public", "Visibilitypublic")
	c.hasStatus(id, wire.Pending)
	again.submit("Approve").shows("Approved.", "Nothing waits").follow("Audit log").shows("Looks fine")
}

func TestAStaleRestoreDoesNotLiftANewerSuspension(t *testing.T) {
	c := start(t)
	id := c.publish("tides.example", "Tides")
	c.decide(id, wire.Decision{Action: wire.ActionSuspend, Reason: "Wrong ports"})
	curator := c.curator()
	stale := []*page{curator.get("/curate/suspended"), curator.get(agentURL(id))}
	c.decide(id, wire.Decision{Action: wire.ActionRestore})
	c.decide(id, wire.Decision{Action: wire.ActionSuspend, Reason: "Malware"})
	for _, page := range stale {
		page.submit("Restore").hasStatus(http.StatusConflict).shows("Malware")
	}
	c.hasStatus(id, wire.Suspended)
}

func TestAConflictKeepsBothCuratorsEdits(t *testing.T) {
	c := start(t)
	id := c.publish("tides.example", "Tides")
	stale := c.curator().get(agentURL(id))
	c.curator().get(agentURL(id)).submit("Save", "featured", "on", "tags", "first", "note", "Checked by one")
	again := stale.submit("Save", "tags", "second").hasStatus(http.StatusConflict).shows("not saved yet", "Tagsfirst", "Checked by one")
	if got := c.agent(id).CuratorTags; !slices.Equal(got, []string{"first"}) {
		t.Fatalf("the conflict left the tags %q", got)
	}
	again.submit("Save").shows("Saved.")
	if got := c.agent(id); !got.Featured || got.CuratorNote != "Checked by one" || !slices.Equal(got.CuratorTags, []string{"second"}) {
		t.Errorf("got featured %t, the note %q and the tags %q", got.Featured, got.CuratorNote, got.CuratorTags)
	}
}

// eachForm runs a test on every form that decides something, freshly shown to someone who can send it.
func eachForm(t *testing.T, test func(t *testing.T, c *catalogue, id string, send func(typed ...string) *page)) {
	c := start(t)
	for _, form := range []struct {
		host, button string
		before       wire.Action
		byOwner      bool
	}{
		{host: "approve.example", button: "Approve"},
		{host: "reject.example", button: "Reject"},
		{host: "restore.example", button: "Restore", before: wire.ActionReject},
		{host: "suspend.example", button: "Suspend", before: wire.ActionApprove},
		{host: "curate.example", button: "Save"},
		{host: "delete.example", button: "Delete"},
		{host: "move.example", button: "Move", before: wire.ActionApprove},
		{host: "delist.example", button: "Delist", byOwner: true},
		{host: "relist.example", button: "List it again", before: wire.ActionDelist, byOwner: true},
	} {
		t.Run(form.button, func(t *testing.T) {
			c := *c
			c.t = t
			id := c.pending(form.host)
			c.Network.Host(form.host).SetFile("/moved.json", simhost.Card(form.host, "Tides"))
			token, caller := c.Token(auth.Curator)
			if form.byOwner {
				token, caller = c.Owner(form.host)
			}
			if form.before != "" {
				must(c.Decide(t.Context(), caller, id, wire.Decision{Action: form.before, SHA256: c.agent(id).SHA256, Reason: "Earlier"}))
			}
			shown := c.signedIn(token).get(agentURL(id))
			test(t, &c, id, func(typed ...string) *page {
				return shown.submit(form.button, append([]string{"reason", "Typed", "note", "Typed", "url", form.host + "/moved.json"}, typed...)...)
			})
		})
	}
}

func TestAFormWithoutItsRevisionIsStale(t *testing.T) {
	eachForm(t, func(t *testing.T, c *catalogue, id string, send func(...string) *page) {
		before := c.agent(id).Revision
		send("revision", "").hasStatus(http.StatusConflict).shows("does not say what it showed")
		if c.agent(id).Revision != before {
			t.Error("the agent has changed")
		}
	})
}

func TestADoubleClickIsNoConflictAndCountsOnce(t *testing.T) {
	eachForm(t, func(t *testing.T, c *catalogue, id string, send func(...string) *page) {
		entries := func() int { return len(elements(c.curator().get("/curate/audit?subject="+id).root, "tr")) }
		first := textOf(send().hasStatus(http.StatusOK).find("main", ""))
		once := entries()
		if second := textOf(send().hasStatus(http.StatusOK).find("main", "")); second != first {
			t.Errorf("the first answer is %q, and the second %q", first, second)
		}
		if twice := entries(); twice != once {
			t.Errorf("the audit log grew from %d rows to %d", once, twice)
		}
	})
}

func TestStaleFormsLeaveANewerBlockAlone(t *testing.T) {
	c := start(t)
	first, second := c.curator(), c.curator()
	empty, staleEmpty := first.get(blocksPath), second.get(blocksPath)
	var blocked *page
	for range 2 {
		blocked = empty.submit("Block", "domain", "spam.example", "reason", "Spam").shows("Blocked.")
	}
	again := staleEmpty.submit("Block", "domain", "Spam.example", "reason", "Fraud").hasStatus(http.StatusConflict)
	first.get(blocksPath).shows("Spam").lacks("Fraud")
	again.submit("Block with this reason instead").shows("Blocked.", "Fraud")

	blocked.submit("Unblock", "revision", "").hasStatus(http.StatusConflict)
	current := blocked.submit("Unblock").hasStatus(http.StatusConflict).shows("Fraud")
	for range 2 {
		current.submit("Unblock").shows("Unblocked.", "No domain is blocked")
	}
	second.get(blocksPath).submit("Block", "domain", "spam.example", "reason", "Fraud")
	current.submit("Unblock").hasStatus(http.StatusConflict).lacks("No domain is blocked")
}

func TestARefusedFormSendsNoSecretBack(t *testing.T) {
	const secret = "ghp_q7Zk2Lw9Rt4Vb8Nm3Hc6" + "Jd1Fg5Ps0YaE9uKi"
	c := start(t)
	curator := c.curator()
	shown := curator.get(agentURL(c.publish("tides.example", "Tides")))
	shown.submit("Suspend", "reason", "Leaks "+secret, "revision", "").hasStatus(http.StatusConflict).lacks(secret)
	shown.submit("Save", "note", secret, "tags", secret, "revision", "").hasStatus(http.StatusConflict).lacks(secret)
	shown.submit("Move", "url", "https://u:hunter2@new.example").hasStatus(http.StatusBadRequest).lacks("hunter2")
	curator.get(blocksPath).submit("Block", "domain", "https://u:hunter2@new.example", "reason", secret).hasStatus(http.StatusBadRequest).lacks("hunter2", secret)
}
