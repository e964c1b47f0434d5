package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func TestAListReportsEachLineAndIsSafeToRunAgain(t *testing.T) {
	w := newWorld(t)
	w.host("a.com", "b.com")
	w.Network.Host("local.com").SetCard(simhost.Card("localhost:8000", "Local"))
	w.Network.Host("empty.com")
	list := tempFile(t, "list.csv", "\uFEFFOur agents\r\nName;Site\r\nA;a.com\r\n# later\r\nE;empty.com\r\n\r\nB;\"b.com\"\r\nA2;A.com\r\nL;local.com\r\nP;https://u:hunter2@p.com\r\n")
	w.admin("register", list).exits(1, "Agent of a.com", "line 1: skipped a title", "line 5: empty.com failed", "404", "line 8: skipped a repeat of line 3",
		"no-usable-endpoint at /supportedInterfaces/0/url", "line 10: failed", "2 new, 0 already known, 3 failed", "1 comment").omits("hunter2")
	w.host("empty.com")
	var got []string
	for _, result := range decoded[view.Registrations](w.admin("register", "--file", list, "--json").exits(1).omits("hunter2")).Results {
		got = append(got, fmt.Sprint(result.Line, " ", result.Outcome, " ", len(result.Agents)))
	}
	if want := []string{"3 known 1", "5 created 1", "7 known 1", "9 failed 0", "10 failed 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	w.anyone("search").exits(0, "3 agents.")
}

func TestRegisterTakesArgumentsAFileOrStandardInput(t *testing.T) {
	w := newWorld(t)
	w.host("a.com", "b.com", "c.com", "d.com")
	w.anyone("register", "a.com", "https://b.com/").exits(0, "pending", "2 new", "agentdex status ID").omits("line ")
	execute(t, "c.com\n", "register", "-", "--server", w.server).exits(0, "1 new")
	two := tempFile(t, "two.csv", "Old,New\na.com,d.com\n")
	w.anyone("register", two).exits(2, "two.csv", "--column")
	w.anyone("register", two, "--column", "new").exits(0, "Agent of d.com").omits("a.com")
	w.anyone("register").exits(2, "--file")
	w.anyone("register", "a.com", two).exits(2, "one file alone")
	w.anyone("register", "domains.txt").exits(2, "there is no file")
	w.as("a-wrong-token", "register", "a.com", "b.com").exits(1, "AGENTDEX_TOKEN").omits("failed")
}

func TestADomainsManifestRegistersItsAgents(t *testing.T) {
	w := newWorld(t)
	host, entry := w.Network.Host("acme.com"), `{"identifier": "urn:air:acme.com:%[1]s", "type": "application/a2a-agent-card+json", "url": "/%[1]s.json"}`
	host.SetFile("/.well-known/ard.json", fmt.Appendf(nil, `{"entries": [%s, %s, %s]}`, fmt.Sprintf(entry, "one"), fmt.Sprintf(entry, "two"), fmt.Sprintf(entry, "lost")))
	host.SetFile("/one.json", simhost.Card("acme.com", "One"))
	host.SetFile("/two.json", simhost.Card("acme.com", "Two"))
	w.admin("register", "acme.com").exits(0, "One", "Two", "left out https://acme.com/lost.json")
	w.anyone("show", "acme.com").exits(1, "has 2 agents", "https://acme.com/two.json")
	w.anyone("show", "acme.com/two.json").exits(0, "Two is listed")
}

func TestARateLimitSlowsAListDownWithoutFailingIt(t *testing.T) {
	w := newWorld(t)
	w.server = serve(t, api.New(api.Options{Registry: w.Registry, Gate: gate.New(w.Auth, gate.Options{RateLimit: 30})}))
	args := []string{"register"}
	for i := range 10 {
		args = append(args, fmt.Sprintf("host%d.com", i))
	}
	w.host(args[1:]...)
	w.anyone(args...).exits(0, "10 new")
}

func TestAListThatIsStoppedSaysWhatWasNotTried(t *testing.T) {
	gateway := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	execute(t, "htp://a.com\nb.com\nc.com\n", "register", "-", "--server", gateway).exits(1, "1 failed, 2 not tried", "502", "run the whole list again")
}

func TestFetchCredentialsComeFromAFileOrAVariable(t *testing.T) {
	const secret = "s3cret-value"
	w := newWorld(t)
	for _, name := range []string{"a.com", "b.com"} {
		w.Network.Host(name).Handle(card.WellKnownPath, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-Key") != secret {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			_, _ = w.Write(simhost.Card(name, "Guarded "+name))
		}))
	}
	credentials := `{"header": {"name": "X-Key", "value": "` + secret + `"}}`
	file := tempFile(t, "credentials.json", credentials)
	w.admin("register", "a.com").exits(1, "401")
	w.admin("register", "a.com", "b.com", "--credentials-file", file).exits(2, "every host")
	w.admin("register", "a.com", "--credentials-file", credentials).exits(2).omits(secret)
	w.admin("register", "a.com", "--credentials-file", tempFile(t, "c.json", `{"`+secret+`": 1}`)).exits(2, `"header"`).omits(secret)
	w.admin("register", "a.com", "--credentials-file", file, "--group", "ops").exits(0, "listed, private").omits(secret)
	t.Setenv(credentialsVariable, credentials)
	w.admin("register", "b.com", "--no-private").exits(0).omits(secret)
	w.anyone("search").exits(0, "Guarded b.com", "1 agent.")
	member, _ := w.Token(auth.Reader, "ops")
	w.as(member, "search").exits(0, "Guarded a.com", "2 agents.")
}

func TestRegisterSaysWhatItFetchedAndWhatItLeftOut(t *testing.T) {
	w := newWorld(t)
	w.host("acme.com")
	w.anyone("register", "acme.com").exits(0, "acme.com  changed")
	w.anyone("register", "acme.com").exits(0, "acme.com  unchanged")
	w.anyone("register", "acme.com").exits(0, "acme.com  none", "Nothing was fetched")
	var entries []string
	for i := range 150 {
		entries = append(entries, fmt.Sprintf(`{"identifier": "urn:air:acme.com:%[1]d", "type": "application/a2a-agent-card+json", "url": "/%[1]d.json"}`, i))
	}
	w.Network.Host("acme.com").SetFile("/.well-known/ard.json", []byte(`{"entries": [`+strings.Join(entries, ",")+`]}`))
	result := decoded[view.Registrations](w.admin("register", "acme.com", "--json").exits(0)).Results[0]
	if result.MoreSkipped == 0 || len(result.Skipped)+result.MoreSkipped != len(entries) {
		t.Errorf("%d entries are named and %d counted", len(result.Skipped), result.MoreSkipped)
	}
	w.admin("register", "acme.com").exits(0, "acme.com  unchanged", "left out https://acme.com/0.json", fmt.Sprintf("left out %d more", result.MoreSkipped))
}
