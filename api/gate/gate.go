// Package gate is the one way in for every protocol: it tells who is calling, and holds them to the rate limit.
package gate

import (
	"context"
	"math"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/agentdex-project/agentdex/registry"
)

// Cost is how much of the rate limit a request takes.
type Cost int

// The costs of requests.
const (
	// Read is any request that the registry answers by itself.
	Read Cost = 1
	// Fetch is one that makes the registry call another host.
	Fetch Cost = 10
)

const (
	burstSeconds = 2
	maxClients   = 100_000
	// One IPv6 customer holds a whole network of this size.
	ipv6ClientBits = 64
)

// Options configure a Gate.
type Options struct {
	// RateLimit is requests a second for each client; 0 is no limit.
	RateLimit float64
	// TrustedProxies are the only peers whose X-Forwarded-For is read.
	TrustedProxies []netip.Prefix
}

// Gate is safe for concurrent use.
type Gate struct {
	registry *registry.Registry
	options  Options
	buckets  *lru.Cache[string, *rate.Limiter]
}

// New returns a Gate.
func New(r *registry.Registry, options Options) *Gate {
	buckets, _ := lru.New[string, *rate.Limiter](maxClients) // it fails only for a size below 1
	return &Gate{registry: r, options: options, buckets: buckets}
}

// Enter returns the caller of an HTTP request, or a *registry.Error that refuses it.
func (g *Gate) Enter(r *http.Request, cost Cost) (registry.Caller, error) {
	return g.EnterFrom(r.Context(), r.RemoteAddr, r.Header, cost)
}

// EnterFrom is Enter for a peer's host:port and headers.
func (g *Gate) EnterFrom(ctx context.Context, peer string, header http.Header, cost Cost) (registry.Caller, error) {
	bearer, err := Bearer(header.Get("Authorization"))
	if err != nil {
		return registry.Caller{}, err
	}
	caller, err := g.Identify(peer, header, bearer != "", func() (registry.Caller, error) { return g.registry.Authenticate(ctx, bearer) })
	if err != nil {
		return registry.Caller{}, err
	}
	return caller, g.Charge(peer, header, caller, cost)
}

// SessionCookie names the catalogue's cookie, apart from the prefix that it has under HTTPS.
const SessionCookie = "agentdex-session"

// IsAnonymous reports whether a request shows neither a token nor a session.
func IsAnonymous(r *http.Request) bool {
	hasSession := func(cookies string) bool { return strings.Contains(cookies, SessionCookie) }
	return r.Header["Authorization"] == nil && !slices.ContainsFunc(r.Header["Cookie"], hasSession)
}

// Bearer returns the token in an Authorization value, and "" for none.
func Bearer(authorization string) (string, error) {
	scheme, token, _ := strings.Cut(strings.TrimSpace(authorization), " ")
	if scheme != "" && !strings.EqualFold(scheme, "Bearer") {
		return "", registry.Errorf(registry.Unauthenticated, "send the token as Authorization: Bearer TOKEN")
	}
	return strings.TrimSpace(token), nil
}

// Identify runs authenticate, and limits how often one client can fail at it. claimed is whether the request shows any secret.
func (g *Gate) Identify(peer string, header http.Header, claimed bool, authenticate func() (registry.Caller, error)) (registry.Caller, error) {
	if !claimed || g.options.RateLimit == 0 {
		return authenticate()
	}
	failures := g.bucket("failures " + g.client(peer, header))
	if failures.Tokens() < 1 {
		return registry.Caller{}, g.tooMany(1)
	}
	caller, err := authenticate()
	if err != nil && registry.Explain(err).Kind == registry.Unauthenticated {
		failures.Allow()
	}
	return caller, err
}

// Charge takes a request's cost from the caller's allowance: a token's own, or else the client address's.
// Curators have no limit.
func (g *Gate) Charge(peer string, header http.Header, caller registry.Caller, cost Cost) error {
	if g.options.RateLimit == 0 || caller.Role >= registry.Curator {
		return nil
	}
	key := caller.Subject
	if caller.Role == registry.Anonymous {
		key = g.client(peer, header)
	}
	bucket := g.bucket(key)
	if tokens := min(int(cost), bucket.Burst()); !bucket.AllowN(time.Now(), tokens) {
		return g.tooMany(float64(tokens) - bucket.Tokens())
	}
	return nil
}

func (g *Gate) tooMany(missing float64) error {
	err := registry.Errorf(registry.TooMany, "this client is past the limit of %g requests a second; slow down", g.options.RateLimit)
	err.RetryAfter = time.Duration(max(math.Ceil(missing/g.options.RateLimit), 1)) * time.Second
	return err
}

func (g *Gate) bucket(key string) *rate.Limiter {
	if bucket, ok := g.buckets.Get(key); ok {
		return bucket
	}
	bucket := rate.NewLimiter(rate.Limit(g.options.RateLimit), int(math.Ceil(burstSeconds*g.options.RateLimit)))
	if earlier, raced, _ := g.buckets.PeekOrAdd(key, bucket); raced {
		return earlier
	}
	return bucket
}

// client names the nearest address that is not a trusted proxy. Anything further along, the client wrote itself.
func (g *Gate) client(peer string, header http.Header) string {
	address := parseAddress(peer)
	if g.trusts(address) {
		for _, hop := range slices.Backward(strings.Split(strings.Join(header.Values("X-Forwarded-For"), ","), ",")) {
			if forwarded := parseAddress(hop); forwarded.IsValid() && g.trusts(address) {
				address = forwarded
			} else {
				break
			}
		}
	}
	if address.Is6() {
		return netip.PrefixFrom(address, ipv6ClientBits).Masked().String()
	}
	return address.String()
}

func (g *Gate) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(g.options.TrustedProxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// parseAddress reads an address with or without a port. It is not valid where the text is neither.
func parseAddress(text string) netip.Addr {
	text = strings.TrimSpace(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}
	address, _ := netip.ParseAddr(text)
	return address.Unmap()
}
