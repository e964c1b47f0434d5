// Package gate is the one way in for every protocol: it tells who is calling, and holds them to the rate limit.
package gate

import (
	"context"
	"log/slog"
	"math"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// Cost is how much of the rate limit a request takes.
type Cost int

// The costs of requests.
const (
	// Read is any request that the registry answers by itself.
	Read Cost = 1
	// Free is signing in, which other clients at the same address must not be able to prevent.
	Free Cost = 0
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
	auth    *auth.Authenticator
	options Options
	buckets *lru.Cache[string, *rate.Limiter]
	tries   *lru.Cache[string, *tries]
	// verdicts say whether a claim was valid when it was last tried. They choose its way, and never let it in.
	verdicts     *lru.Cache[claimKey, bool]
	lookups      sharedLookups
	proxyWarning sync.Once
}

// New returns a Gate.
func New(a *auth.Authenticator, options Options) *Gate {
	return &Gate{
		auth: a, options: options, lookups: sharedLookups{auth: a},
		buckets: newCache[string, *rate.Limiter](), tries: newCache[string, *tries](), verdicts: newCache[claimKey, bool](),
	}
}

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](maxClients) // it fails only for a size below 1
	return cache
}

func getOrAdd[V any](cache *lru.Cache[string, V], key string, create func() V) V {
	if value, ok := cache.Get(key); ok {
		return value
	}
	value := create()
	if earlier, raced, _ := cache.PeekOrAdd(key, value); raced {
		return earlier
	}
	return value
}

// Enter returns the caller of an HTTP request, or a *fault.Error that refuses it.
func (g *Gate) Enter(r *http.Request, cost Cost) (auth.Caller, error) {
	return g.EnterFrom(r.Context(), r.RemoteAddr, r.Header, cost)
}

// EnterFrom is Enter for a peer's host:port and headers.
func (g *Gate) EnterFrom(ctx context.Context, peer string, header http.Header, cost Cost) (auth.Caller, error) {
	bearer, err := Bearer(header.Get("Authorization"))
	if err != nil {
		return auth.Caller{}, err
	}
	caller, err := g.IdentifyToken(ctx, peer, header, bearer)
	if err != nil {
		return auth.Caller{}, err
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
		return "", fault.Errorf(fault.Unauthenticated, "send the token as Authorization: Bearer TOKEN")
	}
	return strings.TrimSpace(token), nil
}

// Charge takes a request's cost from the caller's allowance. Curators have no limit.
func (g *Gate) Charge(peer string, header http.Header, caller auth.Caller, cost Cost) error {
	if g.options.RateLimit == 0 || cost == Free || caller.Role >= auth.Curator {
		return nil
	}
	bucket := getOrAdd(g.buckets, g.payer(peer, header, caller), g.newBucket)
	if tokens := min(int(cost), bucket.Burst()); !bucket.AllowN(time.Now(), tokens) {
		err := fault.Errorf(fault.TooMany, "this client is past the limit of %g requests a second; slow down", g.options.RateLimit)
		err.RetryAfter = g.timeToRefill(float64(tokens) - bucket.Tokens())
		return err
	}
	return nil
}

// payer names a caller's allowance.
func (g *Gate) payer(peer string, header http.Header, caller auth.Caller) string {
	switch {
	case caller.Role > auth.Anonymous:
		return caller.Subject
	case caller.Authenticated():
		// Anyone can earn any number of owners' tokens, so those at one address share.
		return "owners at " + g.client(peer, header)
	}
	return g.client(peer, header)
}

func (g *Gate) timeToRefill(missing float64) time.Duration {
	return time.Duration(max(math.Ceil(missing/g.options.RateLimit), 1)) * time.Second
}

func (g *Gate) newBucket() *rate.Limiter {
	return rate.NewLimiter(rate.Limit(g.options.RateLimit), int(math.Ceil(burstSeconds*g.options.RateLimit)))
}

// warnOfUntrustedProxy says once that the clients behind a proxy cannot be told apart.
func (g *Gate) warnOfUntrustedProxy(peer string, header http.Header) {
	if len(header["X-Forwarded-For"])+len(header["Forwarded"])+len(header["X-Real-Ip"]) == 0 {
		return
	}
	if address := parseAddress(peer); !g.trusts(address) {
		g.proxyWarning.Do(func() {
			slog.Warn("a request was forwarded by a peer that is not trusted, so all clients behind it count as one for the rate limit; "+
				"if it is your proxy, name it with --trusted-proxy and have it send X-Forwarded-For", "peer", address.String())
		})
	}
}

// client names the nearest address that is not a trusted proxy. Anything further along, the client wrote itself.
func (g *Gate) client(peer string, header http.Header) string {
	address := parseAddress(peer)
	if g.trusts(address) {
		for _, hop := range slices.Backward(strings.Split(strings.Join(header.Values("X-Forwarded-For"), ","), ",")) {
			forwarded := parseAddress(hop)
			if !forwarded.IsValid() || !g.trusts(address) {
				break
			}
			address = forwarded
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
