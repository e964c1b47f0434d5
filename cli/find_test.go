package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func TestEveryFilterHasAFlag(t *testing.T) {
	w := newWorld(t)
	agent := w.Publish("acme.com", edited(t, simhost.Card("acme.com", "Compiler", "c++"), map[string]any{
		"provider":     map[string]string{"organization": "Acme, Inc. & Sons", "url": "https://acme.com"},
		"capabilities": map[string]any{"streaming": true, "extensions": []any{map[string]string{"uri": "https://acme.com/a,b"}}},
	}))
	w.admin("curate", agent.ID, "--featured").exits(0)
	flags := map[wire.Key]struct{ hit, miss string }{
		wire.KeyTag:             {"--tag=go,c++", "--tag=c"},
		wire.KeySkill:           {"--skill=main", "--skill=other"},
		wire.KeyCapability:      {"--capability=streaming", "--capability=pushNotifications"},
		wire.KeyInputMode:       {"--input-mode=text/plain", "--input-mode=application/ld+json"},
		wire.KeyOutputMode:      {"--output-mode=text", "--output-mode=image/png"},
		wire.KeyBinding:         {"--binding=JSONRPC", "--binding=HTTP+JSON"},
		wire.KeyProtocolVersion: {"--protocol-version=1.0", "--protocol-version=0.3"},
		wire.KeyAuth:            {"--auth=none", "--auth=oauth2"},
		wire.KeyExtension:       {"--extension=https://acme.com/a,b", "--extension=https://acme.com/a"},
		wire.KeyProvider:        {"--provider=Acme, Inc. & Sons", "--provider=Acme"},
		wire.KeyDomain:          {"--domain=ACME.com", "--domain=other.com"},
		wire.KeySignature:       {"--signature=unsigned", "--signature=verified"},
		wire.KeyVersion:         {"--version=1.0.0", "--agent-version=2"},
		wire.KeyDomainVerified:  {"--no-domain-verified", "--domain-verified"},
		wire.KeyHealth:          {"--health=unknown", "--health=reachable"},
		wire.KeyFeatured:        {"--featured", "--featured=false"},
	}
	for _, key := range wire.FilterKeys {
		w.anyone("search", flags[key].hit).exits(0, "Compiler", "1 agent.")
		w.anyone("search", flags[key].miss).exits(0, "0 agents.")
	}
	w.anyone("search", "--tag=c++", "--tag=go").exits(0, "0 agents.")
	w.anyone("search", "--auth=magic").exits(2, "the valid values are")
}

func TestSearchRanksSortsCountsAndPages(t *testing.T) {
	w := newWorld(t)
	w.list("tides.com", "Tide tables", "sea", "weather")
	w.list("rain.com", "Rain radar", "weather")
	w.anyone("search", "tide", "tables").exits(0, "tides.com").omits("rain.com")
	w.anyone("search", "--facet", "tag,auth").exits(0, "weather (2), sea (1)", "none (2)")
	first := decoded[client.SearchResult](w.anyone("search", "--sort", "name", "--limit", "1", "--json").exits(0))
	w.anyone("search", "--sort", "name", "--limit", "1").exits(0, "Rain radar", "1 of 2 agents.", "--cursor="+first.NextCursor)
	w.anyone("search", "--sort", "name", "--cursor="+first.NextCursor).exits(0, "Tide tables").omits("Rain radar")
	w.anyone("search", "--limit", "500").exits(2, "100")
	w.anyone("tags", "wea").exits(0, "weather  2").omits("sea")
}

func TestAnAgentIsFollowedThroughItsVersions(t *testing.T) {
	w := newWorld(t)
	original := "\uFEFF " + string(simhost.Card("acme.com", "Tides", "sea")) + "\r\n"
	agent := w.Publish("acme.com", []byte(original))
	w.anyone("show", agent.ID).exits(0, "Tides is listed.", "JSONRPC at https://acme.com/a2a")
	w.anyone("show", "other.com").exits(1, "no agent is listed at other.com")
	w.anyone("show", "nosuchid").exits(1, "no agent with this id")
	w.anyone("show", "").exits(2)

	w.Network.Host("acme.com").SetCard(simhost.Card("acme.com", "Tides", "ocean"))
	w.admin("refresh", "acme.com").exits(0, "the host served a new card")
	w.anyone("versions", "acme.com").exits(0, "2. accepted, and current", "- skills[main].tags: sea", "+ skills[main].tags: ocean")
	w.anyone("show", "https://acme.com/", "--card").exits(0, "ocean")
	if got := w.anyone("show", agent.ID, "--sha256", agent.SHA256).exits(0).out; got != original {
		t.Errorf("the card came back as %q", got)
	}

	w.Network.Host("acme.com").Remove(card.WellKnownPath)
	w.admin("refresh", agent.ID).exits(1, "could not be fetched", "404")
	w.anyone("status", agent.ID).exits(0, "is listed.", "404")
	w.admin("worklist", "failing").exits(0, agent.ID, "404")
}

func TestChangesGoOnFromTheirCursor(t *testing.T) {
	w := newWorld(t)
	first := w.list("a.com", "A", "sea")
	_, cursor, _ := strings.Cut(w.anyone("changes").exits(0, first.ID+" added").errOut, "--cursor=")
	second := w.list("b.com", "B", "land")
	w.anyone("changes", "--cursor="+strings.TrimSpace(cursor)).exits(0, second.ID).omits(first.ID)
	w.anyone("changes", "--tag", "sea").exits(0, first.ID).omits(second.ID)
}

func TestFollowPrintsChangesAsTheyHappenUntilInterrupted(t *testing.T) {
	w := newWorld(t)
	agent := w.list("a.com", "A")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	reader, writer := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer writer.Close()
		code <- Main(ctx, &Commands{}, []string{"changes", "--follow", "--json", "--server", w.server}, nil, writer, io.Discard)
	}()
	lines := bufio.NewScanner(reader)
	expect := func(want string) {
		t.Helper()
		var change wire.Change
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &change) != nil || string(change.Type) != want || change.AgentID != agent.ID {
			t.Fatalf("got %q, want the agent %s", lines.Text(), want)
		}
	}
	expect("added")
	w.admin("delete", agent.ID).exits(0, "Deleted")
	expect("removed")
	interrupt()
	if got := <-code; got != 0 {
		t.Errorf("exit %d", got)
	}
}

func TestAnAgentIsFoundByAnySpellingOfItsAddress(t *testing.T) {
	w := newWorld(t)
	for name, address := range map[string]string{
		"Usual":   "alpha.test",
		"Ported":  "alpha.test:8443",
		"Nested":  "alpha.test:9000/a2a/.well-known/agent-card.json",
		"Lone":    "lone.test:8443",
		"Web":     "www.web.test",
		"Apex":    "apex.test/cards/one.json",
		"Bare":    "both.test",
		"Sibling": "www.both.test",
	} {
		target, err := card.ParseTarget(address)
		must(t, err)
		w.Network.Host(target.Host).SetFile(target.URL.Path, simhost.Card(target.Host, name))
		w.admin("register", address).exits(0, "1 new")
	}
	entry := `{"identifier": "urn:air:inline.test:%s", "type": "application/a2a-agent-card+json", "data": %s}`
	one := fmt.Sprintf(entry, "one", simhost.Card("inline.test", "One"))
	two := fmt.Sprintf(entry, "one-more", simhost.Card("inline.test", "Two"))
	w.Network.Host("inline.test").SetFile("/.well-known/ard.json", fmt.Appendf(nil, `{"entries": [%s, %s]}`, one, two))
	w.admin("register", "inline.test").exits(0, "One", "Two")

	for typed, name := range map[string]string{
		"alpha.test":                                  "Usual",
		"alpha.test:443":                              "Usual",
		"<https://Alpha.test/?utm_source=mail>":       "Usual",
		"alpha.test/.well-known/agent.json":           "Usual",
		"alpha.test:8443":                             "Ported",
		"https://alpha.test:8443/":                    "Ported",
		"alpha.test:8443/.well-known/agent-card.json": "Ported",
		"alpha.test:9000/a2a/.well-known/agent.json":  "Nested",
		"https://alpha.test:9000/a2a/":                "Nested",
		"lone.test":                                   "Lone",
		"web.test":                                    "Web",
		"web.test/.well-known/agent-card.json":        "Web",
		"www.apex.test":                               "Apex",
		"[it](http://www.apex.test/cards/one.json#x)": "Apex",
		"both.test":                                   "Bare",
		"www.both.test":                               "Sibling",

		"inline.test/.well-known/ard.json#urn:air:inline.test:one":            "One",
		"inline.test/.well-known/ard.json#urn%3Aair%3Ainline.test%3Aone-more": "Two",
	} {
		w.anyone("show", typed).exits(0, name+" is listed.")
	}
	for _, typed := range []string{"alpha.test:7000", "lone.test:443", "apex.test/cards/two.json", "inline.test/.well-known/ard.json#three"} {
		w.anyone("status", typed).exits(1, "no agent is listed at "+typed)
	}
	w.anyone("show", "inline.test/.well-known/ard.json").exits(1, "has 2 agents")
}
