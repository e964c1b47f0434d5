package demo

import (
	"context"
	"crypto/x509"
	"net/url"
	"slices"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/crawler/probe"
	"github.com/agentdex-project/agentdex/verify"
)

// visitor reads the demo's hosts with the registry's own fetcher and verifier.
type visitor struct{ client *egress.Client }

func start(t *testing.T) (*Demo, visitor) {
	t.Helper()
	d, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	client := egress.New(d.Egress(egress.Options{}))
	t.Cleanup(client.Close)
	return d, visitor{client}
}

func (v visitor) KeySet(ctx context.Context, url string, _ bool) (verify.KeySet, error) {
	response, err := v.client.Do(ctx, egress.Request{URL: url})
	if err != nil {
		return verify.KeySet{}, err
	}
	return verify.ParseKeySet(response.Body)
}

func (v visitor) read(t *testing.T, input string) (card.Reading, crawler.Fetched) {
	t.Helper()
	target, err := card.ParseTarget(input)
	if err != nil {
		t.Fatal(err)
	}
	fetched, err := crawler.Fetcher{Client: v.client}.Fetch(t.Context(), crawler.Source{Target: target})
	if err != nil {
		t.Fatal(err)
	}
	result := verify.Verifier{Host: target.Host, Keys: v}.Verify(t.Context(), fetched.Document.Tree)
	reading := fetched.Document.Read(card.Origin{CardURL: fetched.URL}, result.Signature)
	reading.Findings = append(reading.Findings, result.Findings...)
	for _, finding := range reading.Findings {
		if finding.Level == card.LevelError {
			t.Errorf("%s cannot be listed: %+v", input, finding)
		}
	}
	return reading, fetched
}

func TestEverySampleIsListableWithItsVerdictAndAnswersAProbe(t *testing.T) {
	_, v := start(t)
	flawed := map[string]card.Verdict{"people": card.Partial, "images": card.Unverifiable, "recipes": card.Unsigned}
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			reading, fetched := v.read(t, s.target())
			if fetched.URL.Path != s.cardPath() {
				t.Errorf("found at %s", fetched.URL)
			}
			verdict, isFlawed := flawed[s.name]
			if !isFlawed {
				verdict = map[bool]card.Verdict{true: card.Unsigned, false: card.Verified}[s.signing == signing{}]
			}
			if reading.Signature.Status != verdict {
				t.Errorf("signature %+v, want %s", reading.Signature, verdict)
			}
			if warned := slices.ContainsFunc(reading.Findings, func(f card.Finding) bool { return f.Level == card.LevelWarning }); warned != isFlawed {
				t.Errorf("warned = %t, want %t: %+v", warned, isFlawed, reading.Findings)
			}

			health := wire.HealthProtected
			if slices.Contains(reading.Card.Auth.Types, card.AuthNone) {
				health = wire.HealthReachable
			}
			for _, endpoint := range reading.Card.Interfaces {
				if endpoint.Binding == card.BindingGRPC {
					continue
				}
				if got := probe.Endpoint(t.Context(), v.client, endpoint, reading.Card.Auth, false); got.Health != health {
					t.Errorf("%s: %+v, want %s", endpoint.URL, got, health)
				}
			}
		})
	}
}

func TestOneCardIsSignedAfreshForEachRequest(t *testing.T) {
	d, v := start(t)
	var afresh []string
	for _, target := range slices.Concat(d.Targets(), d.Unreviewed()) {
		_, first := v.read(t, target)
		if _, second := v.read(t, target); first.SHA256 != second.SHA256 {
			afresh = append(afresh, target)
		}
	}
	if !slices.Equal(afresh, []string{"trips.wayfinch.example"}) {
		t.Errorf("changed between requests: %v", afresh)
	}
}

func TestEvolveMakesOrdinaryChangesAndOneRiskyOne(t *testing.T) {
	d, v := start(t)
	before := map[string]card.Reading{}
	for _, target := range d.Targets() {
		before[target], _ = v.read(t, target)
	}
	var ordinary, risky int
	for _, target := range d.Evolve() {
		after, fetched := v.read(t, target)
		switch {
		case after.Card.Version == before[target].Card.Version:
			t.Errorf("%s did not change", target)
		case len(card.Risks(before[target], after, fetched.URL.Host)) > 0:
			risky++
		default:
			ordinary++
		}
	}
	if ordinary != 3 || risky != 1 {
		t.Errorf("%d ordinary and %d risky changes, want 3 and 1", ordinary, risky)
	}
}

func TestEgressDivertsExampleHostsAloneAndNeverBypassesAProxy(t *testing.T) {
	d, _ := start(t)
	roots := x509.NewCertPool()
	options := d.Egress(egress.Options{RootCAs: roots})
	for host, want := range map[string]bool{"a.example": true, "example.com": false, "a.example.org": false, "notexample": false} {
		if options.ProxyFor(host) != want {
			t.Errorf("%s: diverted = %t", host, !want)
		}
	}
	if !roots.Equal(x509.NewCertPool()) {
		t.Error("the caller's roots were changed")
	}
	if !d.Egress(egress.Options{Proxy: &url.URL{Scheme: "http", Host: "proxy.example"}}).ProxyFor("example.com") {
		t.Error("a host would be reached without the operator's proxy")
	}
}
