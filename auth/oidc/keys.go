package oidc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"

	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/internal/fault"
)

const (
	// fetchGap is the least lifetime of the keys, and the wait after a failure or a look for an unknown key.
	fetchGap = 5 * time.Second
	// defaultKeyLifetime holds where the issuer's headers say nothing.
	defaultKeyLifetime = time.Minute
	maxKeyLifetime     = 15 * time.Minute
	metadataLifetime   = time.Hour
	maxKeySetBytes     = 1 << 20
)

// errIssuerDown leaves the cause to the log, as it can name internal addresses.
var errIssuerDown = &fault.Error{
	Kind: fault.Unavailable, RetryAfter: fetchGap,
	Message: "the OIDC issuer does not answer properly just now, and the registry's log has the cause; try again shortly",
}

// published is the issuer's metadata and keys, as of one fetch. It is never changed.
type published struct {
	provider     *gooidc.Provider
	discoveredAt time.Time
	keys         []jose.JSONWebKey
	fetchedAt    time.Time
	expiresAt    time.Time
}

// keyCache holds what the issuer publishes. Keys that have expired are never used, even while it is down.
type keyCache struct {
	issuer string
	client *http.Client

	mu   sync.Mutex
	last published
	// failedAt is when the latest fetch failed, and zero where it did not.
	failedAt time.Time
	// doubtedAt is when a token last made the cache fetch keys that had not expired.
	doubtedAt time.Time
	// fetching is closed when the fetch under way ends, and is nil without one.
	fetching chan struct{}
}

// current returns keys that have not expired.
func (c *keyCache) current(ctx context.Context) (published, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().Before(c.last.expiresAt) {
		return c.last, nil
	}
	if time.Since(c.failedAt) >= fetchGap {
		c.startFetch()
	}
	return c.await(ctx)
}

// newer looks for a key that the issuer has only just begun to use. Between looks it returns what it has.
func (c *keyCache) newer(ctx context.Context) (published, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.doubtedAt) >= fetchGap && time.Since(c.failedAt) >= fetchGap {
		c.doubtedAt = time.Now()
		c.startFetch()
	}
	return c.await(ctx)
}

// startFetch needs the lock. The fetch serves all who wait for it, so it ends with no request.
func (c *keyCache) startFetch() {
	if c.fetching != nil {
		return
	}
	c.fetching = make(chan struct{})
	earlier := c.last
	if !c.failedAt.IsZero() {
		earlier = published{} // the key set may have moved
	}
	go func() {
		fetched, err := c.fetch(earlier)
		c.mu.Lock()
		defer c.mu.Unlock()
		if err != nil {
			slog.Warn("cannot get the OIDC issuer's keys; check --oidc-issuer and that it is running", "error", err)
			c.failedAt = time.Now()
		} else {
			c.last = fetched
			c.failedAt = time.Time{}
		}
		close(c.fetching)
		c.fetching = nil
	}()
}

// await returns the result of the latest fetch. It needs the lock, and lets go of it while one is under way.
func (c *keyCache) await(ctx context.Context) (published, error) {
	if done := c.fetching; done != nil {
		c.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
		}
		c.mu.Lock()
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return published{}, ctx.Err()
	}
	if ctx.Err() != nil || !c.failedAt.IsZero() {
		return published{}, errIssuerDown
	}
	return c.last, nil
}

func (c *keyCache) fetch(earlier published) (published, error) {
	ctx, cancel := context.WithTimeout(gooidc.ClientContext(context.Background(), c.client), requestTimeout)
	defer cancel()
	fetched := published{provider: earlier.provider, discoveredAt: earlier.discoveredAt}
	if time.Since(fetched.discoveredAt) >= metadataLifetime {
		provider, err := gooidc.NewProvider(ctx, c.issuer)
		if mismatch, ok := errors.AsType[*gooidc.IssuerMismatchError](err); ok {
			// The log cuts whole addresses to their origin, and these often differ only in the path.
			scheme, rest, _ := strings.Cut(mismatch.Discovered, "://")
			return published{}, fmt.Errorf("it calls itself %.200q under %.10q, and --oidc-issuer must be exactly that", rest, scheme)
		}
		if err != nil {
			return published{}, fmt.Errorf("read its metadata: %.500w", err)
		}
		fetched.provider = provider
		fetched.discoveredAt = time.Now()
	}
	keys, header, err := c.download(ctx, fetched.provider)
	if err != nil {
		return published{}, fmt.Errorf("read its key set: %w", err)
	}
	fetched.keys = keys
	fetched.fetchedAt = time.Now()
	fetched.expiresAt = fetched.fetchedAt.Add(keyLifetime(header))
	return fetched, nil
}

func keyLifetime(header http.Header) time.Duration {
	lifetime, isStated := crawler.Freshness(header, time.Now())
	if !isStated {
		return defaultKeyLifetime
	}
	return min(max(lifetime, fetchGap), maxKeyLifetime)
}

func (c *keyCache) download(ctx context.Context, provider *gooidc.Provider) ([]jose.JSONWebKey, http.Header, error) {
	var metadata struct {
		KeySetURL string `json:"jwks_uri"`
	}
	if err := provider.Claims(&metadata); err != nil {
		return nil, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, metadata.KeySetURL, nil)
	if err != nil {
		return nil, nil, err
	}
	response, err := c.client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, nil, fmt.Errorf("the answer was %d", response.StatusCode)
	}
	keys, err := readKeySet(io.LimitReader(response.Body, maxKeySetBytes))
	return keys, response.Header, err
}

// readKeySet passes over keys of unknown types, as RFC 7517 asks.
func readKeySet(body io.Reader) ([]jose.JSONWebKey, error) {
	var set struct{ Keys []json.RawMessage }
	if json.NewDecoder(body).Decode(&set) != nil || set.Keys == nil {
		return nil, errors.New("the answer is not a JSON Web Key Set")
	}
	var keys []jose.JSONWebKey
	for _, raw := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// signed reports whether one of the keys made a token's signature.
func (p published) signed(token *jose.JSONWebSignature) bool {
	id := token.Signatures[0].Header.KeyID
	return slices.ContainsFunc(p.keys, func(key jose.JSONWebKey) bool {
		if id != "" && id != key.KeyID {
			return false
		}
		_, err := token.Verify(key)
		return err == nil
	})
}

// checkSignature gives Unauthenticated for a token that the issuer did not sign, and Unavailable where it cannot tell.
func (c *keyCache) checkSignature(ctx context.Context, token *jose.JSONWebSignature) error {
	askedAt := time.Now()
	known, err := c.current(ctx)
	if err != nil || known.signed(token) {
		return err
	}
	if known.fetchedAt.Before(askedAt) {
		newer, err := c.newer(ctx)
		if err != nil {
			return err
		}
		if newer.fetchedAt.After(known.fetchedAt) && newer.signed(token) {
			return nil
		}
	}
	return fault.Errorf(fault.Unauthenticated, "the token is not accepted: none of the issuer's current keys signed it")
}
