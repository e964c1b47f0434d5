package web

import (
	"bytes"
	"net/http"
	"net/url"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

// movedTo is the Tides card with its endpoint on another domain, which is a risky change.
func movedTo(host string) []byte {
	return bytes.ReplaceAll(simhost.Card("tides.example", "Tides"), []byte("https://tides.example/a2a"), []byte("https://"+host+"/a2a"))
}

func TestAPublisherFollowsARegistrationToItsDecision(t *testing.T) {
	c := start(t)
	c.Network.Host("tides.example").SetCard(simhost.Card("tides.example", "Tides"))
	publisher, curator := c.visitor(), c.signedIn(registrytest.AdminToken)
	preview := publisher.get("/publish").submit("Preview", "url", "tides.example").shows("This card can be listed", "Tides")
	curator.get("/curate").shows("Nothing waits")
	status := preview.submit("Submit").shows("Waiting for review").Request.URL.Path

	queue := curator.get("/curate").shows("new agent", "https://tides.example/a2a")
	queue.submit("Reject").hasStatus(http.StatusBadRequest).shows("Give a reason").
		submit("Reject", "reason", "No provider is named").shows("Rejected.", "Nothing waits")
	publisher.get(status).shows("Rejected", "No provider is named")

	curator.get("/curate/rejected").submit("Restore").follow("Queue").submit("Approve").shows("Approved.")
	publisher.get(status).shows("Listed", "badge.svg").follow("Open the agent").shows("Tides")
	curator.get("/curate/audit").shows("agent.reject", "No provider is named", "agent.approve")
}

func TestAPreviewSaysWhatIsWrong(t *testing.T) {
	c := start(t)
	form := c.visitor().get("/publish")
	form.submit("Preview", "url", "not a domain").hasStatus(http.StatusBadRequest)
	form.submit("Preview", "url", "absent.example").shows("No agent card was found").submit("Submit").hasStatus(http.StatusUnprocessableEntity).shows("absent.example")
	form.submit("Check the card", "card", string(movedTo("localhost"))).shows("cannot be listed yet", "other machines cannot reach").lacks(">Submit<")
	form.submit("Check the card", "card", string(make([]byte, card.MaxBytes))).hasStatus(http.StatusBadRequest).shows("1 MiB")
}

func TestAPublisherCanRegisterForAGroup(t *testing.T) {
	c := start(t)
	c.Network.Host("tides.example").SetCard(simhost.Card("tides.example", "Tides"))
	c.signedIn(registrytest.AdminToken).get("/publish?url=tides.example").submit("Preview").submit("Submit", "groups", "staff, sailors").
		follow("Open the agent").shows("Private", "staff")
	c.visitor().get("/").lists()
}

func TestACuratorApprovesOnlyTheChangeThatWasShown(t *testing.T) {
	c := start(t)
	agent := c.Publish("tides.example", simhost.Card("tides.example", "Tides"))
	c.Change(agent, movedTo("tides-one.net"))
	c.visitor().get(agentURL(agent.ID)).shows("A newer card waits for review").lacks("tides-one.net")
	queue := c.signedIn(registrytest.AdminToken).get("/curate").shows("https://tides.example/a2a https://tides-one.net/a2a")

	c.Change(agent, movedTo("tides-two.net"))
	queue.submit("Approve").hasStatus(http.StatusConflict).shows("tides-two.net").submit("Approve").shows("Nothing waits")
	c.visitor().get(agentURL(agent.ID)).shows("Version 3", "https://tides-two.net/a2a").lacks("tides-one.net")
}

func TestACuratorManagesAnAgentFromItsPage(t *testing.T) {
	c := start(t)
	address := agentURL(c.publish("tides.example", "Tides"))
	curator, public := c.signedIn(registrytest.AdminToken), c.visitor()

	curator.get(address).submit("Save", "featured", "on", "tags", "staff pick, sea", "note", "Checked against the almanac").shows("Saved.")
	public.get("/").shows("Featured").follow("staff pick").follow("Tides").shows("Checked against the almanac").lacks("Suspend")

	curator.get(address).submit("Suspend", "reason", "Wrong ports").shows("This agent is suspended", "Wrong ports")
	public.get(address).hasStatus(http.StatusNotFound)
	curator.get(address).submit("Restore")
	public.get(address).hasStatus(http.StatusOK)

	c.Network.Host("tides.example").Remove(card.WellKnownPath)
	curator.get(address).submit("Fetch the card now").shows("The card has failed 1 check in a row", "1 of 2 recent checks")
	curator.get("/curate/failing").shows("Tides", "404")

	blocks := curator.get("/curate/blocks").submit("Block", "domain", "tides.example", "reason", "Spam").shows("Blocked.", "Spam")
	public.get("/").lists()
	blocks.submit("Unblock").shows("No domain is blocked")

	curator.get(address).submit("Delete").shows("Deleted")
	curator.get(address).hasStatus(http.StatusNotFound)
}

func TestOthersCannotCurate(t *testing.T) {
	c := start(t)
	address := agentURL(c.publish("tides.example", "Tides"))
	reader, _ := c.Token(auth.Reader)
	otherOwner, _ := c.Owner("other.example")
	for token, status := range map[string]int{"": http.StatusUnauthorized, reader: http.StatusForbidden, otherOwner: http.StatusForbidden} {
		v := c.visitor()
		v.header.Set("Authorization", "Bearer "+token)
		for _, tab := range curatorTabs {
			v.get(tab.URL).hasStatus(status)
		}
		for _, action := range []string{"approve", "reject", "suspend", "restore", "delist", "relist", "delete", "curate"} {
			v.post(address+"/act", url.Values{"action": {action}, "reason": {"none"}, "sha256": {"00"}}).hasStatus(status)
		}
		v.post("/curate/blocks", url.Values{"domain": {"tides.example"}, "reason": {"none"}}).hasStatus(status)
	}
}

func TestAnOwnerProvesADomainThenApprovesAndDelists(t *testing.T) {
	c := start(t)
	agent, owner := c.Publish("tides.example", simhost.Card("tides.example", "Tides")), c.visitor()
	steps := owner.get(agentURL(agent.ID)).follow("Prove that it is yours").submit("Continue")
	value := textOf(steps.find("code", "agentdex-proof="))
	steps = steps.submit("Check now").hasStatus(http.StatusUnprocessableEntity).shows("_agentdex.tides.example", value)
	c.Network.SetTXT("_agentdex.tides.example", value)
	page := steps.submit("Check now").shows("tides.example is proven").submit("Sign in with it").shows("Domain proven").follow("Tides").lacks("Suspend")

	c.Network.Host("tides.example").SetCard(movedTo("tides-one.net"))
	page = page.submit("Fetch the card now").shows("tides-one.net").submit("Approve").shows("Approved.")
	c.visitor().get(agentURL(agent.ID)).shows("https://tides-one.net/a2a", "Who they are")
	page = page.submit("Delist").shows("This agent is delisted")
	c.visitor().get("/").lists()
	page = page.submit("List it again")
	c.visitor().get("/").lists("Tides")

	c.Network.Host("new.example").SetCard(simhost.Card("new.example", "Tides"))
	page = page.submit("Move", "url", "new.example", "targetToken", "a-wrong-token").hasStatus(http.StatusBadRequest).lacks("a-wrong-token")
	token, _ := c.Owner("new.example")
	page.submit("Move", "targetToken", token).shows("Moved.", "https://new.example/.well-known")
}
