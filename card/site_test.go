package card

import (
	"fmt"
	"net/url"
	"testing"
)

func TestHostsWithNoPublicSuffixAreNotOneSite(t *testing.T) {
	tests := []struct {
		from, to  string
		isOneSite bool
	}{
		{"pay.finance.svc.cluster.local", "sandbox.interns.svc.cluster.local", false},
		{"pay.finance.svc.cluster.local", "ledger.finance.svc.cluster.local", false},
		{"a.acme.internal", "b.acme.internal", false},
		{"a.acme.corp", "acme.corp", false},
		{"a.office.lan", "b.office.lan", false},
		{"a.attic.home.arpa", "b.attic.home.arpa", false},
		{"a.service.consul", "b.service.consul", false},
		{"pay", "sandbox", false},
		{"10.1.2.3", "10.9.2.3", false},
		{"pay.finance.svc.cluster.local", "pay.finance.svc.cluster.local", true},
		{"a.acme.com", "b.acme.com", true},
		{"a.bob.github.io", "b.bob.github.io", true},
		{"a.acme.test", "b.acme.test", true},
	}
	for _, test := range tests {
		origin := Origin{CardURL: &url.URL{Scheme: "https", Host: test.from}, AllowsPrivate: func(string) bool { return true }}
		on := func(host string) Reading {
			return mustParse(t, edited(t, fmt.Sprintf(`%s, "url": "https://%s/a2a"`, asOlder, host))).Read(origin, Signature{})
		}
		codes, _ := describeRisks(Risks(on(test.from), on(test.to), test.from))
		if waits := codes == RiskEndpointDomain; waits == test.isOneSite || (Site(test.from) == Site(test.to)) != test.isOneSite {
			t.Errorf("%s to %s: the sites are %s and %s, and the risks %q", test.from, test.to, Site(test.from), Site(test.to), codes)
		}
	}
	wantEqual(t, Site("a.acme.example"), "acme.example")
}

func TestDomainSpeaksForItsOwnSubdomainsAlone(t *testing.T) {
	tests := []struct {
		host, domain string
		want         bool
	}{
		{"a.b.acme.com", "acme.com", true},
		{"pay.acme.internal", "acme.internal", true},
		{"pay.finance.svc.cluster.local", "finance.svc.cluster.local", true},
		{"pay.finance.svc.cluster.local", "svc.cluster.local", false},
		{"pay.finance.svc.cluster.local", "cluster.local", false},
		{"pay.acme.internal", "wiki.acme.internal", false},
		{"acme.internal", "internal", false},
		{"nas.home.arpa", "home.arpa", false},
		{"bob.github.io", "github.io", false},
		{"notacme.com", "acme.com", false},
	}
	for _, test := range tests {
		if got := IsWithin(test.host, test.domain); got != test.want {
			t.Errorf("%s within %s: got %t", test.host, test.domain, got)
		}
	}
}

func TestHostsShareADomainOutsideAClusterOrAHostingService(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"pay.acme.internal", "keys.acme.internal"}:                true,
		{"pay.acme.com", "acme.com"}:                               true,
		{"pay.a.svc.cluster.local", "pay.a.svc.cluster.local"}:     true,
		{"pay.a.svc.cluster.local", "sandbox.b.svc.cluster.local"}: false,
		{"pay.internal", "keys.internal"}:                          false,
		{"bob.github.io", "eve.github.io"}:                         false,
		{"10.1.2.3", "10.9.2.3"}:                                   false,
	} {
		if got := ShareDomain(pair[0], pair[1]); got != want {
			t.Errorf("%v: got %t", pair, got)
		}
	}
}
