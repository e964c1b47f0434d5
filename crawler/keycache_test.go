package crawler

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/verify"
)

const keySetURL = "https://keys.acme.com/jwks"

// keyRig is a cache with a clock that the test moves, and a host that publishes keys.
type keyRig struct {
	*testing.T
	cache   *KeyCache
	network *simhost.Network
	host    *simhost.Host
	elapsed atomic.Int64
}

func newKeyRig(t *testing.T) *keyRig {
	t.Helper()
	network, err := simhost.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(network.Close)
	client := egress.New(network.EgressOptions())
	t.Cleanup(client.Close)
	r := &keyRig{T: t, cache: NewKeyCache(client), network: network, host: network.Host("keys.acme.com")}
	start := time.Now()
	r.cache.now = func() time.Time { return start.Add(time.Duration(r.elapsed.Load())) }
	return r
}

func (r *keyRig) pass(d time.Duration) { r.elapsed.Add(int64(d)) }

func (r *keyRig) newKeys() (body []byte, fingerprint string) {
	key, err := verify.GenerateKey("ES256")
	if err != nil {
		r.Fatal(err)
	}
	body = verify.Signer{Key: key}.KeySet()
	set, err := verify.ParseKeySet(body)
	if err != nil {
		r.Fatal(err)
	}
	return body, set.Fingerprint
}

func (r *keyRig) rotate() string {
	body, fingerprint := r.newKeys()
	r.host.SetFile("/jwks", body)
	return fingerprint
}

func (r *keyRig) answer(status int) {
	r.host.Handle("/jwks", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
}

// expect asks for the set. A fingerprint of "" stands for an error.
func (r *keyRig) expect(refresh bool, fingerprint string, requests int) {
	r.Helper()
	set, err := r.cache.Source(false).KeySet(r.Context(), keySetURL, refresh)
	if got := len(r.host.Requests()); set.Fingerprint != fingerprint || (err != nil) != (fingerprint == "") || got != requests {
		r.Fatalf("got %q, %v after %d requests; want %q after %d", set.Fingerprint, err, got, fingerprint, requests)
	}
}

func TestKeySetLivesAsItsHeadersSayThenRevalidates(t *testing.T) {
	for header, lifetime := range map[string]time.Duration{
		"": 5 * time.Minute, "max-age=90": 90 * time.Second, "max-age=86400": time.Hour, "max-age=0": 0, "no-store": 0,
	} {
		t.Run(header, func(t *testing.T) {
			r := newKeyRig(t)
			r.host.SetHeader("Cache-Control", header)
			keys := r.rotate()
			r.expect(false, keys, 1)
			if lifetime > 0 {
				r.pass(lifetime - time.Second)
				r.expect(false, keys, 1)
				r.pass(time.Second)
			}
			r.expect(false, keys, 2)
			if r.host.Requests()[1].Header.Get("If-None-Match") == "" {
				t.Error("the second request was not conditional")
			}
			r.pass(lifetime)
			r.expect(false, r.rotate(), 3)
		})
	}
}

func TestForcedKeyRefreshIsAllowedOnceAMinute(t *testing.T) {
	r := newKeyRig(t)
	r.expect(false, r.rotate(), 1)
	second := r.rotate()
	r.expect(true, second, 2)
	third := r.rotate()
	r.pass(59 * time.Second)
	r.expect(true, second, 2)
	r.pass(time.Second)
	r.expect(true, third, 3)
}

func TestLastGoodKeySetOutlastsAnOutageByADay(t *testing.T) {
	for _, status := range []int{401, 403, 429, 500, 503} {
		r := newKeyRig(t)
		keys := r.rotate()
		r.expect(false, keys, 1)
		r.answer(status)
		r.pass(24 * time.Hour)
		r.expect(false, keys, 2)
		r.expect(false, keys, 2)
		r.pass(time.Second)
		r.expect(false, "", 3)
		r.pass(2 * time.Second)
		r.expect(false, r.rotate(), 4)
	}
}

func TestKeySetNeverReachedIsTriedAgainSoon(t *testing.T) {
	r := newKeyRig(t)
	keys := r.rotate()
	r.network.SetOffline(true)
	r.expect(false, "", 0)
	r.network.SetOffline(false)
	r.pass(time.Second)
	r.expect(false, keys, 1)
}

func TestAbsentKeySetWithdrawsItsKeysForGood(t *testing.T) {
	redirect := func(to string) func(*keyRig) {
		return func(r *keyRig) { r.host.Handle("/jwks", http.RedirectHandler(to, http.StatusFound)) }
	}
	for name, withdraw := range map[string]func(*keyRig){
		"404":               func(r *keyRig) { r.answer(http.StatusNotFound) },
		"410":               func(r *keyRig) { r.answer(http.StatusGone) },
		"a page":            func(r *keyRig) { r.host.SetFile("/jwks", []byte("<html>")) },
		"too large":         func(r *keyRig) { r.host.SetFile("/jwks", []byte(strings.Repeat(" ", card.MaxBytes+1))) },
		"to another domain": redirect("https://other.net/jwks"),
		"there and back":    redirect("https://other.net/back"),
		"to plain HTTP":     redirect("http://www.acme.com/jwks"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newKeyRig(t)
			body, _ := r.newKeys()
			r.network.Host("www.acme.com").SetFile("/jwks", body)
			r.network.Host("other.net").SetFile("/jwks", body)
			r.network.Host("other.net").Handle("/back", http.RedirectHandler("https://www.acme.com/jwks", http.StatusFound))
			r.expect(false, r.rotate(), 1)
			withdraw(r)
			r.expect(true, verify.NoKeys().Fingerprint, 2)
			r.answer(http.StatusServiceUnavailable)
			r.pass(time.Hour)
			r.expect(false, "", 3)
		})
	}
}

func TestKeySetMayRedirectWithinItsDomain(t *testing.T) {
	r := newKeyRig(t)
	body, keys := r.newKeys()
	r.network.Host("www.acme.com").SetFile("/jwks", body)
	r.host.Handle("/jwks", http.RedirectHandler("https://www.acme.com/jwks", http.StatusMovedPermanently))
	r.expect(false, keys, 1)
}

func TestPrivateAndPublicCallersShareNoKeys(t *testing.T) {
	r := newKeyRig(t)
	keys := r.rotate()
	if set, err := r.cache.Source(true).KeySet(t.Context(), keySetURL, false); set.Fingerprint != keys {
		t.Fatalf("got %q, %v", set.Fingerprint, err)
	}
	r.answer(http.StatusForbidden)
	r.expect(false, "", 2)
}

func TestCallersShareOneKeyFetchEvenIfTheFirstGivesUp(t *testing.T) {
	r := newKeyRig(t)
	body, keys := r.newKeys()
	ctx, giveUp := context.WithCancel(t.Context())
	release := make(chan struct{})
	r.host.Handle("/jwks", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		giveUp()
		<-release
		_, _ = w.Write(body)
	}))
	if _, err := r.cache.Source(false).KeySet(ctx, keySetURL, false); err == nil {
		t.Error("a cancelled caller got no error")
	}
	var callers sync.WaitGroup
	got := make([]string, 20)
	for i := range got {
		callers.Go(func() {
			set, _ := r.cache.Source(false).KeySet(t.Context(), keySetURL, false)
			got[i] = set.Fingerprint
		})
	}
	close(release)
	callers.Wait()
	if !slices.Equal(got, slices.Repeat([]string{keys}, len(got))) {
		t.Errorf("callers got %q", got)
	}
	r.expect(false, keys, 1)
}

func TestKeyCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	r := newKeyRig(t)
	keys := r.rotate()
	r.expect(false, keys, 1)
	r.cache.maxBytes = 4 * r.cache.bytes
	for i := range 10 {
		if _, err := r.cache.Source(false).KeySet(t.Context(), fmt.Sprint(keySetURL, "?", i), false); err != nil {
			t.Fatal(err)
		}
		r.expect(false, keys, i+2)
	}
	if entries := r.cache.entries.Len(); entries != 3 || r.cache.bytes > r.cache.maxBytes {
		t.Errorf("%d entries take %d bytes, with a limit of %d", entries, r.cache.bytes, r.cache.maxBytes)
	}
}
