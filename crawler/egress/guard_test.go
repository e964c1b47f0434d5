package egress_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/agentdex-project/agentdex/crawler/egress"
)

// fakeNet resolves from a table, and notes each dial without making it.
type fakeNet struct {
	mu     sync.Mutex
	dialed []string
}

var fakeRecords = map[string][]string{
	"public.test":    {"93.184.216.34"},
	"inside.test":    {"10.1.2.3"},
	"a.corp.test":    {"192.168.7.7"},
	"mixed.test":     {"10.1.2.3", "93.184.216.34", "93.184.216.35"},
	"mapped.test":    {"::ffff:10.1.2.3"},
	"elsewhere.test": {"172.16.0.9"},
	"localhost":      {"127.0.0.1"},
}

func (*fakeNet) LookupNetIP(_ context.Context, _, name string) (addrs []netip.Addr, err error) {
	for _, record := range fakeRecords[name] {
		addrs = append(addrs, netip.MustParseAddr(record))
	}
	if addrs == nil {
		err = &net.DNSError{Err: "failed", Name: name, Server: "10.1.2.53:53", IsNotFound: name != "servfail.test"}
	}
	return addrs, err
}

func (f *fakeNet) LookupTXT(ctx context.Context, name string) ([]string, error) {
	name, absolute := strings.CutSuffix(name, ".")
	if !absolute {
		return nil, errors.New("a search domain would be tried for this name")
	}
	_, err := f.LookupNetIP(ctx, "ip", name)
	return fakeRecords[name], err
}

func (f *fakeNet) dial(_ context.Context, _, address string) (net.Conn, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dialed = append(f.dialed, address)
	return nil, &net.OpError{Op: "dial", Net: "tcp", Addr: &net.UnixAddr{Name: address}, Err: errors.New("connection refused")}
}

func fakeClient(t *testing.T, proxied bool, allow ...string) (*egress.Client, *fakeNet) {
	t.Helper()
	fake := &fakeNet{}
	options := egress.Options{Resolver: fake, Dial: fake.dial, AllowPrivate: allowlist(t, allow...)}
	if proxied {
		options.Proxy = &url.URL{Scheme: "http", Host: "10.1.2.80:3128"}
	}
	return newClient(t, options), fake
}

func TestPrivateLiteralsAreNeverDialled(t *testing.T) {
	hosts := []string{
		"127.0.0.1", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "127.0.0.1.",
		"[::1]", "[::]", "[fd00::1]", "[fe80::1%25eth0]", "[::ffff:127.0.0.1]", "[64:ff9b::a00:1]", "[2002:a00:1::]",
		"2130706433", "0x7f.1", "0X7F000001", "0177.0.0.1", "127.1", "0", "１２７.０.０.１",
		"localhost", "LOCALHOST.", "app.localhost",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		format := []string{"%d", "0x%x", "0%o"}[random.IntN(3)]
		low := random.Uint32N(1 << 24)
		hosts = append(hosts, fmt.Sprintf(format, 10<<24|low), fmt.Sprintf(format+"."+format, 127, low))
	}
	for _, proxied := range []bool{false, true} {
		client, fake := fakeClient(t, proxied)
		for _, host := range hosts {
			_, err := client.Do(t.Context(), egress.Request{URL: "https://" + host + "/", Private: true})
			failure := wantError(t, err, "private-address", "--allow-private", "authenticated callers")
			if failure.Connect {
				t.Errorf("%s: a refusal counts as a network failure", host)
			}
			_, err = client.HTTPClient(true).Get("https://" + host + "/")
			wantError(t, err, "private-address")
		}
		if len(fake.dialed) > 0 {
			t.Errorf("dialled %v", fake.dialed)
		}
	}
}

func TestGuardJudgesTheAddressThatItDials(t *testing.T) {
	const proxy = "10.1.2.80:3128"
	for _, test := range []struct {
		url              string
		private, proxied bool
		code, dialed     string
	}{
		{"https://public.test", false, false, "connection-failed", "93.184.216.34:443"},
		{"https://mixed.test", false, false, "connection-failed", "93.184.216.34:443 93.184.216.35:443"},
		{"https://inside.test", false, false, "private-address", ""},
		{"https://mapped.test", false, false, "private-address", ""},
		{"https://a.corp.test", false, false, "private-address", ""},
		{"https://elsewhere.test", true, false, "private-address", ""},
		{"https://inside.test", true, false, "connection-failed", "10.1.2.3:443"},
		{"https://a.corp.test:8443", true, false, "connection-failed", "192.168.7.7:8443"},
		{"https://localhost", true, false, "connection-failed", "127.0.0.1:443"},
		{"http://inside.test", true, false, "connection-failed", "10.1.2.3:80"},
		{"http://mixed.test", true, false, "connection-failed", "10.1.2.3:80"},
		{"http://inside.test", false, false, "plain-http", ""},
		{"http://127.0.0.1", false, false, "private-address", ""},
		{"http://public.test", true, false, "plain-http", ""},
		{"https://missing.test", false, false, "no-such-domain", ""},
		{"https://servfail.test", false, false, "dns-failed", ""},
		{"https://missing.test", false, true, "proxy-unreachable", proxy},
		{"http://a.corp.test", true, true, "proxy-unreachable", proxy},
		{"https://a.corp.test", false, true, "private-address", ""},
		{"http://public.test", true, true, "plain-http", ""},
		{"https://user:hunter2@public.test", false, false, "bad-url", ""},
		{"ftp://public.test", false, false, "bad-url", ""},
		{"https://public.test:70000", false, false, "bad-url", ""},
		{"https://1.2.3.4.5", false, true, "bad-url", ""},
		{"https://hunter2 /", false, false, "bad-url", ""},
	} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			client, fake := fakeClient(t, test.proxied, "10.1.0.0/16", "*.corp.test", "127.0.0.1")
			_, err := client.Do(t.Context(), egress.Request{URL: test.url, Private: test.private})
			wantError(t, err, test.code)
			if !slices.Equal(fake.dialed, strings.Fields(test.dialed)) {
				t.Errorf("dialled %v, want %q", fake.dialed, test.dialed)
			}
			wantAbsent(t, err.Error(), "10.1.2.", "192.168.", "172.16.", "hunter2")
		})
	}
}

func TestAllowlistMatchesHostsSuffixesAndNetworks(t *testing.T) {
	list := allowlist(t, " Agents.Corp. ", "*.lab.corp", "10.0.0.0/8", "[fd00::7]", "")
	for host, want := range map[string]bool{
		"agents.corp": true, "AGENTS.corp.": true, "a.b.lab.corp": true, "10.9.9.9": true, "::ffff:10.0.0.1": true, "fd00::7": true,
		"x.agents.corp": false, "lab.corp": false, "evillab.corp": false, "11.0.0.1": false, "localhost": false, "": false,
	} {
		if list.AllowsHost(host) != want {
			t.Errorf("%q: want %t", host, want)
		}
	}
	for _, entry := range []string{"*", "https://agents.corp", "agents.corp:8443", "10.0.0.0/33", "10", "*.10.0.0.1", "a b"} {
		if _, err := egress.ParseAllowlist([]string{entry}); err == nil || !strings.Contains(err.Error(), entry) {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}

func TestMissingTXTRecordIsNotAFailedLookup(t *testing.T) {
	client, _ := fakeClient(t, false)
	for name, want := range map[string]int{"public.test": 1, "missing.test": 0} {
		if records, err := client.LookupTXT(t.Context(), name); err != nil || len(records) != want {
			t.Errorf("%s: got %v, %v", name, records, err)
		}
	}
	_, err := client.LookupTXT(t.Context(), "servfail.test")
	wantAbsent(t, wantError(t, err, "dns-failed").Message, "10.1.2.53")
}
