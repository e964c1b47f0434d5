package main

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/verify"
)

func TestTheMainJobFromRegistrationToAKill(t *testing.T) {
	t.Parallel()
	w := newWorld(t, append(fastPolls, "--data-dir", t.TempDir())...)
	first := w.serve()
	if first.AdminToken == "" || first.found("") != "" {
		t.Fatalf("a first start has the admin token %q and the agents %q", first.AdminToken, first.found(""))
	}
	checks := func(id string, outcome wire.Outcome) (n int) {
		for _, check := range first.agent(id).Crawl.Recent {
			if check.Outcome == outcome {
				n++
			}
		}
		return n
	}

	tidesHost := w.Host("tides.example")
	tidesHost.SetCard(simhost.Card("tides.example", "Tides", "marine"))
	tides := first.register("Tides.Example.")
	if got := first.found("tag=marine"); got != tides.ID {
		t.Fatalf("tag=marine finds %q, want %q", got, tides.ID)
	}

	registrytest.Eventually(t, "a poll is answered 304", func() bool { return checks(tides.ID, wire.OutcomeNotModified) > 0 })
	conditional := slices.ContainsFunc(tidesHost.Requests(), func(r simhost.Request) bool {
		return r.Path == card.WellKnownPath && r.Header.Get("If-None-Match") != "" && r.Status == http.StatusNotModified
	})
	if versions := first.versions(tides.ID); !conditional || len(versions) != 1 {
		t.Errorf("after a second poll: conditional %t, %d versions", conditional, len(versions))
	}

	signer := verify.Signer{Key: must(verify.GenerateKey("ES256"))(t)}
	berthsHost := w.Host("berths.example")
	berthsHost.SetFile("/.well-known/jwks.json", signer.KeySet())
	berthsHost.Handle(card.WellKnownPath, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		signed, _ := signer.Sign(simhost.Card("berths.example", "Berths", "harbour"))
		_, _ = w.Write(signed)
	}))
	berths := first.register("berths.example")
	good := first.expect(http.StatusOK, http.MethodGet, "/v1/agents/"+berths.ID+"/card", "", "")
	registrytest.Eventually(t, "the card is signed afresh twice", func() bool { return checks(berths.ID, wire.OutcomeUnchanged) >= 2 })
	if versions := first.versions(berths.ID); berths.Signature.Status != card.Verified || len(versions) != 1 {
		t.Errorf("a card that is signed afresh is %s and has %d versions", berths.Signature.Status, len(versions))
	}

	tidesHost.SetCard(simhost.Card("tides.example", "Tides", "coastal"))
	registrytest.Eventually(t, "the new tag is found", func() bool { return first.found("tag=coastal") == tides.ID })

	berthsHost.SetCard(bytes.ReplaceAll(good, []byte("harbour"), []byte("tampered")))
	registrytest.Eventually(t, "the tampered card is refused", func() bool { return first.agent(berths.ID).Behind })

	w.Host("newcomer.example").SetCard(simhost.Card("newcomer.example", "Newcomer", "new"))
	answer := first.expect(http.StatusCreated, http.MethodPost, "/v1/registrations", "", registration("newcomer.example"))
	newcomer := decode[wire.Registered](t, answer).Agents[0]

	check := func(i *instance) {
		t.Helper()
		for query, want := range map[string]string{
			"tag=coastal": tides.ID, "tag=marine": "", "tag=harbour&signature=verified": berths.ID, "tag=tampered": "", "tag=new": "",
		} {
			if got := i.found(query); got != want {
				t.Errorf("%s finds %q, want %q", query, got, want)
			}
		}
		if shown := i.expect(http.StatusOK, http.MethodGet, "/v1/agents/"+berths.ID+"/card", "", ""); !bytes.Equal(shown, good) {
			t.Errorf("the listed card is %s", shown)
		}
		if n, m := len(i.versions(tides.ID)), len(i.versions(berths.ID)); n != 2 || m != 1 {
			t.Errorf("the agents have %d and %d versions, want 2 and 1", n, m)
		}
	}
	check(first)

	first.Kill()
	second := w.serve()
	if second.AdminToken != "" {
		t.Error("the admin token was printed a second time")
	}
	second.token = first.token
	check(second)
	second.run("approve", newcomer.ID, newcomer.SHA256)
	if output := second.run("search", "--tag", "new"); !strings.Contains(output, "Newcomer") {
		t.Errorf("the approved agent is not found:\n%s", output)
	}
	if page := second.expect(http.StatusOK, http.MethodGet, "/?tag=coastal", "", ""); !bytes.Contains(page, []byte("/agents/"+tides.ID)) {
		t.Error("the catalogue does not link to the agent")
	}
}

func TestDemoHoldsVariedAgentsAndLeavesRealDataAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "--data-dir", t.TempDir())
	demo := w.serve("--demo")
	for query, least := range map[string]int{
		"": 24, "signature=verified": 4, "signature=partial": 1, "signature=unsigned": 4,
		"protocolVersion=1.0": 4, "protocolVersion=0.3": 4, "q=날씨": 1,
	} {
		if got := read[agentList](demo, "/v1/search?"+query).Total; got < least {
			t.Errorf("%q finds %d agents, want %d or more", query, got, least)
		}
	}
	queue := decode[wire.ReviewPage](t, demo.expect(http.StatusOK, http.MethodGet, "/v1/reviews", demo.AdminToken, ""))
	if queue.Total != 3 {
		t.Errorf("%d versions wait, want 3", queue.Total)
	}
	if err := demo.Stop(); err != nil {
		t.Errorf("the demo ended with %v", err)
	}
	if got := w.serve().found(""); got != "" {
		t.Errorf("after the demo, the real registry holds %s", got)
	}
}
