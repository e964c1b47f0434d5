package simhost_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func start(t *testing.T) (*simhost.Network, *egress.Client) {
	t.Helper()
	network, err := simhost.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(network.Close)
	return network, egress.New(network.EgressOptions())
}

func TestHostsComeAndGoOnOpenConnectionsToo(t *testing.T) {
	network, client := start(t)
	const name, unreachable = "a.b.test", 0
	for _, step := range []struct {
		name   string
		change func()
		want   int
	}{
		{"unknown", func() {}, unreachable},
		{"created", func() { network.Host(name) }, 404},
		{"with a card", func() { network.Host(name).SetCard(simhost.Card(name, "A")) }, 200},
		{"offline", func() { network.SetOffline(true) }, unreachable},
		{"online", func() { network.SetOffline(false) }, 200},
		{"removed", func() { network.RemoveHost(name) }, unreachable},
		{"fallback", func() { network.SetFallback(http.NotFoundHandler()) }, 404},
		{"closed", network.Close, unreachable},
	} {
		step.change()
		got := unreachable
		response, err := client.Do(t.Context(), egress.Request{URL: "https://" + name + card.WellKnownPath})
		if err == nil {
			got = response.Status
		}
		if got != step.want {
			t.Errorf("%s: got %d, %v; want %d", step.name, got, err, step.want)
		}
	}
}

func TestOnlyTheLatestRequestsAreKept(t *testing.T) {
	network, client := start(t)
	host := network.Host("a.test")
	host.SetFile("/last", nil)
	for _, path := range append(slices.Repeat([]string{"/"}, 1000), "/last") {
		if _, err := client.Do(t.Context(), egress.Request{URL: "https://a.test" + path}); err != nil {
			t.Fatal(err)
		}
	}
	if got := host.Requests(); len(got) != 1000 || got[0].Status != 404 || got[999].Status != 200 || got[999].Path != "/last" {
		t.Errorf("got %d requests, ending with %+v", len(got), got[len(got)-1])
	}
}

func TestTXTRecordsAreSetAndRemoved(t *testing.T) {
	network, client := start(t)
	for _, want := range [][]string{{"one", "two"}, nil} {
		network.SetTXT("_proof.a.test", want...)
		if got, err := client.LookupTXT(t.Context(), "_proof.A.test."); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}
