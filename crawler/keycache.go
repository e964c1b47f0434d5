package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/verify"
)

// MaxKeyLifetime is the longest that a key set is kept, or left unchecked.
const MaxKeyLifetime = time.Hour

const (
	defaultKeyLifetime = 5 * time.Minute
	// maxKeyStaleness is how long the last good set stands in for one that is unreachable.
	maxKeyStaleness = 24 * time.Hour
	keyRefreshGap   = time.Minute
	// The wait after a failure doubles from the first of these to the second.
	minKeyRetry, maxKeyRetry = time.Second, time.Minute
	// keyFlightTimeout also covers the wait for a turn at a busy host, which the client's timeout does not.
	keyFlightTimeout = 30 * time.Second

	maxKeyEntries    = 100_000
	maxKeyCacheBytes = 64 << 20
	keyEntryOverhead = 512
	largeKeySets     = 8
	keyWorkBytes     = 24 << 20
)

// KeyCache fetches key sets and keeps them as their HTTP headers allow. It is safe for concurrent use.
type KeyCache struct {
	client   *egress.Client
	now      func() time.Time
	flights  singleflight.Group
	maxBytes int
	// budget is apart from the callers', who can hold their share of that while they wait for keys.
	budget *Budget

	mu      sync.Mutex
	entries *simplelru.LRU[keyAddress, keyEntry]
	bytes   int
}

// keyAddress keeps what a private caller fetched away from public ones.
type keyAddress struct {
	url     string
	private bool
}

// keyEntry is what is known of one URL.
type keyEntry struct {
	set        verify.KeySet
	bodyBytes  int
	validators Validators
	lifetime   time.Duration
	stated     bool      // whether the host gave the lifetime
	confirmed  time.Time // when the host last served or revalidated the set; zero if it has none
	expires    time.Time
	forced     time.Time // when a caller last forced a refresh
	err        error     // why the last fetch failed, if it did
	retry      time.Duration
}

// NewKeyCache returns an empty cache that fetches through client.
func NewKeyCache(client *egress.Client) *KeyCache {
	c := &KeyCache{client: client, now: time.Now, maxBytes: maxKeyCacheBytes, budget: NewBudget(largeKeySets, keyWorkBytes)}
	// Its only error is a size below one.
	c.entries, _ = simplelru.NewLRU(maxKeyEntries, func(at keyAddress, e keyEntry) { c.bytes -= e.weight(at) })
	return c
}

// Source returns the cache as a verifier's source of keys. A private one may use the client's allowlist.
func (c *KeyCache) Source(private bool) verify.KeySource { return cachedKeys{c, private} }

// Doubt makes the next use of a key set ask its host, unless the host said how long the set may be kept.
func (c *KeyCache) Doubt(url string, private bool) {
	c.expire(keyAddress{url, private}, func(e keyEntry) bool { return !e.stated })
}

// FetchedKeys is a key set that its host has just served or revalidated.
type FetchedKeys struct {
	verify.KeySet
	// Lifetime is how long it stays fresh, and Stated is whether the host said so.
	Lifetime time.Duration
	Stated   bool
}

// Recheck asks a key set's host, whatever is cached. It gives an error where the host is out of reach.
func (c *KeyCache) Recheck(ctx context.Context, url string, private bool) (FetchedKeys, error) {
	at := keyAddress{url, private}
	c.expire(at, func(keyEntry) bool { return true })
	e, err := c.await(ctx, at, false)
	if err != nil {
		return FetchedKeys{}, err
	}
	if e.err != nil {
		return FetchedKeys{}, e.err
	}
	return FetchedKeys{KeySet: e.set, Lifetime: e.lifetime, Stated: e.stated}, nil
}

func (c *KeyCache) expire(at keyAddress, when func(keyEntry) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, ok := c.entries.Peek(at); ok && when(e) {
		e.expires = time.Time{}
		c.entries.Add(at, e)
	}
}

type cachedKeys struct {
	cache   *KeyCache
	private bool
}

func (s cachedKeys) KeySet(ctx context.Context, url string, refresh bool) (verify.KeySet, error) {
	c := s.cache
	at := keyAddress{url, s.private}
	e := c.lookUp(at)
	if !e.serves(refresh, c.now()) {
		var err error
		e, err = c.await(ctx, at, refresh)
		if err == nil && refresh && !e.serves(refresh, c.now()) {
			// This joined an ordinary fetch, which may have begun before the keys changed.
			e, err = c.await(ctx, at, refresh)
		}
		if err != nil {
			e = c.lookUp(at)
			e.err = err
		}
	}
	if e.err != nil && c.now().Sub(e.confirmed) > maxKeyStaleness {
		return verify.KeySet{}, e.err
	}
	return e.set, nil
}

// serves reports whether the entry can answer a caller without a fetch.
func (e keyEntry) serves(refresh bool, now time.Time) bool {
	if refresh {
		return now.Sub(e.forced) < keyRefreshGap
	}
	return now.Before(e.expires)
}

// await shares one fetch between callers. The fetch outlives any of them that gives up.
func (c *KeyCache) await(ctx context.Context, at keyAddress, refresh bool) (keyEntry, error) {
	if err := ctx.Err(); err != nil {
		return keyEntry{}, err
	}
	resume, err := pause(ctx)
	if err != nil {
		return keyEntry{}, err
	}
	defer resume()
	flight := c.flights.DoChan(strconv.FormatBool(at.private)+at.url, func() (_ any, err error) {
		defer func() {
			if cause := recover(); cause != nil { // no caller could recover it on this goroutine
				err = fmt.Errorf("read key set: %v", cause)
			}
		}()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keyFlightTimeout)
		defer cancel()
		ctx, end := c.budget.Begin(ctx)
		defer end()
		return c.update(ctx, at, refresh), nil
	})
	select {
	case result := <-flight:
		e, _ := result.Val.(keyEntry)
		return e, result.Err
	case <-ctx.Done():
		return keyEntry{}, ctx.Err()
	}
}

func (c *KeyCache) update(ctx context.Context, at keyAddress, refresh bool) keyEntry {
	old := c.lookUp(at)
	if old.serves(refresh, c.now()) { // another flight has just landed
		return old
	}
	e, err := c.fetch(ctx, at, old)
	now := c.now()
	if err != nil {
		e = old
		e.err = err
		e.retry = min(max(2*old.retry, minKeyRetry), maxKeyRetry)
		e.expires = now.Add(e.retry)
	}
	e.forced = old.forced
	if refresh {
		e.forced = now
	}
	c.store(at, e)
	return e
}

// noKeySetCodes are the egress errors that show that a URL does not lead to a key set.
var noKeySetCodes = []string{
	"plain-http", "bad-url", "bad-redirect", "redirect-loop", "too-many-redirects", "body-too-large", "decompressed-too-large",
}

// fetch returns the entry that replaces old, or an error when the host gave no definite answer.
func (c *KeyCache) fetch(ctx context.Context, at keyAddress, old keyEntry) (keyEntry, error) {
	e := keyEntry{set: verify.NoKeys(), lifetime: defaultKeyLifetime, expires: c.now().Add(defaultKeyLifetime)}
	if !isHTTPS(at.url) {
		return e, nil
	}
	header := http.Header{"Accept": {"application/jwk-set+json, application/json, */*;q=0.5"}}
	response, err := getIfChanged(ctx, c.client, egress.Request{URL: at.url, Header: header, Private: at.private}, old.validators)
	if failed, ok := errors.AsType[*egress.Error](err); ok && slices.Contains(noKeySetCodes, failed.Code) {
		return e, nil
	} else if err != nil {
		return e, err
	}
	now := c.now()
	switch status := response.Status; {
	case !staysNear(at.url, response.Response), status == http.StatusNotFound, status == http.StatusGone:
	case response.isUnchanged:
		e = keyEntry{set: old.set, bodyBytes: old.bodyBytes, validators: old.validators, lifetime: old.lifetime, stated: old.stated, confirmed: now}
	case status >= http.StatusOK && status < http.StatusMultipleChoices:
		if err := Reserve(ctx, len(response.Body)); err != nil {
			return e, err
		}
		if set, err := verify.ParseKeySet(response.Body); err == nil {
			e = keyEntry{set: set, bodyBytes: len(response.Body), validators: response.validators, lifetime: defaultKeyLifetime, confirmed: now}
		} else {
			e.set = verify.UnreadableKeys(err)
		}
	default:
		return e, fmt.Errorf("%s answered with status %d", response.Route(), status)
	}
	if lifetime, ok := Freshness(response.Header, now); ok {
		e.lifetime = min(lifetime, MaxKeyLifetime)
		e.stated = true
	}
	e.expires = now.Add(e.lifetime)
	return e, nil
}

// staysNear reports whether every hop of a response was HTTPS within one registrable domain.
func staysNear(address string, response *egress.Response) bool {
	strays := func(hop egress.Hop) bool {
		return !isHTTPS(hop.URL) || !card.ShareDomain(card.HostOf(address), card.HostOf(hop.URL))
	}
	return !slices.ContainsFunc(response.Hops, strays) && !strays(egress.Hop{URL: response.URL.String()})
}

func isHTTPS(address string) bool {
	return strings.HasPrefix(strings.ToLower(address), "https://") && card.HostOf(address) != ""
}

func (c *KeyCache) lookUp(at keyAddress) keyEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, _ := c.entries.Get(at)
	return e
}

func (c *KeyCache) store(at keyAddress, e keyEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(at)
	c.entries.Add(at, e)
	for c.bytes += e.weight(at); c.bytes > c.maxBytes; {
		c.entries.RemoveOldest()
	}
}

// weight estimates an entry's memory. Parsed keys take more than their JSON does.
func (e keyEntry) weight(at keyAddress) int {
	return keyEntryOverhead + len(at.url) + len(e.validators.ETag) + len(e.validators.LastModified) + 5*e.bodyBytes
}
