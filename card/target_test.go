package card

import (
	"strings"
	"testing"
)

func mustTarget(t *testing.T, input string) Target {
	t.Helper()
	target, err := ParseTarget(input)
	if err != nil {
		t.Fatalf("%q: %v", input, err)
	}
	return target
}

func TestTargetsAreNormalised(t *testing.T) {
	tests := []struct {
		input, url, host string
		isDomain         bool
	}{
		{" Acme.com. ", "https://acme.com" + WellKnownPath, "acme.com", true},
		{"HTTPS://acme.com:443/#top", "https://acme.com" + WellKnownPath, "acme.com", true},
		{"Bücher.de", "https://xn--bcher-kva.de" + WellKnownPath, "xn--bcher-kva.de", true},
		{"my_host:8443", "https://my_host:8443" + WellKnownPath, "my_host", true},
		{"http://acme.com:80", "http://acme.com" + WellKnownPath, "acme.com", true},
		{"[2001:DB8:0::1]:8443", "https://[2001:db8::1]:8443" + WellKnownPath, "2001:db8::1", true},
		{"fd00::1", "https://[fd00::1]" + WellKnownPath, "fd00::1", true},
		{"acme.com/Path/card.json", "https://acme.com/Path/card.json", "acme.com", false},
		{"acme.com/@bob/card", "https://acme.com/@bob/card", "acme.com", false},
		{"acme.com/a/%2e%2e/b/./%7e%2f/?v=%2f a#x", "https://acme.com/b/~%2F/?v=%2F%20a", "acme.com", false},
		{"acme.com?card=https://b", "https://acme.com/?card=https://b", "acme.com", false},
		{"acme.com/é", "https://acme.com/%C3%A9", "acme.com", false},
	}
	for _, test := range tests {
		got := mustTarget(t, test.input)
		if got.URL.String() != test.url || got.Host != test.host || got.IsDomain != test.isDomain {
			t.Errorf("%q: got %+v", test.input, got)
		}
		wantEqual(t, mustTarget(t, test.url).URL.String(), test.url)
	}
}

func TestBadTargetsAreRefusedWithTheCause(t *testing.T) {
	for input, says := range map[string]string{
		" ": "empty", "https://": "empty", "ftp://acme.com": "https://", "javascript:alert(1)": "https://", "a b.com": "not a domain",
		"https://bob:hunter2@acme.com": "user name", "bob:hunter2@acme.com": "user name", "https://bob:hunter2/x@acme.com": "user name",
		"https://bob:hunter2#x@acme.com": "user name", "acme.com:99999": "port", "acme..com": "not a host", "\xff.com": "not a host", "127.1": "not a host", "0x7f000001": "not a host",
		"acme.com/" + strings.Repeat("a", 2048): "2,048", "acme.com/" + strings.Repeat("é", 1000): "2,048", "a.com/\x1b[2J": "not a domain",
	} {
		_, err := ParseTarget(input)
		if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%.40q: got %v, want %q", input, err, says)
		}
	}
}

func TestSpellingsOfOneAgentShareAnIdentity(t *testing.T) {
	agents := [][]string{
		{"acme.com", "https://ACME.com/", "acme.com" + WellKnownPath, "acme.com" + LegacyPath, "acme.com" + LegacyPath + "/"},
		{"http://acme.com"},
		{"acme.com:8443"},
		{"acme.com/a", "acme.com/a/", "acme.com/%61"},
		{"acme.com/A"},
		{"acme.com/a?v=1", "acme.com/a?utm_source=x&v=1&fbclid=y"},
		{"acme.com/a" + WellKnownPath, "acme.com/a" + LegacyPath},
		{"beta.com", "https://beta.com/?utm_source=x", "beta.com?UTM_Medium=a&gclid=b#top", "<https://beta.com>", "beta.com?_hsenc=p2ANqtz-8fK3xQ9vLm2Zr7YtB1cD4eW6&mkt_tok=MTM4LUVaTS0wNDIAAAGQ7x9Kd2LpVb3n", "<https://beta.com|Beta>",
			"[Beta (new)](https://beta.com)", `[beta](<https://beta.com/> "Title")`, "`beta.com`", "“beta.com”"},
	}
	owners := map[string]int{}
	for i, spellings := range agents {
		for _, spelling := range spellings {
			owners[mustTarget(t, spelling).Identity()] = i
		}
	}
	if len(owners) != len(agents) {
		t.Errorf("identities: %v", owners)
	}
}

func TestAlternateIsTheOtherWellKnownPath(t *testing.T) {
	for input, want := range map[string]string{"acme.com": LegacyPath, "acme.com" + LegacyPath: WellKnownPath, "acme.com/a%2F" + LegacyPath: "/a%2F" + WellKnownPath, "acme.com/agent.json": ""} {
		other, ok := mustTarget(t, input).Alternate()
		if ok != (want != "") || ok && other.String() != "https://acme.com"+want {
			t.Errorf("%s: got %v", input, other)
		}
	}
}

func TestHostsAndSites(t *testing.T) {
	for input, site := range map[string]string{
		"A.B.Acme.co.uk.:8443": "acme.co.uk", "a.bob.github.io": "bob.github.io", "github.io": "github.io", "backend": "backend",
		"ＡＣＭＥ。com。": "acme.com", "r3---sn.acme.com": "acme.com", "10.1.2.3:80": "10.1.2.3", "[::ffff:10.1.2.3]": "10.1.2.3", "::1": "::1",
	} {
		host, err := NormalizeHost(input)
		if err != nil || Site(host) != site {
			t.Errorf("%s: host %q, site %q, %v", input, host, Site(host), err)
		}
	}
}
