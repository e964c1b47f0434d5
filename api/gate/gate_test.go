package gate_test

import (
	"context"
	"net/http"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

const peer = "198.51.100.1:4000"

var anonymous auth.Caller

func isTooMany(err error) bool { return err != nil && explain.Error(err).Kind == fault.TooMany }

// allowance spends what a caller has left, and returns how many requests that was.
func allowance(g *gate.Gate, from string, caller auth.Caller, cost gate.Cost) (requests int) {
	for requests < 1000 && g.Charge(from, nil, caller, cost) == nil {
		requests++
	}
	return requests
}

func TestBearerReadsOnlyItsOwnScheme(t *testing.T) {
	for header, want := range map[string]string{"": "", "Bearer abc": "abc", " bearer   abc ": "abc", "Bearer": ""} {
		if got, err := gate.Bearer(header); got != want || err != nil {
			t.Errorf("Bearer(%q) = %q, %v", header, got, err)
		}
	}
	for _, header := range []string{"Basic abc", "abc"} {
		if _, err := gate.Bearer(header); err == nil || explain.Error(err).Kind != fault.Unauthenticated {
			t.Errorf("Bearer(%q) gives %v", header, err)
		}
	}
}

func TestAllowanceIsTwoSecondsAndComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gate.New(nil, gate.Options{RateLimit: 5})
		if got := allowance(g, peer, anonymous, gate.Read); got != 10 {
			t.Errorf("the burst is %d reads", got)
		}
		refusal := explain.Error(g.Charge(peer, nil, anonymous, gate.Fetch))
		if refusal.Kind != fault.TooMany || refusal.RetryAfter != 2*time.Second {
			t.Fatalf("the refusal is %+v", refusal)
		}
		time.Sleep(refusal.RetryAfter)
		if got := allowance(g, peer, anonymous, gate.Fetch); got != 1 {
			t.Errorf("%d fetches pass after the wait", got)
		}
	})
}

func TestWhoSharesAnAllowance(t *testing.T) {
	reader := auth.Caller{Subject: "token:a", Role: auth.Reader}
	owner := auth.Caller{Subject: "owner:a.com", Domain: "a.com"}
	for name, c := range map[string]struct {
		first, second auth.Caller
		secondFrom    string
		left          int
	}{
		"one address, another port": {anonymous, anonymous, "198.51.100.1:5000", 0},
		"one address, mapped":       {anonymous, anonymous, "[::ffff:198.51.100.1]:5000", 0},
		"another address":           {anonymous, anonymous, "198.51.100.2:4000", 2},
		"a token at that address":   {anonymous, reader, peer, 2},
		"one token, elsewhere":      {reader, reader, "198.51.100.2:4000", 0},
		"an owner at that address":  {anonymous, owner, peer, 2},
		"two owners at one address": {owner, auth.Caller{Subject: "owner:b.com", Domain: "b.com"}, peer, 0},
		"a curator":                 {anonymous, auth.Caller{Subject: "token:c", Role: auth.Curator}, peer, 1000},
	} {
		synctest.Test(t, func(t *testing.T) {
			g := gate.New(nil, gate.Options{RateLimit: 1})
			allowance(g, peer, c.first, gate.Read)
			if left := allowance(g, c.secondFrom, c.second, gate.Read); left != c.left {
				t.Errorf("%s: %d requests are left, want %d", name, left, c.left)
			}
		})
	}
}

func TestNoLimitAndAVeryLowOne(t *testing.T) {
	for limit, want := range map[float64]int{0: 1000, 0.001: 1} {
		if got := allowance(gate.New(nil, gate.Options{RateLimit: limit}), peer, anonymous, gate.Fetch); got != want {
			t.Errorf("a limit of %g passes %d fetches, want %d", limit, got, want)
		}
	}
}

func TestClientIsTheNearestAddressThatIsNoTrustedProxy(t *testing.T) {
	for name, c := range map[string]struct {
		peer      string
		forwarded []string
		client    string
	}{
		"a stranger's header": {peer, []string{"203.0.113.1"}, peer},
		"a proxy":             {"10.0.0.1:1", []string{"203.0.113.1"}, "203.0.113.1:1"},
		"a forged first hop":  {"10.0.0.1:1", []string{"192.0.2.1, 203.0.113.1"}, "203.0.113.1:1"},
		"two proxies":         {"10.0.0.1:1", []string{"192.0.2.1", "203.0.113.1:77, 10.0.0.2"}, "203.0.113.1:1"},
		"no header":           {"10.0.0.1:1", nil, "10.0.0.1:2"},
		"no address":          {"10.0.0.1:1", []string{"203.0.113.1, unknown"}, "10.0.0.1:2"},
		"one IPv6 network":    {"[2001:db8::1]:1", nil, "[2001:db8::ffff]:1"},
	} {
		g := gate.New(nil, gate.Options{RateLimit: 0.001, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}})
		first := g.Charge(c.peer, http.Header{"X-Forwarded-For": c.forwarded}, anonymous, gate.Read)
		if first != nil || !isTooMany(g.Charge(c.client, nil, anonymous, gate.Read)) {
			t.Errorf("%s: the request was not charged to %s", name, c.client)
		}
	}
}

func TestEveryKindOfErrorHasAStatus(t *testing.T) {
	for kind, want := range []int{500, 400, 401, 403, 404, 409, 410, 422, 429, 503} {
		header := http.Header{}
		if got := gate.Status(header, &fault.Error{Kind: fault.Kind(kind), RetryAfter: time.Minute}); got != want {
			t.Errorf("kind %d has the status %d, want %d", kind, got, want)
		}
		if header.Get("Retry-After") != "60" || header.Get("Cache-Control") != "no-store" || (header.Get("WWW-Authenticate") != "") != (want == 401) {
			t.Errorf("status %d has the headers %v", want, header)
		}
	}
}

func TestInternalCauseIsNotExplained(t *testing.T) {
	if got := gate.Explain(t.Context(), context.Canceled); got.Kind != fault.Internal || got.Message == context.Canceled.Error() {
		t.Errorf("got %+v", got)
	}
}
